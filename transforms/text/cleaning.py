"""Cleaning: markup is removed and white space is folded."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bytes, Ints, Offsets, Strings, buffers_of
from transforms.compiled import helper, kernel
from transforms.text.characters import (
    BLANK,
    BREAK,
    EDGE,
    HINT,
    LINE,
    PARAGRAPH,
    SPACE,
    decode,
    encodings,
    kind_of,
)
from transforms.text.markup import strip_markup

_RETURN, _ESCAPE, _PARAGRAPH_SEPARATOR, _BRACKET, _ZERO, _SEMICOLON, _M = map(
    ord, "\r\x1b\u2029[0;m"
)
# Whether a byte, given the next, can be copied as it is.
_PLAIN = np.ones((256, 256), np.bool_)
for _bytes in encodings(BLANK | HINT):
    _PLAIN[tuple(_bytes[:2])] = _bytes == b" "
_PLAIN[SPACE, SPACE] = False


class Texts(NamedTuple):
    """Cleaned documents: document d is text[starts[d]:ends[d]], with an EDGE on each side."""

    text: Bytes
    starts: Ints
    ends: Ints


def clean(documents: Strings) -> tuple[Texts, dict[int, str]]:
    """The cleaned documents, and the <title> of those that are web pages, by position."""
    plain, page_titles = strip_markup(documents)
    return fold(plain, keep_lines=True), page_titles


def fold(documents: Strings, *, keep_lines: bool) -> Texts:
    """Turn each run of white space into one SPACE or, to keep lines, a LINE or a PARAGRAPH."""
    data, offsets = buffers_of(documents)
    count = len(documents)
    text = np.empty(offsets[-1] - offsets[0] + count + 4, np.uint8)
    texts = Texts(text, np.empty(count, np.int64), np.empty(count, np.int64))
    _fold(data, offsets, keep_lines, texts)
    return texts


@kernel
def _fold(data: Bytes, offsets: Offsets, keep_lines: bool, texts: Texts) -> None:
    text = texts.text
    text[0], size = EDGE, 1
    for document in range(len(offsets) - 1):
        start = texts.starts[document] = size
        at, end = offsets[document], offsets[document + 1]
        while at < end:
            if size > start:
                copied = _copy_plain(data[at:end], text[size:])
                at, size = at + copied, size + copied
            after, separator = _blank_run(data, at, end)
            if after == at:  # it only looked like white space
                text[size] = data[at]
                after, size = at + 1, size + 1
            elif separator != EDGE and size > start:
                size -= text[size - 1] == SPACE
                text[size] = separator if keep_lines else SPACE
                size += 1
            at = after
        size -= size > start and text[size - 1] <= SPACE
        texts.ends[document] = size
        text[size] = EDGE
        size += 1


@helper
def _copy_plain(source: Bytes, target: Bytes) -> int:
    """Copy bytes up to the last, or to what may need folding, and return their number."""
    for i in range(len(source) - 1):
        if not _PLAIN[source[i], source[np.uint64(i + 1)]]:
            return i
        target[i] = source[i]
    return len(source) - 1


@helper
def _blank_run(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """The end of the white space at `at`, and the separator that stands for it: EDGE for none."""
    separator, breaks, before = EDGE, 0, 0
    while at < end and data[at] & 0xC0 != 0x80:
        code, after = decode(data, at)
        kind = kind_of(code)
        if code == _ESCAPE and _colour_end(data, after, end) > after:
            kind, after = HINT, _colour_end(data, after, end)
        if not kind & (BLANK | HINT):
            break
        if kind & BREAK and not (code == LINE and before == _RETURN):
            breaks += 2 if code == _PARAGRAPH_SEPARATOR else 1
        if kind & BLANK:
            separator = SPACE if breaks == 0 else LINE if breaks == 1 else PARAGRAPH
        at, before = after, code
    return at, separator


@helper
def _colour_end(data: Bytes, at: int, end: int) -> int:
    """The end of a terminal's colour code, such as "[32m" after an escape, or else `at`."""
    last = at + 1
    while last < end and _ZERO <= data[last] <= _SEMICOLON:
        last += 1
    return last + 1 if last < end and data[at] == _BRACKET and data[last] == _M else at
