"""The path of an article: clean, split, vectorize, score, select. Every interface comes here."""

import dataclasses
import functools
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from transforms.arrays import Floats, Strings, buffers_of, owners, strings_of
from transforms.batch import Batch, prepare
from transforms.budget import Budget, make_budget
from transforms.digests import code_digest
from transforms.errors import UsageError
from transforms.memory import keep_freed_memory
from transforms.options import SummaryOptions
from transforms.salience.model import Model, load_model
from transforms.scoring import method_for
from transforms.selection import Picks, join, select
from transforms.text.cleaning import Texts
from transforms.text.language import DETECT, language_index
from transforms.text.lexicon import LANGUAGES
from transforms.text.punkt import punkt_for

# Input is taken in slices of about this size: large enough that Python's share of the time is
# small, and small enough that the slice's arrays stay in the processor's cache.
SLICE_BYTES = 1 << 20
_BYTES_FOR_A_ROW = 64

keep_freed_memory()


class Outcome(NamedTuple):
    """What became of one slice of the articles."""

    batch: Batch
    given_titles: Texts | None
    scores: Floats
    budget: Budget
    picks: Picks

    def summaries(self) -> Strings:
        return join(self.batch, self.picks, self.budget.gaps)

    def titles(self) -> Strings:
        """The given titles, cleaned, or else those found in the text. An empty one is null."""
        titles = self.given_titles or self.batch.titles
        _, *buffers = strings_of(*titles).buffers()
        present = pa.py_buffer(np.packbits(titles.starts < titles.ends, bitorder="little"))
        return pa.Array.from_buffers(pa.large_string(), len(titles.starts), [present, *buffers])

    def languages(self) -> pa.StringArray:
        return pa.array(LANGUAGES, pa.string()).take(self.batch.languages)

    def details(self) -> pa.ListArray:
        """For each document, its chosen sentences' indexes, scores and texts."""
        chosen, _, documents = self.picks
        one_by_one = self.picks._replace(documents=np.arange(len(chosen) + 1))
        fields = {
            "index": (chosen - self.batch.documents[owners(documents)]).astype(np.int32),
            "score": self.scores[chosen],
            "text": join(self.batch, one_by_one, self.budget.gaps).cast(pa.string()),
        }
        sentences = pa.StructArray.from_arrays(fields.values(), list(fields))
        return pa.ListArray.from_arrays(documents.astype(np.int32), sentences)


class Engine:
    """Checks the options when it is made. It can be pickled, and shared between threads."""

    def __init__(self, options: SummaryOptions, model: Model | None = None) -> None:
        self.options = options
        self.model = model or load_model(options.model)
        self.method = method_for(options)
        self.language = language_index(options.language or "")
        if self.language == DETECT and options.language not in (None, "auto"):
            raise UsageError(
                f"--language must be a two-letter code such as en or de, not {options.language!r}."
            )
        if options.splitter == "punkt":
            punkt_for("en")

    def run(
        self, texts: Strings, titles: Strings | None = None, codes: Strings | None = None
    ) -> Iterator[Outcome]:
        """Summarize articles, a slice at a time. There is always at least one slice."""
        for rows in slices(texts):
            yield self._run(
                *(None if part is None else part[rows] for part in (texts, titles, codes))
            )

    def _run(self, texts: Strings, titles: Strings | None, codes: Strings | None) -> Outcome:
        options, method = self.options, self.method
        batch, given_titles = prepare(
            texts,
            titles,
            codes,
            model=self.model,
            language=self.language,
            punkt=options.splitter == "punkt",
        )
        budget = make_budget(batch, options)
        scores, allowed = method.judge(batch, budget, options.threshold)
        picks = select(
            batch, scores, allowed, budget, fill=method.fills_budget, order=options.order
        )
        return Outcome(batch, given_titles, scores, budget, picks)

    @property
    def fingerprint(self) -> str:
        """Equal for two engines only if they give the same summaries."""
        options = dataclasses.replace(self.options, method=None, model=None)  # type: ignore[arg-type]
        described = repr([options, self.method, self.model.digest, _code_digest()])
        return hashlib.sha256(described.encode()).hexdigest()


def slices(texts: Strings) -> list[slice]:
    if len(texts) <= 1:
        return [slice(None)]
    offsets = buffers_of(texts)[1]
    sizes = offsets[:-1] - offsets[0] + _BYTES_FOR_A_ROW * np.arange(len(texts))
    edges = [0, *(np.flatnonzero(np.diff(sizes // SLICE_BYTES)) + 1).tolist(), len(texts)]
    return list(map(slice, edges, edges[1:]))


@functools.cache
def _code_digest() -> str:
    """Covers the engine's own files and the libraries whose data shapes a summary."""
    libraries = "nltk", "regex", "scikit-learn", "selectolax", "stopwordsiso"
    return code_digest(Path(__file__).parent.rglob("*"), libraries)
