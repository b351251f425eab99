"""Words as 64-bit hashes, and a read-only table to look them up in."""

from collections.abc import Sequence

import numpy as np

from transforms.arrays import Bytes, Hashes, Offsets, offsets_of
from transforms.compiled import helper, kernel
from transforms.text.characters import decode, lowercase

# Stored models hold these hashes: a change here is a new model format.
EMPTY_HASH = np.uint64(0xCBF29CE484222325)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

# A slot of the table holds the top of a hash and, below it, the hash's row plus one.
_ROW_BITS = np.uint64(22)
_ROW_MASK = np.uint64((1 << 22) - 1)
MAX_ROWS = int(_ROW_MASK) - 1


@helper
def extend(hashed: np.uint64, code: int) -> np.uint64:
    return (hashed ^ np.uint64(code)) * _MULTIPLIER


@helper
def hash_span(text: Bytes, start: int, end: int) -> np.uint64:
    """The hash of a span in lower case."""
    hashed = EMPTY_HASH
    while start < end:
        code, start = decode(text, start)
        hashed = extend(hashed, lowercase(code))
    return hashed


@helper
def slot_of(hashed: np.uint64, slots: int) -> np.uint64:
    """Where a hash belongs among a power of two of slots. Its high bits are the well mixed ones."""
    return (hashed >> np.uint64(36)) & np.uint64(slots - 1)


@helper
def next_slot(slot: np.uint64, slots: int) -> np.uint64:
    return (slot + np.uint64(1)) & np.uint64(slots - 1)


def slots_for(count: int) -> int:
    """A number of slots that leaves probes short with `count` entries."""
    return 1 << (2 * int(count) + 1).bit_length()


def hash_words(words: Sequence[str]) -> Hashes:
    encoded = [word.encode() for word in words]
    text = np.frombuffer(bytearray(b"".join(encoded)), np.uint8)
    hashes = np.empty(len(words), np.uint64)
    _hash_all(text, offsets_of(np.fromiter(map(len, encoded), np.int64)), hashes)
    return hashes


@kernel
def _hash_all(text: Bytes, offsets: Offsets, hashes: Hashes) -> None:
    for word in range(len(hashes)):
        hashes[word] = hash_span(text, offsets[word], offsets[word + 1])


def table_of(hashes: Hashes) -> Hashes:
    """A table in which `find` gives each hash's position."""
    table = np.zeros(slots_for(len(hashes)), np.uint64)
    _fill(hashes, table)
    return table


@kernel
def _fill(hashes: Hashes, table: Hashes) -> None:
    for row in range(len(hashes)):
        slot = slot_of(hashes[row], len(table))
        while table[slot]:
            slot = next_slot(slot, len(table))
        table[slot] = (hashes[row] & ~_ROW_MASK) | np.uint64(row + 1)


@helper
def find(table: Hashes, hashed: np.uint64) -> int:
    """The hash's row, or -1: callers keep what holds for unknown words in their last row."""
    slot = slot_of(hashed, len(table))
    while table[slot] and (table[slot] ^ hashed) >> _ROW_BITS:
        slot = next_slot(slot, len(table))
    return int(np.int64(table[slot] & _ROW_MASK)) - 1
