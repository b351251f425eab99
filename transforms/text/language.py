"""Each document's language: the one given, or else the one that its script and stop words show."""

import re

import numpy as np

from transforms.arrays import Bytes, Ints, Strings
from transforms.compiled import helper, kernel
from transforms.text.characters import (
    EDGE,
    HAN,
    HANGUL,
    KANA,
    LETTER,
    MARK,
    SPACE,
    THAI,
    UNSPACED,
    decode,
    kind_of,
    lowercase,
    previous,
)
from transforms.text.cleaning import Texts
from transforms.text.hashing import EMPTY_HASH, extend, find
from transforms.text.lexicon import (
    CHINESE,
    COMMON,
    ENGLISH,
    JAPANESE,
    KOREAN,
    LANGUAGES,
    NEUTRAL,
    STOP,
    THAI_LANGUAGE,
    Lexicon,
)

DETECT = -1
_CODE = re.compile(r"([a-z]{2}|und)(?:[-_].*)?")
_ALIASES = {"nb": "no", "nn": "no", "iw": "he", "in": "id"}

# The sample is spread out, since a document may open with a notice in another language.
_WINDOWS, _WINDOW_BYTES = 4, 120
# It ends at half its size if a language already has this many votes more than any other.
_CLEAR_LEAD = 12
# What is counted in the sample, besides each language's votes.
_WORDS, _LATIN_WORDS, _HAN, _KANA, _HANGUL, _THAI = range(6)
_LAST_LATIN_LETTER = 0x24F
_FEW_WORDS = 25


def language_index(code: str) -> int:
    """The language of a code such as `de` or `pt-BR`. DETECT for what is not a code."""
    match = _CODE.fullmatch(code.strip().lower())
    if not match:
        return DETECT
    code = _ALIASES.get(match[1], match[1])
    return LANGUAGES.index(code) if code in LANGUAGES else NEUTRAL


def find_languages(texts: Texts, lexicon: Lexicon, codes: Strings | None, default: int) -> Ints:
    """Each document's language. `default`, which may be DETECT, serves where `codes` has none."""
    languages = np.empty_like(texts.starts)
    languages.fill(default)  # np.full's overhead shows on a single text
    if codes is not None and codes.null_count < len(codes):
        distinct = codes.fill_null("").dictionary_encode()
        indexes = np.array([language_index(code) for code in distinct.dictionary.to_pylist()])
        given = indexes[distinct.indices.to_numpy()]
        languages = np.where(given == DETECT, default, given)
    _detect(texts, lexicon, languages, np.empty(64, np.int32), np.empty(6, np.int64))
    return languages


@kernel
def _detect(texts: Texts, lexicon: Lexicon, languages: Ints, votes: Ints, counts: Ints) -> None:
    for document in range(len(languages)):
        if languages[document] != DETECT:
            continue
        votes[:] = 0
        counts[:] = 0
        start, end = texts.starts[document], texts.ends[document]
        stride = max(_WINDOW_BYTES, (end - start) // _WINDOWS + 1)
        for window in range(start, end, stride):
            _sample(texts.text, window, min(window + _WINDOW_BYTES, end), lexicon, votes, counts)
            if window == start + stride and _lead(votes) >= _CLEAR_LEAD:
                break
        languages[document] = _verdict(votes, counts)


@helper
def _sample(text: Bytes, at: int, end: int, lexicon: Lexicon, votes: Ints, counts: Ints) -> None:
    """Count a window's scripts, and let each whole word in it vote for its languages."""
    at = previous(text, at + 1)
    whole, hashed, letters, last = text[at - 1] <= SPACE, EMPTY_HASH, 0, 0
    while at <= end:
        code, at = decode(text, at)
        kind = kind_of(code)
        if kind & (UNSPACED | HANGUL):
            script = _HAN if kind & HAN else _KANA if kind & KANA else _HANGUL
            counts[_THAI if kind & THAI else script] += kind & (HAN | KANA | HANGUL | THAI) != 0
        elif kind & (LETTER | MARK):
            hashed, letters, last = extend(hashed, lowercase(code)), letters + 1, code
        else:
            if letters and whole:
                counts[_WORDS] += 1
                counts[_LATIN_WORDS] += last <= _LAST_LATIN_LETTER
                row = find(lexicon.table, hashed)
                # Several lists hold the whole alphabet.
                weights = COMMON if letters == 1 else COMMON | STOP
                if row >= 0:
                    roles = lexicon.roles[row]
                    for language in range(len(votes)):
                        votes[language] += roles[language] & weights
            whole, hashed, letters = True, EMPTY_HASH, 0
        if text[at - 1] == EDGE:
            break


@helper
def _lead(votes: Ints) -> int:
    most = second = 0
    for count in votes:
        most, second = max(most, count), max(second, min(most, count))
    return most - second


@helper
def _verdict(votes: Ints, counts: Ints) -> int:
    words, han, kana = counts[_WORDS], counts[_HAN], counts[_KANA]
    if counts[_HANGUL] > max(words, han + kana):
        return KOREAN
    if counts[_THAI] > 2 * words:
        return THAI_LANGUAGE
    if han + kana > words:
        return JAPANESE if 20 * kana > han else CHINESE
    # English wins a near tie, since the other lists are longer and a short text shows little.
    latin = 2 * counts[_LATIN_WORDS] > words
    votes[ENGLISH] += 3 * latin
    best = NEUTRAL
    for language in range(len(votes)):
        if votes[language] > votes[best]:
            best = language
    if 5 * votes[best] >= words or (best == ENGLISH and words < _FEW_WORDS):
        return best
    return NEUTRAL
