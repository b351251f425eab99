"""Where text may be cut short: between words, or else between graphemes."""

from transforms.arrays import Bytes
from transforms.compiled import helper
from transforms.text.characters import (
    BINDS_BACK,
    BINDS_ON,
    CLOSER,
    FLAG_HALF,
    LETTER,
    PAUSE,
    SPACE,
    TERMINAL,
    UNSPACED,
    WIDE,
    kind_at,
    kind_before,
    previous,
    skip_back,
    step,
)


@helper
def between_words(text: Bytes, at: int) -> bool:
    """Whether a word ends at `at`. In a script without spaces, any grapheme may end one."""
    if text[at] == SPACE or text[at - 1] == SPACE:
        return text[at] == SPACE
    before, after = kind_before(text, at), kind_at(text, at)
    if before & BINDS_ON or after & (BINDS_BACK | CLOSER | PAUSE | TERMINAL):
        return False
    return before & (UNSPACED | WIDE) != 0


@helper
def _between_graphemes(text: Bytes, at: int) -> bool:
    before, after = kind_before(text, at), kind_at(text, at)
    if before & after & FLAG_HALF:
        return (at - skip_back(text, at, FLAG_HALF)) % 8 == 0
    return not before & BINDS_ON and not after & BINDS_BACK


@helper
def starts_word(text: Bytes, at: int, kind: int) -> bool:
    """Words are what spaces separate, and each letter of a script without spaces is one."""
    if kind & UNSPACED and kind & LETTER:
        return True
    return text[at - 1] <= SPACE and text[at] > SPACE


@helper
def count_words(text: Bytes, start: int, end: int) -> int:
    words, at = 1, step(text, start)[1]
    while at < end:
        kind, after = step(text, at)
        words += starts_word(text, at, kind)
        at = after
    return words


@helper
def cut_point(text: Bytes, start: int, end: int, chars: int, words: int) -> int:
    """The end of the longest opening within both limits. It is `start` if nothing fits."""
    limit = start
    while limit < end and chars > 0:
        kind, after = step(text, limit)
        words -= limit == start or starts_word(text, limit, kind)
        if words < 0:
            break
        limit, chars = after, chars - 1
    at = limit
    while at > start and not between_words(text, at):
        at = previous(text, at)
    if at > start:
        return at
    while limit > start and not _between_graphemes(text, limit):
        limit = previous(text, limit)
    return limit
