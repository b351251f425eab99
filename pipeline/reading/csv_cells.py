"""Splitting CSV into records and cells.

Arrow's CSV reader is not used: it cannot say where a record begins or what its number is, it hands
every ragged row to Python, and it lets a quote that never closes swallow the rows after it.
"""

import numpy as np

from pipeline.reading.byte_runs import (
    CR,
    LF,
    TAB,
    copy_until,
    find_line_end,
    is_blank,
    skip_mark,
    skip_spaces,
)
from pipeline.reading.rows import Rows, set_record, split
from pipeline.reading.units import Dialect
from transforms.compiled import helper, kernel

_NO_BYTE = 256


def split_csv(data: bytes, dialect: Dialect, final: bool) -> Rows:
    """The records of `data`, which begins with one. If `final`, no more data follows."""
    quote = ord(dialect.quote) if len(dialect.quote) == 1 else _NO_BYTE
    header = np.frombuffer(bytes.fromhex(dialect.header), np.uint8)
    return split(_split, data, header, ord(dialect.delimiter), quote, dialect.padded, final)


@kernel
def _split(
    data: np.ndarray,
    text: np.ndarray,
    offsets: np.ndarray,
    records: np.ndarray,
    header: np.ndarray,
    delimiter: int,
    quote: int,
    padded: bool,
    final: bool,
) -> tuple[int, int, int, bool]:
    """Copy the cells of `data` to `text`, their ends to `offsets` and the rows to `records`.

    Rows of blank cells are not records, nor are the headers of files that were joined end to
    end. Returns the counts of records, cells and bytes consumed, and whether the next record
    has a quote that never closes.
    """
    size = len(data)
    count = cells = begin = line_end = 0
    while begin < size:
        at, cell, filled, stray, quoted = skip_mark(data, begin), cells, 0, False, False
        while True:
            opening = skip_spaces(data, at)
            written = offsets[cell]
            quoted = opening < size and data[opening] == quote
            if quoted:
                closed, end = _copy_quoted(data, opening + 1, quote, text, written)
                if closed > size:
                    return count, cells, begin, final
                closed = skip_spaces(data, closed)
                if closed < size and not _ends_cell(data[closed], delimiter):
                    # Text after the closing quote: the quotes were part of the text. That is
                    # usual in TSV. It is safe to read on only if they pair up within the line.
                    line_end = find_line_end(data, max(opening, line_end))
                    if line_end == size and not final:
                        return count, cells, begin, False
                    if line_end < closed or (
                        delimiter != TAB and not stray and _is_odd(data, opening, line_end, quote)
                    ):
                        return count, cells, begin, True
                    quoted, stray = False, delimiter != TAB
            if quoted:
                at = closed
            else:
                start = opening if padded else at
                at, end = copy_until(data, start, (delimiter, delimiter, LF, CR), text, written)
            cell += 1
            offsets[cell] = end
            if not is_blank(text, written, end):
                filled = cell - cells
            if at == size or data[at] != delimiter:
                break
            at += 1
        if at == size and not final:
            break
        # A lone "" is how a table of one column writes an empty text.
        if (filled or (quoted and cell == cells + 1)) and not _equals(data, begin, at, header):
            set_record(records[count], begin, at, cells, filled, stray)
            count, cells = count + 1, cell
        begin = min(at + 1, size)
    return count, cells, begin, False


@helper
def _copy_quoted(
    data: np.ndarray, at: int, quote: int, text: np.ndarray, written: int
) -> tuple[int, int]:
    """Returns the places after the closing quote (past the end, with none) and after the copy."""
    while True:
        at, written = copy_until(data, at, (quote, quote, quote, quote), text, written)
        if at + 1 >= len(data) or data[at + 1] != quote:
            return at + 1, written
        text[written] = quote
        at, written = at + 2, written + 1


@helper
def _ends_cell(byte: int, delimiter: int) -> bool:
    return (byte == delimiter) | (byte == LF) | (byte == CR)


@helper
def _equals(data: np.ndarray, start: int, stop: int, line: np.ndarray) -> bool:
    start = skip_mark(data, start)
    if stop - start != len(line):
        return False
    at = 0
    while at < len(line) and data[start + at] == line[at]:
        at += 1
    return at == len(line)


@helper
def _is_odd(data: np.ndarray, start: int, stop: int, quote: int) -> bool:
    odd = False
    for at in range(start, stop):
        odd ^= data[at] == quote
    return odd
