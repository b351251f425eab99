"""`gistmill runs`"""

import click

from pipeline.cli.flags import flags
from pipeline.cli.tables import print_table


@click.command()
@click.argument("out")
@flags()
def runs(out: str, options: object) -> None:
    """List the runs that OUT keeps, the current one first."""
    from pipeline.store import Output

    output = Output(out)
    output.latest()
    table = [["RUN", "RECORDS", "ROWS", "REJECTS", "EMPTY", "DUPLICATES", "REUSED", "SECONDS"]]
    for run in output.history():
        counts = run.counts
        numbers = [counts.records, counts.rows, counts.rejected, counts.empty, run.duplicates]
        table.append([run.id, *map(str, numbers), str(run.reused_rows), f"{run.seconds:.1f}"])
    print_table(table)
