"""`gistmill export`"""

from typing import Any

import click

from pipeline.cli.flags import flags
from pipeline.delivery.options import ExportOptions
from pipeline.messages import say


@click.command(short_help="Write a run, or its changes, for a search engine.")
@click.argument("out")
@click.option("-o", "--output", "export_dir", metavar="DIR", required=True, help="A folder or URL.")
@flags(ExportOptions)
def export(out: str, export_dir: str, options: dict[str, Any]) -> None:
    """Write the latest run in OUT as .ndjson files in DIR, in place of an earlier export.

    Prints the run's id, which is what --since takes the next time.
    """
    checked = ExportOptions.among(options)
    from pipeline.delivery.export import export_run
    from pipeline.store import Output

    run, account = export_run(Output(out), export_dir, checked)
    say(account)
    print(run.id)
