"""`gistmill report`"""

import click

from pipeline.cli.flags import flags


@click.command(short_help="Write an HTML page about a run.")
@click.argument("out")
@click.option(
    "-o",
    "--output",
    "report_file",
    metavar="FILE",
    default="gistmill-report.html",
    help="A path or URL. Default: gistmill-report.html.",
)
@click.option("--run", metavar="RUN", help="One that `gistmill runs` lists. Default: the latest.")
@flags()
def report(out: str, report_file: str, run: str | None, options: object) -> None:
    """Write one self-contained HTML page about a run in OUT, and print its path."""
    from pipeline.report.page import write_report
    from pipeline.store import Output

    output = Output(out)
    print(write_report(output, output.run(run) if run else output.latest(), report_file))
