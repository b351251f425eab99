"""Splitting cleaned documents into sentences."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bytes, Ints, Offsets
from transforms.compiled import helper, kernel
from transforms.text.boundaries import sentence_end
from transforms.text.characters import (
    CLOSER,
    DIGIT,
    EDGE,
    INVISIBLE,
    LINE,
    PARAGRAPH,
    PAUSE,
    SPACE,
    TERMINAL,
    THAI,
    count_characters,
    decode,
    encodings,
    holds,
    kind_at,
    kind_before,
    skip,
    skip_back,
    step,
    width,
)
from transforms.text.cleaning import Texts
from transforms.text.cutting import between_words
from transforms.text.lexicon import Lexicon

# Whether a sentence may end at a byte, given the next.
_CANDIDATES = np.zeros((256, 256), np.bool_)
for _bytes in [*encodings(TERMINAL | THAI), *(bytes([b]) for b in (EDGE, LINE, PARAGRAPH))]:
    _CANDIDATES[tuple(_bytes[:2])] = True

# A run of text is cut into pieces when it is wider than this, in columns, by how many it has of
# the two signs of a real sentence: a mark at its end, and commas.
_WIDEST_RUN = (250, 700, 4000)
_PIECE = 160
# Later ones are not considered. Each takes some 300 bytes, and 20 MB of prose has 200,000.
MOST_SENTENCES = 500_000

_SHORTEST_THAI_SENTENCE, _SHORTEST_THAI_OPENING = 25, 8
_THAI_REPEAT, _THAI_ETCETERA = ord("ๆ"), ord("ฯ")


class Sentences(NamedTuple):
    """Sentence s is text[starts[s]:ends[s]]. `documents` groups them."""

    text: Bytes
    starts: Ints
    ends: Ints
    documents: Offsets


def split(texts: Texts, languages: Ints, lexicon: Lexicon) -> Sentences:
    sentences = _with_room(texts.text, len(languages))
    _split(texts, languages, lexicon, sentences)
    return to_size(sentences)


def to_size(runs: Sentences) -> Sentences:
    """The runs of text, with the overlong ones in pieces and the invisible ones left out."""
    sentences = _with_room(runs.text, len(runs.documents) - 1)
    count = _to_size(runs, sentences)
    text, starts, ends, documents = sentences
    return Sentences(text, starts[:count].copy(), ends[:count].copy(), documents)


def _with_room(text: Bytes, documents: int) -> Sentences:
    # Pages that are never written cost no memory.
    room = len(text) // 2 + 1
    starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    return Sentences(text, starts, ends, np.zeros(documents + 1, np.int64))


@kernel
def _split(texts: Texts, languages: Ints, lexicon: Lexicon, sentences: Sentences) -> None:
    text, count = texts.text, 0
    for document in range(len(languages)):
        start = at = texts.starts[document]
        while start < texts.ends[document]:
            while not _CANDIDATES[text[np.uint64(at)], text[np.uint64(at + 1)]]:
                at += 1
            kind, end = step(text, at)
            if text[at] < SPACE:
                end, ends_here = at, True
            elif kind & TERMINAL:
                end, ends_here = sentence_end(text, start, at, lexicon, languages[document])
            else:
                ends_here = kind & THAI != 0 and _ends_in_thai(text, start, at, end)
            at = end
            if ends_here:
                sentences.starts[count], sentences.ends[count] = start, end
                count += 1
                start = at = end + (text[end] <= SPACE)
        sentences.documents[document + 1] = count


@helper
def _ends_in_thai(text: Bytes, start: int, last: int, end: int) -> bool:
    """Thai ends a sentence with a space, but also puts one around names and numbers."""
    if text[end] != SPACE or not kind_at(text, end + 1) & THAI:
        return False
    if decode(text, last)[0] in (_THAI_REPEAT, _THAI_ETCETERA):
        return False
    goes_on = count_characters(text, end + 1, skip(text, end + 1, THAI)) >= _SHORTEST_THAI_OPENING
    return goes_on and count_characters(text, start, end) >= _SHORTEST_THAI_SENTENCE


@kernel
def _to_size(runs: Sentences, sentences: Sentences) -> int:
    text, count = runs.text, 0
    for document in range(len(runs.documents) - 1):
        for run in range(runs.documents[document], runs.documents[document + 1]):
            start, end = runs.starts[run], runs.ends[run]
            overlong = _is_overlong(text, start, end)
            while start < end and count - sentences.documents[document] < MOST_SENTENCES:
                piece_end = _piece_end(text, start, end) if overlong else end
                if _is_visible(text, start, piece_end):
                    sentences.starts[count], sentences.ends[count] = start, piece_end
                    count += 1
                start = piece_end + (text[piece_end] == SPACE)
        sentences.documents[document + 1] = count
    return count


@helper
def _is_visible(text: Bytes, start: int, end: int) -> bool:
    while start < end:
        kind, start = step(text, start)
        if not kind & INVISIBLE:
            return True
    return False


@helper
def _is_overlong(text: Bytes, start: int, end: int) -> bool:
    if end - start <= _WIDEST_RUN[0]:
        return False
    signs = int(kind_before(text, skip_back(text, end, CLOSER)) & TERMINAL != 0)
    if end - start > _WIDEST_RUN[signs]:
        signs += holds(text, start, end, PAUSE)
    return end - start > _WIDEST_RUN[signs] and width(text, start, end) > _WIDEST_RUN[signs]


@helper
def _piece_end(text: Bytes, start: int, end: int) -> int:
    """The end of a piece: at a late comma, or else at the first word's end past its size."""
    at, columns, pause = start, 0, 0
    while at < end:
        if at > start and between_words(text, at):
            before = kind_before(text, at)
            in_number = before & kind_at(text, at + (text[at] == SPACE)) & DIGIT
            if before & PAUSE and 2 * columns >= _PIECE:
                pause = at
            if columns >= _PIECE and (not in_number or columns >= 2 * _PIECE):
                break
        after = step(text, at)[1]
        columns += width(text, at, after)
        at = after
    if width(text, at, min(end, at + _PIECE)) < _PIECE // 4:  # too little for a piece of its own
        return end
    return pause if pause else at
