"""JSON Lines files. A file's columns are the keys that any of its records has."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from pipeline.reading import rejects
from pipeline.reading.columns import common_type
from pipeline.reading.json_cells import NESTED, NULL, STRING, split_json
from pipeline.reading.rows import MALFORMED, Rows
from pipeline.reading.slicing import Syntax, after_mark, cut, read_bytes
from pipeline.reading.surveying import Survey
from pipeline.reading.units import Layout, Portion, Records
from transforms.columns import plain_name
from transforms.errors import GistmillError


class _Objects:
    """A block's records, looked at by key."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.kinds = rows, rows.kinds
        keys = rows.cells.take(np.arange(0, len(rows.cells), 2)).dictionary_encode()
        self.names = [key.decode(errors="replace") for key in keys.dictionary.to_pylist()]
        self._keys = keys.indices.to_numpy()

    def column(self, name: str) -> tuple[pa.BinaryArray, np.ndarray]:
        """Each record's value for a key, and its kind."""
        count = len(self.rows.records)
        cells, kinds = np.zeros(count, np.int64), np.full(count, NULL)
        if name in self.names:
            pairs = np.flatnonzero(self._keys == self.names.index(name))
            records = np.repeat(np.arange(count), self.rows.widths // 2)[pairs]
            cells[records] = 2 * pairs + 1
            kinds[records] = self.kinds[2 * pairs + 1]
        return self.rows.take(cells, kinds != NULL), kinds

    def types(self, kept: set[str]) -> dict[str, pa.DataType | None]:
        """Every key, with its type if it is kept."""
        return {name: self._type(name) if plain_name(name) in kept else None for name in self.names}

    def _type(self, name: str) -> pa.DataType:
        values, kinds = self.column(name)
        try:
            return pa.string() if (kinds == STRING).any() else _parse(values, None).type
        except pa.ArrowInvalid:
            return pa.string()


def survey_file(survey: Survey) -> Layout:
    file, kept = survey.file, set(map(plain_name, survey.options.keep_columns))
    head = file.read(0, 64)
    start = after_mark(head)
    not_json_lines = GistmillError(
        f"{file.shown} is not JSON Lines: it must hold one JSON object on each line.\n"
        "Convert it, for example with jq -c '.[]', or give its --encoding if it is not UTF-8."
    )
    if head[start:].lstrip().startswith(b"[") or b"\0" in head:
        raise not_json_lines
    syntax = Syntax(
        split=split_json,
        is_cut_short=lambda rows: (
            bool(rows.records[-1, MALFORMED]) and rows.content(-1).startswith(b"{")
        ),
        describe=lambda rows: _Objects(rows).types(kept),
    )
    pieces, seen = cut(survey, syntax, start)
    names = tuple({name: None for keys in seen for name in keys})
    if pieces and not names:
        raise not_json_lines
    types = {
        name: common_type(keys[name] for keys in seen if name in keys)
        for name in names
        if plain_name(name) in kept
    }
    # Parquet cannot store an object that never has a key.
    storable = {name: type for name, type in types.items() if "struct<>" not in str(type)}
    return Layout(names, storable, None, pieces)


def read_parts(parts: list[Portion], kept: dict[str, pa.DataType]) -> Iterator[Records]:
    rows = split_json(read_bytes(parts), True)
    objects, columns = _Objects(rows), parts[0].columns
    cells = {}
    nested = np.zeros(len(rows.records), bool)
    for name in columns.used:
        if name not in objects.names:
            continue
        cells[name], kinds = objects.column(name)
        if name in columns.roles:
            nested |= kinds == NESTED
        elif kept[name] not in (pa.string(), pa.large_string()) and not (kinds == STRING).any():
            cells[name] = _parse(cells[name], kept[name])
    faults = {rejects.NOT_JSON: rows.records[:, MALFORMED] != 0, rejects.NOT_TEXT: nested}
    yield Records(len(rows.records), cells, faults, rows.content)


def _parse(values: pa.BinaryArray, type: pa.DataType | None) -> pa.Array:
    """Values spelled as JSON, as the given type or else the one that Arrow infers."""
    lines = pc.binary_join_element_wise(b'{"v":', values.fill_null(b"null"), b"}\n", b"")
    data = lines.buffers()[2].slice(0, pc.sum(pc.binary_length(lines)).as_py())
    schema = None if type is None else pa.schema({"v": type})
    table = pyarrow.json.read_json(
        pa.BufferReader(data),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
        pyarrow.json.ParseOptions(explicit_schema=schema),
    )
    return table["v"].combine_chunks()
