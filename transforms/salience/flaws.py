"""What makes a sentence read badly in a snippet, whatever its overlap with a summary."""

import functools
import tomllib
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from transforms.arrays import Bytes, Hashes, as_strings, span
from transforms.compiled import helper
from transforms.salience.evidence import NUMBER, TITLED, Evidence
from transforms.text.characters import (
    CLOSER,
    DASH,
    DIGIT,
    LETTER,
    LOWER,
    MARK,
    SPACE,
    TERMINAL,
    UNSPACED,
    UPPER,
    decode,
    kind_at,
    kind_before,
    previous,
    skip,
    skip_back,
    step,
)
from transforms.text.cleaning import fold
from transforms.text.hashing import EMPTY_HASH, combine, find, table_of
from transforms.text.lexicon import LEANING, Lexicon, roles_at
from transforms.text.sentences import Sentences
from transforms.text.terms import Terms, vectorize

# NOISE     a notice, caption, byline, greeting, scraper's residue, or the title again
# REPEAT    it says nothing that was not said before
# FRAGMENT  too short, or without a sentence's start or end
# LEANS     its first word needs the sentence before
# TORN      it opens or closes a quotation but not both, asks a question, or ends in " ."
NOISE, REPEAT, FRAGMENT, LEANS, TORN = (1 << n for n in range(5))

_ANYWHERE, _OPENING, _LABEL, _LEANING = 1, 2, 4, 8
_LISTS = {"anywhere": _ANYWHERE, "opening": _OPENING, "label": _LABEL, "leaning": _LEANING}
_FEWEST_WORDS = 5
_COLON, _BAR, _DOT, _QUESTION, _FOOTNOTE_END, _ELLIPSIS = map(ord, ":|.?]…")

# What a byte counts for, given the next. Two points of residue make a sentence noise.
_A_QUOTE = 1 << 8
_SIGNS = np.zeros((256, 256), np.uint16)
for _signs, _points in (("| { }", 1), ("© [+", 2), ('" “ ” „ « »', _A_QUOTE)):
    for _sign in _signs.split():
        _SIGNS[tuple(_sign.encode()[-2:])] = _points


class Phrases(NamedTuple):
    table: Hashes  # of the phrases and of all their beginnings
    places: Bytes  # [row] where the phrase counts; 0 for a mere beginning


@functools.cache
def phrases() -> Phrases:
    lists = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))
    places: dict[int, int] = {}
    for name, place in _LISTS.items():
        texts = fold(as_strings(lists[name].split(",")), keep_lines=False)
        stems = vectorize(Sentences(*texts, np.array([0, len(texts.starts)])), stemmed=True)
        for tokens in np.split(stems.hashes[stems.tokens], stems.sentences[1:-1]):
            hashed = EMPTY_HASH
            for token in tokens:
                with np.errstate(over="ignore"):
                    hashed = combine(hashed, token)
                places.setdefault(int(hashed), 0)
            places[int(hashed)] |= place
    table = table_of(np.array(list(places), np.uint64), room=2000)
    return Phrases(table, np.array(list(places.values()), np.uint8))


@helper
def flaws_of(
    sentences: Sentences,
    stems: Terms,
    evidence: Evidence,
    document: int,
    s: int,
    lexicon: Lexicon,
    language: int,
    phrases: Phrases,
) -> int:
    """The flaws that sentence `s` has by itself, which are all but REPEAT."""
    text, start, end = sentences.text, sentences.starts[s], sentences.ends[s]
    first, last = stems.sentences[s], stems.sentences[s + 1]
    size = last - first
    if size == 0:
        return NOISE
    is_title = evidence.sums[s, TITLED] >= 0.8 * max(size, evidence.title_sizes[document])
    by_phrase = _phrase_flaws(text, stems, first, last, phrases)
    mostly_figures = 2 * evidence.sums[s, NUMBER] > size
    leans = _leans(text, stems.starts[first], lexicon, language) | (by_phrase == LEANS)
    residue, quotes = _count_signs(text, start, end)
    odd_end = (text[end - 1] == _QUESTION) | ((text[end - 1] == _DOT) & (text[end - 2] == SPACE))
    return (
        NOISE * (is_title | (by_phrase == NOISE) | (residue >= 2))
        + FRAGMENT * ((size < _FEWEST_WORDS) | mostly_figures | _is_unfinished(text, start, end))
        + LEANS * (leans & (s > sentences.documents[document]))
        + TORN * ((quotes % 2 == 1) | odd_end)
    )


@helper
def is_repeat(pairs: Terms, sentence: int) -> bool:
    for token in span(pairs.sentences, sentence):
        if pairs.firsts[pairs.tokens[token]] >= pairs.sentences[sentence]:
            return False
    return True


@helper
def _leans(text: Bytes, start: int, lexicon: Lexicon, language: int) -> bool:
    """Whether the first word leans. Without spaces, that is the first two letters."""
    kind, second = step(text, start)
    end = step(text, second)[1] if kind & UNSPACED else skip(text, start, LETTER | MARK)
    return roles_at(lexicon, language, text, start, end) & LEANING != 0


@helper
def _phrase_flaws(text: Bytes, stems: Terms, first: int, last: int, phrases: Phrases) -> int:
    """NOISE or LEANS, if the tokens from `first` to `last` hold such a phrase, and otherwise 0."""
    flaw, hashes, tokens = 0, stems.hashes, stems.tokens
    for start in range(first, max(last - 1, first + 1)):
        at = np.uint64(start)
        # Past the start, a phrase has two words or more, and few pairs begin one.
        if start > first:
            pair = combine(hashes[tokens[at]], hashes[tokens[at + np.uint64(1)]])
            if find(phrases.table, pair) < 0:
                continue
        hashed = EMPTY_HASH
        for token in range(at, np.uint64(last)):
            hashed = combine(hashed, hashes[tokens[token]])
            row = find(phrases.table, hashed)
            if row < 0:
                break
            place = phrases.places[row]
            if place & _ANYWHERE or (start == first and place & _OPENING):
                return NOISE
            if start == first and place & _LABEL and _is_label(text, stems, first, last):
                return NOISE
            if start == first and place & _LEANING:
                flaw = LEANS
    return flaw


@helper
def _is_label(text: Bytes, stems: Terms, first: int, last: int) -> bool:
    """Whether the first word is set apart, as in "Figure 2:", or only names follow it."""
    after = skip(text, stems.starts[first], LETTER | MARK)
    after = skip(text, after + (text[after] == SPACE), DIGIT)
    if (
        text[after] == _COLON
        or text[after] == _BAR
        or (kind_at(text, after) & DASH and text[after + 1] == SPACE)
    ):
        return True
    lower = 0
    for token in range(first + 1, last):
        lower += kind_at(text, stems.starts[token]) & LOWER != 0
    return 4 * lower < last - first


@helper
def _count_signs(text: Bytes, start: int, end: int) -> tuple[int, int]:
    """How much residue a sentence holds, and how many quotation marks."""
    signs = 0
    for at in range(np.uint64(start), np.uint64(end)):
        signs += _SIGNS[text[at], text[at + np.uint64(1)]]
    return signs % _A_QUOTE, signs // _A_QUOTE


@helper
def _is_unfinished(text: Bytes, start: int, end: int) -> bool:
    kind, second = step(text, start)
    if kind & LOWER and not kind_at(text, second) & UPPER:
        return True
    last = skip_back(text, end, CLOSER)
    last = skip_back(text, last - (text[last - 1] == SPACE), CLOSER)
    trails_off = decode(text, previous(text, last))[0] == _ELLIPSIS or (
        text[last - 1] == _DOT and text[last - 2] == _DOT
    )
    return trails_off or not (kind_before(text, last) & TERMINAL or text[end - 1] == _FOOTNOTE_END)
