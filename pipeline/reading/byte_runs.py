"""The inner loops that the CSV and JSON Lines kernels share."""

import numpy as np

from transforms.compiled import helper

LF, CR, TAB, SPACE = b"\n\r\t "


@helper
def copy_until(
    data: np.ndarray, at: int, stops: tuple[int, int, int, int], text: np.ndarray, written: int
) -> tuple[int, int]:
    """Copy up to the first of four bytes, or to the end. Returns the new `at` and `written`."""
    while at < len(data):
        byte = data[np.uint64(at)]
        if (byte == stops[0]) | (byte == stops[1]) | (byte == stops[2]) | (byte == stops[3]):
            break
        text[np.uint64(written)] = byte
        at, written = at + 1, written + 1
    return at, written


@helper
def skip_mark(data: np.ndarray, at: int) -> int:
    """Files that were joined end to end have a byte order mark where each began."""
    is_mark = at + 2 < len(data) and (data[at], data[at + 1], data[at + 2]) == (0xEF, 0xBB, 0xBF)
    return at + 3 if is_mark else at


@helper
def skip_spaces(data: np.ndarray, at: int) -> int:
    while at < len(data) and data[at] == SPACE:
        at += 1
    return at


@helper
def find_line_end(data: np.ndarray, at: int) -> int:
    while at < len(data) and data[at] != LF and data[at] != CR:
        at += 1
    return at


@helper
def is_blank(data: np.ndarray, at: int, stop: int) -> bool:
    while at < stop and data[at] <= SPACE:
        at += 1
    return at == stop
