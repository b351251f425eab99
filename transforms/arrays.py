"""The flat arrays that the engine works on, and their way in and out of Arrow."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from transforms.compiled import helper, kernel
from transforms.errors import UsageError

Bytes = NDArray[np.uint8]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Hashes = NDArray[np.uint64]
Ids = NDArray[np.uint32]  # Unsigned, which spares Numba its test for a negative index.
Ints = NDArray[np.int64]
# Group g is items offsets[g] to offsets[g + 1], as in an Arrow list.
Offsets = NDArray[np.int64]
Strings: TypeAlias = pa.LargeStringArray

# What `join_spans` writes after a span.
NOTHING, A_SPACE, AN_ELLIPSIS = 0, 1, 2
_ELLIPSIS = tuple("…".encode())


def as_strings(values: Iterable[Any]) -> Strings:
    """Python, pandas or Arrow values as one Arrow array of text. None and NaN become null."""
    try:
        if isinstance(values, pa.Array | pa.ChunkedArray):
            strings = values.cast(pa.large_string())
            strings.validate(full=True)  # Kernels trust that the bytes are UTF-8.
            if isinstance(strings, pa.Array):
                return strings
            return strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()
        values = list(values)
        try:
            return pa.array(values, pa.large_string(), from_pandas=True)
        except (UnicodeError, pa.ArrowTypeError):
            return pa.array(map(_as_text, values), pa.large_string(), from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
        raise UsageError(f"Texts and titles must be strings or None: {error}") from None


def _as_text(value: Any) -> Any:
    if isinstance(value, str):
        # Half an emoji, as JSON can hold, has no UTF-8 form.
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return str(value) if isinstance(value, int | float) and value == value else value


def buffers_of(strings: Strings) -> tuple[Bytes, Offsets]:
    """The UTF-8 bytes and their offsets, without a copy. A null is an empty string."""
    if strings.null_count:
        strings = strings.fill_null("")
    _, offsets, data = strings.buffers()
    # Read-only in every case, or Numba would compile once for each kind.
    data, offsets = (
        memoryview(data or b"").toreadonly(),
        memoryview(offsets or bytes(8)).toreadonly(),
    )
    count, skipped = len(strings) + 1, 8 * strings.offset
    return np.frombuffer(data, np.uint8), np.frombuffer(offsets, np.int64, count, skipped)


def strings_of(text: Bytes, starts: Ints, ends: Ints) -> Strings:
    """Each span of `text` as a string."""
    count = len(starts)
    return join_spans(text, starts, ends, np.zeros(count, np.uint8), np.arange(count + 1))


def join_spans(text: Bytes, starts: Ints, ends: Ints, tails: Bytes, groups: Offsets) -> Strings:
    """One string for each group of spans, each span followed by its tail."""
    data = np.empty(_room_for(starts, ends), np.uint8)
    offsets = np.zeros(len(groups), np.int64)
    _join(text, starts, ends, tails, groups, data, offsets)
    return pa.LargeStringArray.from_buffers(
        len(groups) - 1, pa.py_buffer(offsets), pa.py_buffer(data)
    )


@kernel
def _room_for(starts: Ints, ends: Ints) -> int:
    room = 0
    for span in range(len(starts)):
        room += ends[span] - starts[span] + len(_ELLIPSIS)
    return room


@kernel
def _join(
    text: Bytes,
    starts: Ints,
    ends: Ints,
    tails: Bytes,
    groups: Offsets,
    data: Bytes,
    offsets: Offsets,
) -> None:
    size = 0
    for group in range(len(groups) - 1):
        for span in range(groups[group], groups[group + 1]):
            source, target = text[starts[span] : ends[span]], data[size:]
            for i in range(len(source)):
                target[i] = source[i]
            size += len(source)
            if tails[span] == A_SPACE:
                data[size] = 32
                size += 1
            elif tails[span] == AN_ELLIPSIS:
                for byte in _ELLIPSIS:
                    data[size] = byte
                    size += 1
        offsets[group + 1] = size


@helper
def span(groups: Offsets, group: int) -> range:
    """The items of a group, as unsigned indexes, which Numba uses without testing their sign."""
    return range(np.uint64(groups[group]), np.uint64(groups[group + 1]))


def group_sums(values: NDArray[Any], groups: Offsets) -> Floats:
    """The sum of each group's values, added in order so that neighbours cannot affect it."""
    sums = np.zeros(len(groups) - 1)
    _add_groups(np.ascontiguousarray(values, np.float64), groups, sums)
    return sums


@kernel
def _add_groups(values: Floats, groups: Offsets, sums: Floats) -> None:
    for group in range(len(sums)):
        total = 0.0
        for item in span(groups, group):
            total += values[item]
        sums[group] = total


def sizes_of(groups: Offsets) -> Ints:
    return groups[1:] - groups[:-1]  # np.diff's overhead shows on a single text


@kernel
def largest(groups: Offsets) -> int:
    most = 0
    for group in range(len(groups) - 1):
        most = max(most, groups[group + 1] - groups[group])
    return most


def owners(groups: Offsets) -> Ints:
    """The group that each item is in."""
    return np.arange(len(groups) - 1).repeat(sizes_of(groups))


def places(groups: Offsets) -> Ints:
    """Each item's index within its group."""
    return np.arange(groups[-1]) - groups[owners(groups)]


def offsets_of(sizes: NDArray[Any]) -> Offsets:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets
