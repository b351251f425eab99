"""Counting duplicate and vanished ids in bounded memory.

Each shard has a file with one sorted little-endian 64-bit mark per row: a 63-bit hash of the id,
then one bit that is set if the summary is not empty. Two of a billion ids share a hash about
once in 20 corpora, which moves a count by one and never touches a row.
"""

import math
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.store.folder import REQUESTS_AT_ONCE, Folder
from transforms.arrays import as_strings, buffers_of
from transforms.compiled import kernel

MARK = np.dtype("<u8")
MARKS_IN_MEMORY = 8_000_000


def marks_of(summaries: pa.Table) -> bytes:
    marks = hashes_of(summaries["id"])
    marks |= pc.binary_length(summaries["summary"]).to_numpy() > 0
    return np.sort(marks).astype(MARK).tobytes()


def hashes_of(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    hashes = np.empty(len(texts), np.uint64)
    _hash(*buffers_of(as_strings(texts)), hashes)
    return hashes


@kernel
def _hash(data: np.ndarray, offsets: np.ndarray, hashes: np.ndarray) -> None:
    """FNV-1a with SplitMix64's last step, its lowest bit cleared. `offsets` is [ids + 1]."""
    for row in range(len(hashes)):
        value = np.uint64(0xCBF29CE484222325)
        for place in range(offsets[row], offsets[row + 1]):
            value = (value ^ np.uint64(data[place])) * np.uint64(0x100000001B3)
        value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        hashes[row] = (value ^ (value >> np.uint64(31))) & np.uint64(0xFFFFFFFFFFFFFFFE)


def count_duplicates(folder: Folder, files: Sequence[str], rows: int) -> int:
    """How many rows have an id that another row had already."""
    ranges = _ranges(folder, files, rows)
    return sum(len(marks) - len(_distinct(marks >> 1)) for marks in ranges)


def count_lost(
    folder: Folder, old: Sequence[str], new: Sequence[str], rows: int
) -> tuple[int, int]:
    """How many ids have a summary in `old` and none in `new`, and how many have one in `old`."""
    lost = had = 0
    for before, after in zip(_ranges(folder, old, rows), _ranges(folder, new, rows), strict=True):
        before = _distinct(before[before & 1 == 1])
        had += len(before)
        lost += int((after.searchsorted(before) == after.searchsorted(before, "right")).sum())
    return lost, had


def _distinct(ordered: np.ndarray) -> np.ndarray:
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def _ranges(folder: Folder, files: Sequence[str], rows: int) -> Iterator[np.ndarray]:
    """The marks of all `files` in order, cut into as many ranges of hashes as `rows` calls for."""
    count = math.ceil(rows / MARKS_IN_MEMORY)
    if count <= 1:
        yield np.sort(np.concatenate([np.empty(0, MARK), *_read(folder, files)]))
        return
    edges = np.array([(2**63 * n // count) << 1 for n in range(1, count)], MARK)
    with tempfile.TemporaryDirectory(prefix="gistmill-ids-") as scratch:
        spills = [Path(scratch, str(n)) for n in range(count)]
        for marks in _read(folder, files):
            for spill, piece in zip(
                spills, np.split(marks, marks.searchsorted(edges)), strict=True
            ):
                with spill.open("ab") as file:
                    file.write(piece.data)
        for spill in spills:
            yield np.sort(np.fromfile(spill, MARK)) if files else np.empty(0, MARK)


def _read(folder: Folder, files: Sequence[str]) -> Iterator[np.ndarray]:
    for start in range(0, len(files), 4 * REQUESTS_AT_ONCE):
        for content in folder.map(folder.read, files[start : start + 4 * REQUESTS_AT_ONCE]):
            yield np.frombuffer(content or b"", MARK)
