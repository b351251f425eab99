"""A block of CSV or JSON Lines, split into records and cells."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from transforms.compiled import helper

# The columns of `Rows.records`: the record's range of bytes, its first cell, how many of its
# cells come before the blank ones at its end, and whether it is malformed.
BEGIN, END, FIRST_CELL, FILLED, MALFORMED = range(5)


@helper
def set_record(
    record: np.ndarray, begin: int, end: int, first_cell: int, filled: int, malformed: bool
) -> None:
    record[BEGIN], record[END], record[FIRST_CELL] = begin, end, first_cell
    record[FILLED], record[MALFORMED] = filled, malformed


class Rows(NamedTuple):
    data: bytes
    cells: pa.BinaryArray  # Every record's cells, with quoting and escapes undone.
    records: np.ndarray
    consumed: int  # Where the first record that is not complete begins.
    broken: bool  # No further data could complete that record.
    kinds: np.ndarray = np.empty(0, np.uint8)  # In JSON, each cell's kind of value.

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.records[:, FIRST_CELL], append=len(self.cells))

    def content(self, record: int) -> bytes:
        return self.data[self.records[record, BEGIN] : self.records[record, END]]

    def take(self, cells: np.ndarray, present: np.ndarray) -> pa.BinaryArray:
        return self.cells.take(pa.array(cells, mask=~present))


def split(
    kernel: Callable[..., tuple[int, int, int, bool]], data: bytes, *settings: object
) -> Rows:
    """Run a format's kernel, which fills the arrays and says how much of each it has used."""
    # Sized for the worst case. Pages that are never written cost no memory.
    text = pa.allocate_buffer(len(data) + 1)
    offsets = np.empty(len(data) + 3, np.int32)
    records = np.empty((len(data) // 2 + 2, 5), np.int32)
    offsets[0] = 0
    record_count, cell_count, consumed, broken = kernel(
        np.frombuffer(data, np.uint8), np.frombuffer(text, np.uint8), offsets, records, *settings
    )
    buffers = [None, pa.py_buffer(offsets[: cell_count + 1]), text]
    cells = pa.Array.from_buffers(pa.binary(), cell_count, buffers)
    return Rows(data, cells, records[:record_count], consumed, broken)
