"""`gistmill latest`"""

import click

from pipeline.cli.flags import flags


@click.command()
@click.argument("out")
@flags()
def latest(out: str, options: object) -> None:
    """Print the path of the last complete run in OUT."""
    from pipeline.store import Output

    output = Output(out)
    print(output.folder.shown(output.latest().folder))
