"""What the job notes for the report while the text is at hand: a tally and a few articles."""

import itertools

import numpy as np
import pyarrow as pa

from transforms import Summarizer
from transforms.arrays import Ints
from transforms.columns import OUTPUT
from transforms.compiled import kernel
from transforms.engine import Outcome
from transforms.selection import Picks
from transforms.text.sentences import Sentences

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
# One row for each batch. `tenths` counts the chosen sentences by where in their text they start.
SAMPLE_SCHEMA = pa.schema({"tenths": pa.list_(pa.int64()), "articles": pa.list_(_ARTICLE)})


def summarize_and_sample(summarizer: Summarizer, articles: pa.Table) -> tuple[pa.Table, pa.Table]:
    """What `summarizer.table` gives, and its sample, from one pass of the engine."""
    watcher = _Watcher(len(articles))
    summarized = summarizer.table(articles, watcher.see)
    columns = {name: summarized[name] for name in OUTPUT}
    shown = [
        {name: _shortened(column[row]) for name, column in columns.items()} | {"pieces": pieces}
        for row, pieces in watcher.pieces.items()
    ]
    return summarized, pa.table([[watcher.tenths.tolist()], [shown]], schema=SAMPLE_SCHEMA)


def _shortened(value: pa.Scalar) -> str | None:
    text = value.as_py()
    return text[:_GAP_BYTES] + _CUT if text and len(text) > _GAP_BYTES else text


class _Watcher:
    """Looks at each outcome as it passes."""

    def __init__(self, rows: int) -> None:
        self.first = 0
        self.wanted = sorted({rows * n // ARTICLES for n in range(ARTICLES)})
        self.tenths = np.zeros(TENTHS, np.int64)
        self.pieces: dict[int, list[str]] = {}

    def see(self, outcome: Outcome) -> None:
        _tally(outcome.batch.sentences, outcome.picks, self.tenths)
        rows = range(self.first, self.first + len(outcome.batch.languages))
        for row in self.wanted:
            if row in rows and (pieces := _pieces(outcome, row - self.first)):
                self.pieces[row] = pieces
        self.first = rows.stop


@kernel
def _tally(sentences: Sentences, picks: Picks, tenths: Ints) -> None:
    _, starts, ends, documents = sentences
    for document in range(len(documents) - 1):
        for pick in range(picks.documents[document], picks.documents[document + 1]):
            start, end = starts[documents[document]], ends[documents[document + 1] - 1]
            tenths[TENTHS * (starts[picks.sentences[pick]] - start) // (end - start)] += 1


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
