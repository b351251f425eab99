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
    first_bytes,
    kind_of,
)
from transforms.text.markup import strip_markup

_RETURN, _PARAGRAPH_SEPARATOR = ord("\r"), 0x2029
# A byte is copied as it is when its value here and half its predecessor's add up to 2.
_PLAINNESS = 2 - 2 * first_bytes(BLANK | HINT)
_PLAINNESS[SPACE] = 1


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
            copied = _copy_plain(data[at:end], text[size:], text[size - 1] > SPACE)
            at, size = at + copied, size + copied
            if at == end:
                break
            after, separator = _blank_run(data, at, end)
            if after == at:  # only its first byte looked like white space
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
def _copy_plain(source: Bytes, target: Bytes, after_word: bool) -> int:
    before = 2 * after_word
    for i in range(len(source)):
        plainness = _PLAINNESS[source[i]]
        if plainness + (before >> 1) < 2:
            return i
        target[i] = source[i]
        before = plainness
    return len(source)


@helper
def _blank_run(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """The end of the white space at `at`, and the separator that stands for it: EDGE for none."""
    separator, breaks, before = EDGE, 0, 0
    while at < end:
        code, after = decode(data, at)
        kind = kind_of(code)
        if not kind & (BLANK | HINT):
            break
        if kind & BREAK and not (code == LINE and before == _RETURN):
            breaks += 2 if code == _PARAGRAPH_SEPARATOR else 1
        if kind & BLANK:
            separator = SPACE if breaks == 0 else LINE if breaks == 1 else PARAGRAPH
        at, before = after, code
    return at, separator
