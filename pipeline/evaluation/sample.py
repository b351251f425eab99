"""Drawing documents, each with its reference, from a corpus of any size."""

import dataclasses
import os
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.reading.corpus import read_corpus
from pipeline.reading.options import ReadOptions
from transforms.arrays import Strings, as_strings, strings_of
from transforms.columns import LANGUAGE
from transforms.engine import Engine
from transforms.errors import GistmillError
from transforms.options import SummaryOptions
from transforms.text.characters import PARAGRAPH

# A sample of long documents stops at this much text.
MAX_BYTES = 200_000_000
_VISIBLE = r"[\pL\pN]"
_TITLE_END = re.compile(r"\n+|$|[.!?]\s+|(?<=[.!?])\s+|。")


class Sample(NamedTuple):
    texts: Strings
    titles: Strings  # null where there is none, and wherever it serves as the reference
    codes: Strings  # each document's language where the input gives it, or null
    references: Strings
    records: int  # in the whole input
    rejected: int  # of those, how many could not be read
    usable: int  # and how many have both a text and a reference


def draw_sample(
    inputs: Sequence[str | os.PathLike[str]],
    options: ReadOptions,
    reference_column: str | None,
    size: int,
) -> Sample:
    """Up to `size` documents, in random order, and the same ones each time."""
    wanted = () if reference_column is None else (reference_column,)
    random, drawn = np.random.default_rng(0), None
    records = rejected = usable = 0
    for articles, rejects in read_corpus(inputs, dataclasses.replace(options, keep_columns=wanted)):
        rows = _with_references(articles, reference_column)
        records += len(articles) + len(rejects)
        rejected, usable = rejected + len(rejects), usable + len(rows)
        rows = rows.append_column("lot", pa.array(random.random(len(rows))))
        drawn = _lowest_lots(rows if drawn is None else pa.concat_tables([drawn, rows]), size)
    if not drawn:
        reference = f"a reference in {reference_column}" if reference_column else "a title"
        raise GistmillError(
            f"None of the input's {records:,} records has both a text and {reference}.\n"
            f"Name a column of summaries with --reference-column."
        )
    texts, titles, codes, references = map(as_strings, drawn.columns[:4])
    return Sample(texts, titles, codes, references, records, rejected, usable)


def _lowest_lots(rows: pa.Table, size: int) -> pa.Table:
    order = np.argsort(rows["lot"].to_numpy())[:size]
    sizes = pc.binary_length(rows["text"]).to_numpy()[order]
    return rows.take(order[sizes.cumsum() - sizes < MAX_BYTES])


def _with_references(articles: pa.Table, reference_column: str | None) -> pa.Table:
    """The rows that can be judged, as text, title, code and reference."""
    nothing = pa.nulls(len(articles), pa.large_string())
    texts, titles, codes = (
        as_strings(articles[name]) if name in articles.column_names else nothing
        for name in ("text", "title", LANGUAGE)
    )
    if reference_column is None:
        texts, references = _take_titles_off(texts, titles, codes)
        titles = nothing
    else:
        references = _as_text(articles[reference_column], reference_column)
    has_words = (pc.match_substring_regex(column, _VISIBLE) for column in (texts, references))
    rows = pa.table({"text": texts, "title": titles, "code": codes, "reference": references})
    return rows.filter(pc.and_(*has_words))


def _as_text(column: pa.ChunkedArray, name: str) -> Strings:
    """A list, such as an article's highlights, becomes one item a line."""
    try:
        if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
            column = pc.binary_join(column.cast(pa.list_(pa.string())), "\n")
        return as_strings(column.cast(pa.large_string()))
    except pa.ArrowException:
        raise GistmillError(
            f"The column {name} holds {column.type}, not text.\nCheck --reference-column."
        ) from None


def _take_titles_off(texts: Strings, titles: Strings, codes: Strings) -> tuple[Strings, Strings]:
    """The bodies and their titles. A body that opened with its title would give the answer away."""
    bodies, found = [], []
    for outcome in Engine(SummaryOptions(method=("lead",))).run(texts, titles, codes):
        text, starts, ends, documents = outcome.batch.sentences
        its_titles = strings_of(*outcome.batch.titles).to_pylist()
        for title, (first, last) in zip(its_titles, pairwise(documents.tolist()), strict=True):
            body = text[starts[first] : ends[last - 1]].tobytes() if first < last else b""
            bodies.append(_after(title, body.replace(bytes([PARAGRAPH]), b"\n\n").decode()))
        found += its_titles
    return as_strings(bodies), as_strings(found)


def _after(title: str, body: str) -> str:
    if body[: len(title)].casefold() != title.casefold():
        return body
    # "Paris" may be the title of "Paris is a city", and that sentence is the body's own.
    ending = _TITLE_END.match(body, len(title))
    return body[ending.end() :] if ending else body
