"""Reading a unit: from each format's records to articles and rejects."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.reading import rejects
from pipeline.reading.columns import partition_values
from pipeline.reading.formats import reader_of
from pipeline.reading.units import Portion, Records, Unit
from transforms.columns import LANGUAGE
from transforms.errors import GistmillError

_TEXT_TYPES = (pa.string(), pa.large_string())
_BYTES_TYPES = (pa.binary(), pa.large_binary())


class Tables(NamedTuple):
    """`articles` has id, title, text, _language and the kept columns.

    It has no title where the file has no title column, and no _language unless one was named.
    """

    articles: pa.Table
    rejects: pa.Table


class _Origins(NamedTuple):
    """For each record, its part and its number in that part's file."""

    parts: list[Portion]
    part: np.ndarray
    number: np.ndarray

    def spread(self, values: list[str | None]) -> pa.Array:
        """One value for each record, from one for each part."""
        return pa.array(values, pa.string()).take(self.part)


def read_unit(unit: Unit) -> Iterator[Tables]:
    """A unit's records in input order, in batches of bounded size."""
    # Small files that are alike are read as one. The pieces of a large file differ in `first`.
    for _, alike in itertools.groupby(
        unit.parts, key=lambda part: (part.file.format, part.columns, part.dialect, part.first)
    ):
        yield from _read_parts(list(alike), unit.kept)


def _read_parts(parts: list[Portion], kept: pa.Schema) -> Iterator[Tables]:
    counts = np.array([part.piece.records for part in parts])
    ends = np.cumsum(counts)
    to_number = np.array([part.first for part in parts]) - (ends - counts)
    types = dict(zip(parts[0].columns.kept, kept.types, strict=True))
    done = 0
    for records in reader_of(parts[0].file.format).read_parts(parts, types):
        places = np.arange(done, done + records.length)
        done += records.length
        if done > ends[-1]:
            break
        part = np.searchsorted(ends, places, side="right")
        yield _sort_out(records, _Origins(parts, part, places + to_number[part]), kept)
    if done != ends[-1]:
        raise parts[0].file.changed()


def _sort_out(records: Records, origins: _Origins, kept: pa.Schema) -> Tables:
    """Give the columns their names and types, and set aside the records that are at fault."""
    chosen = origins.parts[0].columns
    undecodable = np.zeros(records.length, bool)

    def column(name: str | None, type: pa.DataType) -> pa.Array:
        if name is None:
            return pa.nulls(records.length, type)
        values = records.columns.get(name)
        if values is None:
            values = origins.spread([partition_values(p.file).get(name) for p in origins.parts])
        try:
            return _as_text(values, type, undecodable) if type in _TEXT_TYPES else values.cast(type)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
            raise GistmillError(
                f"The column {name!r} of {origins.parts[0].file.shown} cannot be read as {type}: "
                f"{error}\nGive it the same type in every file, or leave it out."
            ) from error

    articles = {"id": _positions(origins) if chosen.id is None else column(chosen.id, pa.string())}
    if chosen.title is not None:
        # CSV cannot tell an empty title from a missing one, so no format does.
        titles = column(chosen.title, pa.string())
        articles["title"] = pc.if_else(pc.equal(titles, ""), None, titles)
    stored = records.columns.get(chosen.text)
    is_large = stored is not None and stored.type == pa.large_string()
    articles["text"] = column(chosen.text, pa.large_string() if is_large else pa.string())
    if chosen.language is not None:
        articles[LANGUAGE] = column(chosen.language, pa.string())
    for field, name in zip(kept, chosen.kept, strict=True):
        # A file with no title column must not gain one by keeping it.
        if field.name not in ("id", "title", "text") and field.name not in articles:
            articles[field.name] = column(name, field.type)
    faults = records.faults | {
        rejects.UNDECODABLE: undecodable,
        rejects.TOO_LONG: _lengths(articles["text"]) > rejects.MAX_TEXT_BYTES,
        rejects.EMPTY_ID: _lengths(pc.utf8_trim_whitespace(articles["id"])) == 0,
    }
    return _set_aside(pa.table(articles), faults, records, origins)


def _set_aside(
    articles: pa.Table, faults: dict[str, np.ndarray], records: Records, origins: _Origins
) -> Tables:
    flags = np.array(list(faults.values()))
    at_fault = flags.any(axis=0)
    if not at_fault.any():
        return Tables(articles, rejects.REJECTS_SCHEMA.empty_table())
    rows = np.flatnonzero(at_fault)
    columns = [
        origins.spread([part.file.shown for part in origins.parts]).take(rows),
        origins.number[rows],
        pc.if_else(faults[rejects.EMPTY_ID][rows], None, articles["id"].take(rows)),
        pa.array(list(faults)).take(flags[:, rows].argmax(axis=0)),
        [records.content(row).decode(errors="backslashreplace") for row in rows.tolist()],
    ]
    return Tables(articles.filter(~at_fault), pa.table(columns, schema=rejects.REJECTS_SCHEMA))


def _positions(origins: _Origins) -> pa.Array:
    names = origins.spread([part.file.name for part in origins.parts])
    return pc.binary_join_element_wise(names, pa.array(origins.number).cast(pa.string()), ":")


def _lengths(texts: pa.Array) -> np.ndarray:
    return pc.binary_length(texts).fill_null(0).to_numpy()


def _as_text(values: pa.Array, type: pa.DataType, undecodable: np.ndarray) -> pa.Array:
    """Values as valid UTF-8. Those that are not become null, and are flagged in `undecodable`."""
    if values.type == pa.uuid():
        return pa.array([value and str(value) for value in values.to_pylist()], type)
    if isinstance(values, pa.ExtensionArray):
        values = values.storage
    if values.type in _TEXT_TYPES or pa.types.is_fixed_size_binary(values.type):
        # Parquet's reader does not check strings. The way back from bytes does.
        values = values.cast(pa.large_binary() if type == pa.large_string() else pa.binary())
    try:
        return values.cast(type)
    except pa.ArrowInvalid:
        if values.type not in _BYTES_TYPES:
            raise
    invalid = np.array([not _is_utf8(value or b"") for value in values.to_pylist()])
    undecodable |= invalid
    return values.take(pa.array(np.arange(len(values)), mask=invalid)).cast(type)


def _is_utf8(value: bytes) -> bool:
    try:
        value.decode()
    except UnicodeDecodeError:
        return False
    return True
