"""What the report says beyond a run's manifest, gathered from its files."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.delivery.difference import Baseline, comparing
from pipeline.delivery.documents import Documents
from pipeline.delivery.options import OPENSEARCH, FieldOptions
from pipeline.delivery.snapshots import columns_of, read_table
from pipeline.reading.rejects import REMEDIES
from pipeline.report.sample import ARTICLES, TENTHS
from pipeline.store import Output, Part, Run
from pipeline.store.folder import Folder
from pipeline.threads import ahead

T = TypeVar("T")

_MOST_SHARDS = 200
_MOST_BARS = 16
_EXAMPLES, _EXAMPLE_CHARS = 3, 300


class Bar(NamedTuple):
    start: int
    stop: int | None  # None: it takes in all that is greater.
    number: int


class Sample(NamedTuple):
    rows: int  # How many the plots cover.
    median: int
    lengths: list[Bar]
    tenths: list[Bar]
    articles: list[dict[str, Any]]


class Change(NamedTuple):
    added: int
    changed: int
    unchanged: int
    gone: int
    held: int


class Reason(NamedTuple):
    name: str
    number: int
    remedy: str
    examples: list[dict[str, Any]]


def sample_of(folder: Folder, run: Run) -> Sample:
    """The plots and the articles, from evenly spaced shards."""
    ordinals = [n for n, shard in enumerate(run.shards) if shard.counts.rows > shard.counts.empty]
    ordinals = _spread(ordinals, _MOST_SHARDS)
    files = [run.file(n, Part.SAMPLE) for n in ordinals]

    def read(ordinal: int) -> tuple[pa.Table, pa.Table]:
        rows = read_table(folder, run.file(ordinal), ["summary"])
        return rows, read_table(folder, run.file(ordinal, Part.SAMPLE), ["tenths"])

    lengths, tenths = Counter[int](), np.zeros(TENTHS, np.int64)
    for rows, sample in ahead(read, ordinals):
        tally = pc.utf8_length(rows["summary"]).value_counts().flatten()
        lengths.update(dict(zip(*(each.to_pylist() for each in tally), strict=True)))
        tenths += np.sum(sample["tenths"].to_pylist(), axis=0)
    articles = [
        article
        for name in _spread(files, ARTICLES)
        for batch in read_table(folder, name, ["articles"])["articles"].to_pylist()
        for article in batch
    ]
    rows, step = lengths.total(), 100 // TENTHS
    del lengths[0]
    return Sample(
        rows=rows,
        median=_quantile(lengths, 0.5),
        lengths=_histogram(lengths),
        tenths=[Bar(n * step, (n + 1) * step, int(number)) for n, number in enumerate(tenths)],
        articles=_spread(articles, ARTICLES),
    )


def earlier_run(output: Output, run: Run) -> Run | None:
    """The run before, if it is still kept."""
    return next((each for each in output.history() if each.id == run.previous), None)


def change_between(folder: Folder, earlier: Run, run: Run) -> Change | None:
    """As `export --since` counts it. None where the ids cannot be compared."""
    if earlier.positional_ids or run.positional_ids:
        return None
    documents = Documents.chosen(OPENSEARCH, FieldOptions(), *columns_of(folder, run))
    with comparing(folder, Baseline.between(earlier, run), run, documents) as difference:
        return Change(
            added=difference.added,
            changed=difference.count - difference.added,
            unchanged=run.counts.rows - run.duplicates - difference.count,
            gone=len(difference.gone),
            held=len(difference.held),
        )


def reasons_of(folder: Folder, run: Run) -> list[Reason]:
    """Each reason for a reject, with examples from the first shard that has it."""
    reasons = []
    for name, number in run.counts.rejects.items():
        ordinal = next(n for n, shard in enumerate(run.shards) if name in shard.counts.rejects)
        rejects = read_table(folder, run.file(ordinal, Part.REJECTS))
        examples = rejects.filter(pc.field("reason") == name)[:_EXAMPLES].to_pylist()
        for each in examples:
            if len(each["content"]) > _EXAMPLE_CHARS:
                each["content"] = each["content"][:_EXAMPLE_CHARS] + "…"
        reasons.append(Reason(name, number, REMEDIES[name], examples))
    return reasons


def _spread(items: Sequence[T], most: int) -> list[T]:
    count = min(len(items), most)
    return [items[len(items) * n // count] for n in range(count)]


def _quantile(lengths: Counter[int], share: float) -> int:
    values = sorted(lengths)
    below = np.cumsum([lengths[value] for value in values])
    return values[below.searchsorted(share * below[-1])]


def _histogram(lengths: Counter[int]) -> list[Bar]:
    """Bars of a round width, each holding start < length <= stop. Outliers share the last."""
    top = _quantile(lengths, 0.995)
    widths = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    width = next(each for each in widths if each * _MOST_BARS >= top)
    count = math.ceil(top / width)
    numbers = [0] * (count + 1)
    for length, number in lengths.items():
        numbers[min((length - 1) // width, count)] += number
    bars = [Bar(n * width, (n + 1) * width, numbers[n]) for n in range(count)]
    return [*bars, Bar(count * width, None, numbers[-1])] if numbers[-1] else bars
