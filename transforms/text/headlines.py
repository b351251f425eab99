"""Telling whether a document's first line is its headline."""

from transforms.arrays import Bools, Bytes, Ints
from transforms.compiled import helper, kernel
from transforms.text.characters import (
    CLOSER,
    LETTER,
    LINE,
    LOWER,
    PAUSE,
    SPACE,
    TERMINAL,
    THAI,
    UPPER,
    holds,
    kind_before,
    skip_back,
    width,
)
from transforms.text.cleaning import Texts
from transforms.text.lines import end_of_line, starts_item

_LONGEST_HEADLINE = 150
_DOT, _EXCLAMATION, _QUESTION, _HASH = map(ord, ".!?#")


def lift_headlines(texts: Texts, untitled: Bools) -> Texts:
    """Take the headline off each untitled document that has one, and return the headlines."""
    headlines = Texts(texts.text, texts.starts.copy(), texts.starts.copy())
    _lift(texts, untitled, headlines.ends)
    return headlines


@kernel
def _lift(texts: Texts, untitled: Bools, headline_ends: Ints) -> None:
    text = texts.text
    for document in range(len(untitled)):
        start, end = texts.starts[document], texts.ends[document]
        if untitled[document] and start < end:
            line_end = end_of_line(text, start, start + 4 * _LONGEST_HEADLINE)
            if text[line_end] < SPACE and _is_headline(text, start, line_end, end):
                headline_ends[document] = line_end
                texts.starts[document] = line_end + 1


@helper
def _is_headline(text: Bytes, start: int, end: int, body_end: int) -> bool:
    """A short line that is no sentence, above a longer body that has sentences."""
    if body_end - end <= end - start or width(text, start, end) > _LONGEST_HEADLINE:
        return False
    last = skip_back(text, end, CLOSER)
    if kind_before(text, last) & PAUSE or (starts_item(text, start) and text[start] != _HASH):
        return False
    if kind_before(text, last) & TERMINAL:
        # A headline may ask, shout or trail off, but then only a blank line shows what it is.
        mark = text[last - 1]
        pointed = mark in (_EXCLAMATION, _QUESTION) or (mark == _DOT and text[last - 2] == _DOT)
        if not pointed or text[end] == LINE:
            return False
    cased = holds(text, start, end, UPPER) or not holds(text, start, end, LOWER)
    return cased and holds(text, start, end, LETTER) and holds(text, end, body_end, TERMINAL | THAI)
