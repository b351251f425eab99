"""Words as 64-bit hashes, and a read-only table to look them up in."""

from collections.abc import Sequence

import numpy as np

from transforms.arrays import Bytes, Hashes, Ints, Offsets, offsets_of
from transforms.compiled import helper, kernel
from transforms.text.characters import decode, lowercase

# Stored models hold these hashes: a change here is a new model format.
EMPTY_HASH = np.uint64(0)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

# A slot of the table holds the top of a hash and, below it, the hash's row plus one.
_ROW_BITS = np.uint64(22)
_ROW_MASK = np.uint64((1 << 22) - 1)
MAX_ROWS = int(_ROW_MASK) - 1


@helper
def scramble(code: int) -> np.uint64:
    """What one character adds to a hash."""
    product = np.uint64(code) * _MULTIPLIER
    return (product ^ (product >> np.uint64(29))) * _MULTIPLIER


@helper
def add(hashed: np.uint64, scrambled: np.uint64) -> np.uint64:
    # Each step waits for the last, so the multiplications are kept out of it.
    return ((hashed << np.uint64(5)) | (hashed >> np.uint64(59))) + scrambled


@helper
def extend(hashed: np.uint64, code: int) -> np.uint64:
    return add(hashed, scramble(code))


@helper
def combine(first: np.uint64, second: np.uint64) -> np.uint64:
    """The hash of two hashes, in their order."""
    return add(first * _MULTIPLIER, second)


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


def table_of(hashes: Hashes, rows: Ints | None = None, *, room: int = 0) -> Hashes:
    """A table in which `find` gives each hash's row: by default, its position.

    With `room` for more hashes than it holds, it finds sooner that one is missing.
    """
    table = np.zeros(slots_for(max(room, len(hashes))), np.uint64)
    _fill(hashes, np.arange(len(hashes)) if rows is None else rows, table)
    return table


@kernel
def _fill(hashes: Hashes, rows: Ints, table: Hashes) -> None:
    for i in range(len(hashes)):
        slot = slot_of(hashes[i], len(table))
        while table[slot]:
            slot = next_slot(slot, len(table))
        table[slot] = (hashes[i] & ~_ROW_MASK) | np.uint64(rows[i] + 1)


@helper
def find(table: Hashes, hashed: np.uint64) -> int:
    """The hash's row, or -1."""
    slot = slot_of(hashed, len(table))
    # One branch for "empty or equal", as only the two together are predictable.
    while min(table[slot], (table[slot] ^ hashed) >> _ROW_BITS):
        slot = next_slot(slot, len(table))
    return int(np.int64(table[slot] & _ROW_MASK)) - 1
