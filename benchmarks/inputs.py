"""Inputs of any size, shape and format, made from a corpus."""

import dataclasses
import html
import itertools
import string
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from nightly import SHORT_CHARS, Bench

from pipeline.reading.corpus import read_corpus
from pipeline.reading.options import ReadOptions

FILES = 4
MOST_TEXTS = 2000
LONG_CHARS = 50_000
_LOWER = "абцдефгхийклмнопярстувшжыз"
_CYRILLIC = str.maketrans(string.ascii_letters, _LOWER + _LOWER.upper())


@dataclasses.dataclass(frozen=True)
class Documents:
    name: str
    texts: list[str]
    csv: bool = False
    short: bool = False

    @classmethod
    def read(cls, corpus: str) -> "Documents":
        """The corpus's first documents that have a text."""
        batches = (articles["text"] for articles, _ in read_corpus([corpus], ReadOptions()))
        texts = (text for batch in batches for text in batch.to_pylist() if text and text.strip())
        return cls(Path(corpus).stem, list(itertools.islice(texts, MOST_TEXTS)))

    @property
    def megabytes_each(self) -> float:
        return sum(len(text.encode()) for text in self.texts) / len(self.texts) / 1e6

    def write(self, count: int, scratch: Path) -> Path:
        """A folder of `count` documents, no two alike. It is written once."""
        folder = scratch / str(count)
        if not folder.exists():
            bench = Bench(pa.array(self.texts), scratch, [])
            bench.write(folder.name, range(FILES), count // FILES, short=self.short)
            for path in sorted(folder.iterdir()) if self.csv else ():
                pyarrow.csv.write_csv(pq.read_table(path), path.with_suffix(".csv"))
                path.unlink()
        return folder

    def variants(self) -> Iterator["Documents"]:
        """The same documents, with one thing changed in each."""
        name, texts = self.name, self.texts
        yield Documents(f"{name}, from CSV", texts, csv=True)
        starts = [text[:SHORT_CHARS] for text in texts]
        yield Documents(f"{name}, cut to {SHORT_CHARS} characters", starts, short=True)
        book = "\n\n".join(texts)
        parts = [book[start : start + LONG_CHARS] for start in range(0, len(book), LONG_CHARS)]
        yield Documents(f"{name}, joined to {LONG_CHARS:,} characters", parts)
        yield Documents(f"{name}, in Cyrillic letters", [t.translate(_CYRILLIC) for t in texts])
        yield Documents(f"{name}, as HTML", list(map(as_html, texts)))


def as_html(text: str) -> str:
    body = "".join(f"<p>{html.escape(line)}</p>\n" for line in text.splitlines() if line)
    return f'<html><body><nav><a href="/">Home</a></nav><article>{body}</article></body></html>'
