"""`gistmill run`"""

from typing import Any

import click

from pipeline.cli.flags import flags
from pipeline.job.options import JobOptions, NotSubmitted
from pipeline.messages import printable, redact, say
from pipeline.reading.options import ReadOptions
from transforms.options import SummaryOptions


class PassingToBeam(click.Command):
    """Whatever follows `--` is for Beam. Click would take it for more inputs."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        for_beam = [f"--beam-options={arg}" for arg in args[end + 1 :]]
        return super().parse_args(ctx, args[:end] + for_beam)


@click.command(cls=PassingToBeam, short_help="Summarize a corpus into a folder of Parquet.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", "out", metavar="OUT", required=True, help="A folder or URL.")
@flags(SummaryOptions, ReadOptions, JobOptions)
def run(inputs: tuple[str, ...], out: str, options: dict[str, Any]) -> None:
    """Summarize every article in INPUT, and publish id, title and summary as Parquet in OUT.

    INPUT is a file, a folder, a glob or an fsspec URL. Pass the whole corpus each time: files
    that have not changed since the last run are not read again.
    """
    from pipeline.compiling import sharing_compilation
    from pipeline.job.driver import Job

    with sharing_compilation(SummaryOptions.among(options).method):
        job = Job(inputs, out, options)
        if job.options.dry_run:
            print(printable(redact(job.preview())))
            return
        try:
            say(job.run())
        except NotSubmitted:
            say("The runner has built the job without starting it. Nothing was published.")
