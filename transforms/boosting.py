"""Finding the words and phrases of --boost."""

from collections.abc import Sequence

import numpy as np
import regex

from transforms.arrays import Bytes, Ints, Offsets, offsets_of
from transforms.batch import Batch
from transforms.compiled import helper, kernel
from transforms.errors import UsageError
from transforms.text.characters import (
    HANGUL,
    MARK,
    UNSPACED,
    WORD,
    decode,
    kind_at,
    kind_of,
    lowercase,
)

_FROM_FIRST_LETTER = regex.compile(r"[\p{L}\p{N}_].*")


def boost_phrases(given: Sequence[str]) -> tuple[str, ...]:
    """The phrases as they are looked for: from the start of a token, so $AAPL finds AAPL."""
    phrases = set()
    for phrase in given:
        if not (found := _FROM_FIRST_LETTER.search(" ".join(phrase.split()))):
            raise UsageError(f"--boost takes words, and {phrase!r} has no letter or digit.")
        phrases.add(found[0])
    return tuple(sorted(phrases))


def find_phrases(batch: Batch, phrases: Sequence[str]) -> Ints:
    """For each token, the index of the phrase that it is part of, or -1. Case is ignored."""
    codes = np.array([ord(character) for phrase in phrases for character in phrase], np.int64)
    offsets = offsets_of(np.array([len(phrase) for phrase in phrases], np.int64))
    found = np.full(len(batch.terms.starts), -1)
    _find(batch.sentences.text, batch.terms.starts, codes, offsets, found)
    return found


@kernel
def _find(text: Bytes, starts: Ints, codes: Ints, phrases: Offsets, found: Ints) -> None:
    for at in range(len(codes)):
        codes[at] = lowercase(codes[at])
    for token in range(len(starts)):
        initial = lowercase(decode(text, starts[token])[0])
        for phrase in range(len(phrases) - 1):
            if codes[phrases[phrase]] == initial:
                end = _match(text, starts[token], codes[phrases[phrase] : phrases[phrase + 1]])
                part = token
                while part < len(starts) and starts[part] < end:
                    found[part] = phrase
                    part += 1


@helper
def _match(text: Bytes, at: int, codes: Ints) -> int:
    """Where a phrase that starts at `at` ends, or 0 if it is not there as whole words."""
    for wanted in codes:
        code, at = decode(text, at)
        if lowercase(code) != wanted or not code:
            return 0
    last, following = kind_of(codes[-1]), kind_at(text, at)
    # Korean writes its particles onto the word, with no space.
    runs_on = following & (WORD | MARK) and not (last | following) & (UNSPACED | HANGUL)
    return 0 if runs_on else at
