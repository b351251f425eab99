"""Splitting JSON Lines into records, and each record into keys and values.

Arrow's JSON reader is not used: one bad line fails a whole block, as does an id that is a number
on one line and a string on the next, and it would turn the id 1e5 into 100000.
"""

import numpy as np

from pipeline.reading.byte_runs import (
    CR,
    LF,
    SPACE,
    TAB,
    copy_until,
    find_line_end,
    is_blank,
    skip_mark,
)
from pipeline.reading.rows import Rows, set_record, split
from transforms.compiled import helper, kernel

# What a cell was. Only a string is changed: any other value keeps its spelling.
STRING, NULL, SCALAR, NESTED = range(4)

_QUOTE, _BACKSLASH, _COMMA, _COLON, _U = b'"\\,:u'
_OPEN_BRACE, _CLOSE_BRACE, _OPEN_BRACKET, _CLOSE_BRACKET = b"{}[]"
_NULL_INITIAL, _NAN_INITIAL = b"nN"
_FAILED = -1

_ESCAPED = np.zeros(256, np.int64)
_ESCAPED[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
_HEX = np.array([int(c, 16) if c in "0123456789abcdefABCDEF" else -1 for c in map(chr, range(256))])
_IN_NUMBER = np.isin(np.arange(256), list(b"0123456789+-.eE"))
# Python's json module writes the last three for floats, and pandas users have NaN for null.
_WORDS = np.frombuffer(b"true false null NaN Infinity -Infinity ", np.uint8)


def split_json(data: bytes, final: bool) -> Rows:
    """Records whose cells are keys and values in turn."""
    kinds = np.empty(len(data) + 2, np.uint8)
    return split(_split, data, kinds, final)._replace(kinds=kinds)


@kernel
def _split(
    data: np.ndarray,
    text: np.ndarray,
    offsets: np.ndarray,
    records: np.ndarray,
    kinds: np.ndarray,
    final: bool,
) -> tuple[int, int, int, bool]:
    """As the CSV kernel. A line that is not one object is a malformed record with no cells."""
    size = len(data)
    count = cells = begin = 0
    while begin < size:
        at, cell = _copy_object(data, begin, text, offsets, kinds, cells)
        end = find_line_end(data, begin if at == _FAILED else at)
        if end == size and not final:
            break
        if not is_blank(data, skip_mark(data, begin), end):
            malformed = at == _FAILED or not is_blank(data, at, end)
            cell = cells if malformed else cell
            set_record(records[count], begin, end, cells, cell - cells, malformed)
            count, cells = count + 1, cell
        begin = min(end + 1, size)
    return count, cells, begin, False


@helper
def _copy_object(
    data: np.ndarray, at: int, text: np.ndarray, offsets: np.ndarray, kinds: np.ndarray, cell: int
) -> tuple[int, int]:
    """Returns the place after the object, or _FAILED, and the new count of cells."""
    at = _skip(data, skip_mark(data, at))
    if _byte(data, at) != _OPEN_BRACE:
        return _FAILED, cell
    at = _skip(data, at + 1)
    if _byte(data, at) == _CLOSE_BRACE:
        return at + 1, cell
    is_key = True
    while True:
        first, written = _byte(data, at), offsets[cell]
        if first == _QUOTE:
            kinds[cell] = STRING
            at, written = _copy_string(data, at + 1, text, written)
        elif is_key:
            return _FAILED, cell
        else:
            start = at
            if (first == _OPEN_BRACE) | (first == _OPEN_BRACKET):
                kinds[cell], at = NESTED, _end_of_nested(data, at)
            else:
                is_null = (first == _NULL_INITIAL) | (first == _NAN_INITIAL)
                kinds[cell], at = NULL if is_null else SCALAR, _end_of_scalar(data, at)
            for place in range(start, at):
                text[written] = data[place]
                written += 1
        if at == _FAILED:
            return _FAILED, cell
        cell += 1
        offsets[cell] = written
        at = _skip(data, at)
        if not is_key and _byte(data, at) == _CLOSE_BRACE:
            return at + 1, cell
        if _byte(data, at) != (_COLON if is_key else _COMMA):
            return _FAILED, cell
        at, is_key = _skip(data, at + 1), not is_key


@helper
def _copy_string(data: np.ndarray, at: int, text: np.ndarray, written: int) -> tuple[int, int]:
    """Returns the places after the closing quote, or _FAILED, and after the copy."""
    while True:
        at, written = copy_until(data, at, (_QUOTE, _BACKSLASH, LF, CR), text, written)
        if _byte(data, at) != _BACKSLASH:
            return (at + 1 if _byte(data, at) == _QUOTE else _FAILED), written
        code = _code_unit(data, at)
        if code == _FAILED:
            code, at = _ESCAPED[_byte(data, at + 1)], at + 2
            if code == 0:
                return _FAILED, written
        else:
            at += 6
            # A lone surrogate is written as it is, and so rejected as undecodable.
            if code >> 10 == 0xD800 >> 10 and _code_unit(data, at) >> 10 == 0xDC00 >> 10:
                code = 0x10000 + ((code & 0x3FF) << 10) + (_code_unit(data, at) & 0x3FF)
                at += 6
        more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
        text[written] = (0xFF80 >> more) & 0xFF | code >> 6 * more if more else code
        for place in range(1, more + 1):
            text[written + place] = 0x80 | (code >> 6 * (more - place)) & 0x3F
        written += more + 1


@helper
def _code_unit(data: np.ndarray, at: int) -> int:
    """The value of the \\uXXXX at `at`, or _FAILED."""
    if _byte(data, at) != _BACKSLASH or _byte(data, at + 1) != _U:
        return _FAILED
    code = 0
    for place in range(at + 2, at + 6):
        digit = _HEX[_byte(data, place)]
        if digit < 0:
            return _FAILED
        code = code * 16 + digit
    return code


@helper
def _end_of_nested(data: np.ndarray, at: int) -> int:
    """Only brackets and strings are checked: the value is parsed if its column is kept."""
    depth, in_string = 0, False
    while True:
        byte = _byte(data, at)
        at += 1
        if (byte == LF) | (byte == CR):
            return _FAILED
        if byte == _QUOTE:
            in_string = not in_string
        elif in_string:
            at += byte == _BACKSLASH and _byte(data, at) > SPACE
        elif (byte == _OPEN_BRACE) | (byte == _OPEN_BRACKET):
            depth += 1
        elif (byte == _CLOSE_BRACE) | (byte == _CLOSE_BRACKET):
            depth -= 1
            if depth == 0:
                return at


@helper
def _end_of_scalar(data: np.ndarray, start: int) -> int:
    at, matching = start, True
    for letter in _WORDS:
        if letter != SPACE:
            at, matching = at + 1, matching and _byte(data, at) == letter
        elif matching:
            return at
        else:
            at, matching = start, True
    while _IN_NUMBER[_byte(data, at)]:
        at += 1
    return at if at > start else _FAILED


@helper
def _skip(data: np.ndarray, at: int) -> int:
    while (_byte(data, at) == SPACE) | (_byte(data, at) == TAB):
        at += 1
    return at


@helper
def _byte(data: np.ndarray, at: int) -> int:
    """The end of the data reads as the end of a line."""
    return data[at] if at < len(data) else LF
