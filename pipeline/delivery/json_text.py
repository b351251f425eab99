"""Arrow columns as JSON text, a whole column at a time."""

import base64
import json
from collections.abc import Collection, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from transforms.arrays import Bytes, Offsets, Strings, as_strings, buffers_of, offsets_of
from transforms.compiled import kernel

_QUOTE = ord('"')
# For each byte, what stands for it between quotes, and how long that is.
_SPELLINGS = [json.dumps(chr(n))[1:-1].encode() if n < 127 else bytes([n]) for n in range(256)]
_SPELLED = np.array([list(each.ljust(6)) for each in _SPELLINGS], np.uint8)
_SIZES = np.array([len(each) for each in _SPELLINGS], np.uint8)


def concat(*parts: str | Strings, between: str = "") -> Strings:
    """Join texts row by row. The result is null where any of them is."""
    given = (
        pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*parts, between)
    )
    return pc.binary_join_element_wise(*given)


def bytes_of(texts: Strings) -> memoryview:
    """The texts end to end, without a copy."""
    data, offsets = buffers_of(texts)
    return data[offsets[0] : offsets[-1]].data


def count_fitting(texts: Strings, room: int) -> int:
    """How many of the texts, from the first, come to no more than `room` bytes."""
    offsets = buffers_of(texts)[1]
    return max(0, int(offsets.searchsorted(offsets[0] + room, "right")) - 1)


def objects(columns: Mapping[str, pa.Array], rows: int, optional: Collection[str] = ()) -> Strings:
    """A JSON object for each row. The `optional` members are left out where they are null."""
    parts: list[str | Strings] = [pa.repeat(pa.scalar("", pa.large_string()), rows)]
    for name, column in columns.items():
        label = f",{json.dumps(name, ensure_ascii=False)}:"
        if name in optional and column.null_count:
            parts.append(_only_where_valid(column, concat(label, values(column))).fill_null(""))
        else:
            parts += [label, values(column)]
    return concat("{", pc.ascii_ltrim(concat(*parts), ","), "}")


def values(column: pa.Array | pa.ChunkedArray) -> Strings:
    """Each value as JSON."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if types.is_dictionary(column.type):
        column = column.dictionary_decode()
    return _only_where_valid(column, _spell(column)).fill_null("null")


def _only_where_valid(column: pa.Array, texts: Strings) -> Strings:
    return pc.if_else(column.is_valid(), texts, None) if column.null_count else texts


def _spell(column: pa.Array) -> Strings:
    kind = column.type
    if types.is_integer(kind) or types.is_boolean(kind) or types.is_decimal(kind):
        return as_strings(column)
    if types.is_floating(kind):
        # A bare 1 would make OpenSearch map the field to integers. JSON has no NaN or infinity.
        numbers = pc.replace_substring_regex(as_strings(column), r"^(-?\d+)$", r"\1.0")
        return pc.if_else(pc.is_finite(column.cast(pa.float64())), numbers, None)
    if types.is_timestamp(kind):
        moments = as_strings(column.cast(pa.timestamp(kind.unit, kind.tz and "UTC")))
        return _quoted(pc.replace_substring(moments, " ", "T"))
    if types.is_struct(kind):
        return objects(dict(zip(kind.names, column.flatten(), strict=True)), len(column))
    if types.is_map(kind):
        pairs = column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        keys, items = pairs.flatten().flatten()
        return concat("{", _joined(pairs, concat(_quoted(keys), ":", values(items))), "}")
    if types.is_nested(kind):
        return concat("[", _joined(column, values(column.flatten())), "]")
    if isinstance(kind, pa.BaseExtensionType) or "binary" in str(kind):
        return _quoted(as_strings(map(_as_text, column.to_pylist())))
    return _quoted(column)


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _joined(lists: pa.Array, items: Strings) -> Strings:
    offsets = offsets_of(pc.list_value_length(lists).fill_null(0).to_numpy())
    comma = pa.scalar(",", pa.large_string())
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, items), comma)


def _quoted(column: pa.Array) -> Strings:
    data, offsets = buffers_of(as_strings(column))
    ends = np.zeros(len(offsets), np.int64)
    _measure(data, offsets, ends)
    quoted = np.empty(ends[-1], np.uint8)
    _quote(data, offsets, ends, quoted)
    return pa.LargeStringArray.from_buffers(len(column), pa.py_buffer(ends), pa.py_buffer(quoted))


@kernel
def _measure(data: Bytes, offsets: Offsets, ends: Offsets) -> None:
    for row in range(len(offsets) - 1):
        size = 2
        for byte in data[offsets[row] : offsets[row + 1]]:
            size += _SIZES[byte]
        ends[row + 1] = ends[row] + size


@kernel
def _quote(data: Bytes, offsets: Offsets, ends: Offsets, quoted: Bytes) -> None:
    for row in range(len(offsets) - 1):
        source, target = data[offsets[row] : offsets[row + 1]], quoted[ends[row] : ends[row + 1]]
        target[0] = target[-1] = _QUOTE
        size = 1
        for byte in source:
            target[size] = byte
            if _SIZES[byte] > 1:
                for i in range(_SIZES[byte]):
                    target[size + i] = _SPELLED[byte, i]
            size += _SIZES[byte]
