"""What the job notes for the report while the text is at hand: two tallies and a few articles."""

import copy
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transforms import Summarizer
from transforms.arrays import Ints, owners
from transforms.engine import Engine, Outcome

ARTICLES = 12
TENTHS = 10
# Of a long article, only so many bytes are kept between two chosen sentences, and in all.
_GAP_BYTES, _ARTICLE_BYTES = 3_000, 12_000
_CUT = " […] "

_ARTICLE = pa.struct(
    {
        "id": pa.string(),
        "title": pa.string(),
        "summary": pa.string(),
        # The cleaned text, in pieces that are by turns passed over and chosen.
        "pieces": pa.list_(pa.string()),
    }
)
# One row for each batch.
SAMPLE_SCHEMA = pa.schema(
    {
        "lengths": pa.list_(pa.int64()),  # Each length that a summary has, in characters,
        "summaries": pa.list_(pa.int64()),  # and how many have it.
        "tenths": pa.list_(pa.int64()),  # The chosen sentences that start in each tenth of a text.
        "articles": pa.list_(_ARTICLE),
    }
)


def summarize_and_sample(summarizer: Summarizer, articles: pa.Table) -> tuple[pa.Table, pa.Table]:
    """What `summarizer.table` gives, and its sample, from one pass of the engine."""
    watched = copy.copy(summarizer)
    watched.engine = watcher = _Watcher(summarizer.engine, len(articles))  # type: ignore[assignment]
    summarized = watched.table(articles)
    lengths, counts = np.unique(pc.utf8_length(summarized["summary"]), return_counts=True)
    shown = [
        {name: _shortened(summarized[name][row]) for name in ("id", "title", "summary")}
        | {"pieces": pieces}
        for row, pieces in watcher.pieces.items()
    ]
    columns = [lengths], [counts], [watcher.tenths], [shown]
    return summarized, pa.table(list(columns), schema=SAMPLE_SCHEMA)


def _shortened(value: pa.Scalar) -> str | None:
    text = value.as_py()
    return text[:_GAP_BYTES] + _CUT if text and len(text) > _GAP_BYTES else text


class _Watcher:
    """Stands in for an engine, and looks at each outcome as it passes."""

    def __init__(self, engine: Engine, rows: int) -> None:
        self.engine = engine
        self.wanted = sorted({rows * n // ARTICLES for n in range(ARTICLES)})
        self.tenths = np.zeros(TENTHS, np.int64)
        self.pieces: dict[int, list[str]] = {}

    def run(self, *columns: Any) -> Iterator[Outcome]:
        first = 0
        for outcome in self.engine.run(*columns):
            self.tenths += _tenths(outcome)
            rows = range(first, first + len(outcome.batch.languages))
            for row in self.wanted:
                if row in rows and (pieces := _pieces(outcome, row - first)):
                    self.pieces[row] = pieces
            first = rows.stop
            yield outcome


def _tenths(outcome: Outcome) -> Ints:
    _, starts, ends, documents = outcome.batch.sentences
    owner = owners(outcome.picks.documents)
    start, end = starts[documents[owner]], ends[documents[owner + 1] - 1]
    places = TENTHS * (starts[outcome.picks.sentences] - start) // (end - start)
    return np.bincount(places, minlength=TENTHS)


def _pieces(outcome: Outcome, document: int) -> list[str]:
    text, starts, ends, documents = outcome.batch.sentences
    picks = outcome.picks
    own = slice(*picks.documents[document : document + 2])
    if own.start == own.stop:
        return []
    edges = sorted([*starts[picks.sentences[own]].tolist(), *picks.ends[own].tolist()])
    edges = [starts[documents[document]], *edges, ends[documents[document + 1] - 1]]
    pieces: list[str] = []
    room = _ARTICLE_BYTES
    for start, end in itertools.pairwise(edges):
        if room <= 0:
            pieces += [""] * (len(pieces) % 2) + [_CUT]
            break
        piece, half = text[start:end], _GAP_BYTES // 2
        parts = [piece] if len(piece) <= _GAP_BYTES else [piece[:half], piece[-half:]]
        pieces.append(_CUT.join(part.tobytes().decode(errors="ignore") for part in parts))
        room -= sum(map(len, parts))
    return pieces
