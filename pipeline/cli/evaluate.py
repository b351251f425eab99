"""`gistmill evaluate`"""

import dataclasses
import json
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.flags import flags
from pipeline.cli.tables import print_table
from pipeline.evaluation.options import EvaluationOptions
from pipeline.messages import printable, say
from pipeline.reading.options import ReadOptions
from transforms.options import SummaryOptions

if TYPE_CHECKING:
    from pipeline.evaluation.comparison import Row

_HEADINGS = [
    "METHOD",
    "ROUGE-1",
    "ROUGE-2",
    "ROUGE-Lsum",
    "GAIN",
    "95% INTERVAL",
    "CHARS",
    "DOCS/S",
]


@click.command(short_help="Compare methods on your corpus, by ROUGE.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
# Of two options named method, the later one is kept.
@flags(SummaryOptions, EvaluationOptions, ReadOptions, omit=["details", "keep_columns"])
def evaluate(inputs: tuple[str, ...], as_json: bool, options: dict[str, Any]) -> None:
    """Print the ROUGE of several methods at one budget, beside lead and an oracle.

    GAIN is the lead over the method `lead`, in the mean of the three F1 scores. The oracle sees
    the references, so it shows about the most that picking sentences can reach.
    """
    from pipeline.evaluation.comparison import compare, summarizers_for
    from pipeline.evaluation.sample import draw_sample

    own, reading = EvaluationOptions.among(options), ReadOptions.among(options)
    summarizers = summarizers_for(own.method, dataclasses.asdict(SummaryOptions.among(options)))
    sample = draw_sample(inputs, reading, own.reference_column, own.sample)
    counts = {
        "documents": len(sample.texts),
        "records": sample.records,
        "rejected": sample.rejected,
        "without_text_or_reference": sample.records - sample.rejected - sample.usable,
    }
    say(
        "Judging {documents:,} of {records:,} records ({rejected:,} could not be read, and "
        "{without_text_or_reference:,} lack a text or a reference).".format(**counts)
    )
    if own.reference_column is None:
        say("With no --reference-column, the titles are the references. No method sees them.")
    rows = compare(summarizers, sample)
    if as_json:
        methods = [row._asdict() | {"gain_over_lead": row.gain_over_lead._asdict()} for row in rows]
        references = own.reference_column or "titles"
        print(json.dumps({"references": references, **counts, "methods": methods}, indent=2))
    else:
        print_table([_HEADINGS, *map(_cells, rows)])


def _cells(row: "Row") -> list[str]:
    mean, low, high = row.gain_over_lead
    return [
        printable(row.method),
        *(f"{points:.2f}" for points in (row.rouge1, row.rouge2, row.rougeLsum)),
        f"{mean:+.2f}",
        "-" if low is None or low == high == 0 else f"{low:+.2f} to {high:+.2f}",
        f"{row.mean_chars:.0f}",
        "-" if row.documents_per_second is None else f"{row.documents_per_second:,.0f}",
    ]
