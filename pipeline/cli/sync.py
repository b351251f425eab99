"""`gistmill sync`"""

from typing import Any

import click

from pipeline.cli.flags import flags
from pipeline.delivery.options import SyncOptions
from pipeline.messages import say


@click.command(short_help="Send what has changed to an OpenSearch index.")
@click.argument("out")
@flags(SyncOptions)
def sync(out: str, options: dict[str, Any]) -> None:
    """Bring an OpenSearch index up to the latest run in OUT, sending only what it lacks.

    Credentials come from OPENSEARCH_USERNAME and OPENSEARCH_PASSWORD.
    """
    checked = SyncOptions.among(options)
    from pipeline.delivery.sync import sync_run
    from pipeline.store import Output

    say(sync_run(Output(out), checked))
