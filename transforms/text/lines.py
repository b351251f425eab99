"""Telling hard wraps from the line breaks that end a heading, an item or a sentence."""

import numpy as np

from transforms.arrays import Bytes, Ints
from transforms.compiled import helper, kernel
from transforms.text.characters import (
    BULLET,
    CLOSER,
    DASH,
    DIGIT,
    EDGE,
    HAN,
    KANA,
    LETTER,
    LINE,
    LOWER,
    MARK,
    OPENER,
    PAUSE,
    SPACE,
    TERMINAL,
    UPPER,
    WIDE,
    holds,
    kind_at,
    kind_before,
    skip,
    skip_back,
    step,
    width,
)
from transforms.text.cleaning import Texts
from transforms.text.lexicon import COMMON, STARTER, TITLE, Lexicon, roles_at

# Text is wrapped at a width between these, in columns.
_NARROWEST, _WIDEST = 30, 140
# A line this long that fills the width is taken as wrapped without further evidence.
_LONG_LINE = 60
_DOT, _COLON, _BRACKET = map(ord, ".:)")
_IDEOGRAPHIC = HAN | KANA | WIDE


@kernel
def unwrap(texts: Texts, languages: Ints, lexicon: Lexicon) -> None:
    """Rejoin hard-wrapped lines, in place. Every LINE that is left ends a sentence."""
    text = texts.text
    for document in range(len(languages)):
        start, end = texts.starts[document], texts.ends[document]
        breaks = 0
        for at in range(np.uint64(start), np.uint64(end)):
            breaks += text[at] == LINE
        if breaks == 0:
            continue
        punctuated = holds(text, start, end, TERMINAL)
        at = start
        while at < end:
            at = _unwrap_paragraph(text, at, punctuated, lexicon, languages[document]) + 1
        texts.ends[document] = _close_up(text, start, end)


@helper
def _unwrap_paragraph(
    text: Bytes, start: int, punctuated: bool, lexicon: Lexicon, language: int
) -> int:
    """Turn each wrap into a SPACE, or an EDGE where it stands for nothing. Returns the end."""
    # The margin is the longest line, and a break in mid-phrase shows that the text is wrapped.
    margin, wrapped, at = 0, False, start
    while True:
        end = end_of_line(text, at, len(text))
        if margin <= _WIDEST:
            margin = max(margin, width(text, at, min(end, at + 4 * _WIDEST)))
        if text[end] != LINE:
            break
        wrapped = wrapped or _runs_on(text, end, punctuated, lexicon, language)
        at = end + 1
    has_margin = _NARROWEST <= margin <= _WIDEST

    at = start
    while at < end:
        line_end = end_of_line(text, at, end)
        if line_end < end and not starts_item(text, line_end + 1):
            joined = _runs_on(text, line_end, punctuated, lexicon, language)
            if has_margin and not joined:
                joined = _is_wrap(text, at, line_end, margin, wrapped, lexicon, language)
            if joined:
                tight = kind_before(text, line_end) & _IDEOGRAPHIC
                tight = tight and kind_at(text, line_end + 1) & _IDEOGRAPHIC
                text[line_end] = EDGE if tight else SPACE
        at = line_end + 1
    return end


@helper
def _runs_on(text: Bytes, end: int, punctuated: bool, lexicon: Lexicon, language: int) -> bool:
    """Whether the words on both sides of a break show that the sentence goes on."""
    if starts_item(text, end + 1):
        return False
    last = kind_before(text, end)
    if last & PAUSE and text[end - 1] != _COLON:
        return True
    dotted = text[end - 1] == _DOT
    word = skip_back(text, end - dotted, LETTER | MARK)
    roles = roles_at(lexicon, language, text, word, end - dotted)
    if kind_before(text, skip_back(text, end, CLOSER)) & TERMINAL:
        return roles & TITLE != 0
    following = skip(text, end + 1, OPENER)
    if kind_at(text, following) & LOWER:
        return punctuated and not kind_at(text, step(text, following)[1]) & UPPER  # not "iPhone"
    dangles = roles & COMMON and kind_at(text, word) & LOWER and text[word - 1] == SPACE
    return punctuated and dangles != 0 and not _opens_sentence(text, following, lexicon, language)


@helper
def _is_wrap(
    text: Bytes, start: int, end: int, margin: int, wrapped: bool, lexicon: Lexicon, language: int
) -> bool:
    """Whether a line ends only because the next word would have passed the margin."""
    columns, following = width(text, start, end), kind_at(text, end + 1)
    next_end = end_of_line(text, end + 1, len(text))
    if following & _IDEOGRAPHIC:
        ends_sentence = kind_before(text, skip_back(text, end, CLOSER)) & TERMINAL
        inside = holds(text, start, end, PAUSE | TERMINAL) or width(text, end, next_end) < columns
        return columns + 4 >= margin and inside and not ends_sentence
    word_end = end + 1
    while text[word_end] > SPACE:
        word_end += 1
    reach = columns + width(text, end, word_end)
    if kind_before(text, skip_back(text, end, CLOSER)) & TERMINAL:
        return wrapped  # the splitter decides
    if _opens_sentence(text, skip(text, end + 1, OPENER), lexicon, language):
        return wrapped and reach > margin and text[end + 2] <= SPACE  # "I"
    if wrapped:
        return 5 * reach > 4 * margin  # with room for type that is not monospaced
    finished = kind_before(text, skip_back(text, next_end, CLOSER)) & TERMINAL
    if following & UPPER and not (finished or holds(text, end, next_end, TERMINAL)):
        return False
    return reach > margin and columns >= (_LONG_LINE if following & (UPPER | LOWER) else _NARROWEST)


@helper
def _opens_sentence(text: Bytes, at: int, lexicon: Lexicon, language: int) -> bool:
    roles = roles_at(lexicon, language, text, at, skip(text, at, LETTER | MARK))
    return kind_at(text, at) & UPPER != 0 and roles & STARTER != 0


@helper
def starts_item(text: Bytes, at: int) -> bool:
    """Whether a line opens with a bullet, a heading's #, or a number or letter as in "2." """
    end = skip(text, at, BULLET)
    if end > at:
        return text[end] == SPACE or (text[at] > 127 and not kind_at(text, at) & DASH)
    end = skip(text, at, DIGIT)
    if end == at:
        return kind_at(text, at) & LOWER != 0 and text[at + 1] == _BRACKET
    return end - at <= 2 and (text[end] == _DOT or text[end] == _BRACKET) and text[end + 1] == SPACE


@helper
def end_of_line(text: Bytes, at: int, limit: int) -> int:
    while at < limit and text[np.uint64(at)] >= SPACE:
        at += 1
    return at


@helper
def _close_up(text: Bytes, start: int, end: int) -> int:
    """Remove the EDGEs that stand inside a document, and return its new end."""
    gaps = 0
    for at in range(np.uint64(start), np.uint64(end)):
        gaps += text[at] == EDGE
    if gaps:
        size = start
        for at in range(start, end + 1):
            text[size] = text[at]
            size += text[at] != EDGE
    return end - gaps
