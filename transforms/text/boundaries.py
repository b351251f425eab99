"""The rules that say whether a sentence ends at a mark of punctuation."""

from transforms.arrays import Bytes
from transforms.compiled import helper
from transforms.text.characters import (
    BINDS_BACK,
    CLOSER,
    DASH,
    DIGIT,
    HAN,
    HANGUL,
    KANA,
    LETTER,
    LOWER,
    MARK,
    OPENER,
    PAUSE,
    QUOTE,
    SPACE,
    TERMINAL,
    UPPER,
    WIDE,
    WORD,
    count_characters,
    decode,
    kind_at,
    kind_before,
    skip,
    skip_back,
    step,
)
from transforms.text.lexicon import (
    ABBREVIATION,
    CLOSING,
    COMMON,
    ENGLISH,
    FIRST_WITH_ORDINALS,
    LAST_WITH_ORDINALS,
    NUMBERED,
    STARTER,
    TITLE,
    Lexicon,
    roles_at,
)

_DOT, _STRAIGHT_QUOTE, _OPEN_BRACKET, _CLOSE_BRACKET, _PARENTHESIS = map(ord, '."[](')
_PERCENT, _W, _WIDE_DOT, _QUOTATIVE_TO = map(ord, "%w．と")
_DOMAIN_ENDINGS = tuple(int.from_bytes(ending) for ending in (b"com", b"net", b"org"))
_ELLIPSIS, _CLOSING_GUILLEMET = map(ord, "…»")
_OPENING_QUOTES = tuple(map(ord, "“‘«"))
# In Japanese, these tie a quotation to the verb after it.
_QUOTATIVES = tuple(map(ord, "とっのをがはに"))
_ADDRESS_SIGNS = tuple(map(ord, "./@\\=_:#"))
# How far the rules look, in bytes, which keeps them linear on any text.
_REACH = 400


@helper
def sentence_end(
    text: Bytes, start: int, mark: int, lexicon: Lexicon, language: int
) -> tuple[int, bool]:
    """The end of the punctuation at `mark`, and whether the sentence from `start` ends there."""
    marks_end = skip(text, mark, TERMINAL)
    end = _past_closers(text, start, marks_end)
    if text[end] < SPACE:
        return end, True
    spaced = text[end] == SPACE
    if kind_at(text, end + spaced) & (TERMINAL | PAUSE | BINDS_BACK) or mark == start:
        return end, False
    code = decode(text, mark)[0]
    if code > 127 and code != _ELLIPSIS:
        return end, _ends_in_own_script(text, mark, marks_end, end)

    word = skip(text, end + spaced, OPENER | DASH)
    if text[word] == SPACE:
        word = skip(text, word + 1, OPENER)
    if not spaced:
        return end, _ends_unspaced(text, mark, end, word, lexicon, language)
    following = kind_at(text, word)
    if code == _DOT and marks_end == mark + 1:
        return end, _ends_at_full_stop(text, start, mark, end, word, lexicon, language)
    if code in (_DOT, _ELLIPSIS):
        is_note = text[end + 1] == _OPEN_BRACKET  # as in "cut sho… [+1234 chars]"
        return end, is_note or (following & LETTER != 0 and not following & LOWER)
    if following & LOWER:
        return end, end == marks_end and word == end + 1 and _is_informal(text, start, mark)
    return end, end == marks_end or not following & (HANGUL | KANA) or text[
        end - 1
    ] == _STRAIGHT_QUOTE


@helper
def _past_closers(text: Bytes, start: int, at: int) -> int:
    """Past the quotation marks, brackets and footnote marks that belong to the sentence."""
    while True:
        code, after = decode(text, at)
        kind = kind_at(text, at)
        if kind & CLOSER:
            if kind & QUOTE and kind_at(text, after) & (WORD | OPENER) and _opens(text, start, at):
                return at
            at = after
        elif code == SPACE and decode(text, after)[0] == _CLOSING_GUILLEMET:
            if kind_at(text, after + 2) & WORD:  # German opens with it
                return at
            at = after
        elif code == _OPEN_BRACKET and text[skip(text, after, DIGIT)] == _CLOSE_BRACKET:
            at = skip(text, after, DIGIT) + 1
        else:
            return at


@helper
def _opens(text: Bytes, start: int, quote: int) -> bool:
    """Whether a quotation mark with no space on either side opens a quotation."""
    code = decode(text, quote)[0]
    if code != _STRAIGHT_QUOTE:
        return code in _OPENING_QUOTES
    open_ = False
    for at in range(max(start, quote - _REACH), quote):
        open_ ^= text[at] == _STRAIGHT_QUOTE
    return not open_


@helper
def _ends_in_own_script(text: Bytes, mark: int, marks_end: int, end: int) -> bool:
    """At a mark such as 。, । or ؟, which is never part of a word."""
    if kind_before(text, mark) & kind_at(text, end) & DIGIT and decode(text, mark)[0] == _WIDE_DOT:
        return False  # a full-width decimal point
    return end == marks_end or decode(text, end)[0] not in _QUOTATIVES


@helper
def _ends_unspaced(
    text: Bytes, mark: int, end: int, word: int, lexicon: Lexicon, language: int
) -> bool:
    """Where a scraper has lost the space, as in "It was late.The ferry left"."""
    before, following = kind_before(text, mark), kind_at(text, word)
    first = skip_back(text, mark, WORD | MARK)
    if before & (HAN | KANA | HANGUL) and following & (HAN | KANA | HANGUL | WIDE):
        plain = text[mark] != _DOT or text[mark + 1] != _DOT
        return plain and not _in_address(text, first, end) and decode(text, end)[0] != _QUOTATIVE_TO
    word_end = skip(text, word, WORD | MARK)
    if not following & UPPER or not before & (WORD | MARK | CLOSER) | (text[mark - 1] == _PERCENT):
        return False
    if (
        _in_address(text, first, word_end) or text[word_end] == _PARENTHESIS
    ):  # or a call in program code
        return False
    before_roles = roles_at(lexicon, language, text, first, mark)
    letters = count_characters(text, first, mark)
    if before_roles & (TITLE | ABBREVIATION) or (letters == 1 and before & LETTER):
        return False
    capitalised = skip(text, step(text, word)[1], LOWER | MARK) == word_end
    if capitalised and _is_starter(text, word, lexicon, language):
        return True
    if not capitalised or word_end - word < 3 or _is_domain_ending(text, word, word_end):
        return False
    return not kind_at(text, first) & UPPER or (before & LOWER != 0 and word_end - word > 4)


@helper
def _is_domain_ending(text: Bytes, start: int, end: int) -> bool:
    letters = (text[start] | 32) << 16 | text[start + 1] << 8 | text[start + 2]
    return end - start == 3 and letters in _DOMAIN_ENDINGS


@helper
def _in_address(text: Bytes, start: int, end: int) -> bool:
    """Whether the characters around a span make it part of a URL, a path or an e-mail address."""
    if text[end] in _ADDRESS_SIGNS and kind_at(text, end + 1) & WORD:
        return True
    at = start - 1
    while at > start - _REACH and SPACE < text[at] < 128:
        if text[at] in _ADDRESS_SIGNS and not kind_at(text, at + 1) & DIGIT:
            return True
        at -= 1
    return text[start] == text[start + 1] == text[start + 2] == _W


@helper
def _ends_at_full_stop(
    text: Bytes, start: int, mark: int, end: int, word: int, lexicon: Lexicon, language: int
) -> bool:
    """At one full stop and a space. `word` is where the next word starts."""
    following = kind_at(text, word)
    last = skip_back(text, mark, WORD | MARK)
    first = last
    while text[first - 1] == _DOT and kind_before(text, first - 1) & WORD and first > start:
        first = skip_back(text, first - 1, WORD | MARK)
    roles = roles_at(lexicon, language, text, first, mark)
    letters = count_characters(text, last, mark)

    if last < mark and skip(text, last, DIGIT) == mark:
        if first == start and letters <= 2:
            return False  # an item's number
        ordinal = FIRST_WITH_ORDINALS <= language <= LAST_WITH_ORDINALS and letters <= 3
        shortened = ordinal and text[first - 1] <= SPACE
    else:
        cased = kind_at(text, last) & (UPPER | LOWER) != 0
        # A lone letter is an initial, but not the end of "John's" or of "km/h".
        apart = text[last - 1] <= SPACE or kind_before(text, last) & (OPENER | DASH) != 0
        apart = apart and not (kind_before(text, last) & QUOTE and text[last - 2] > SPACE)
        dotted = first < last and letters <= 2 and mark - first <= 12
        shortened = (cased and (dotted or (letters == 1 and apart))) or roles & ABBREVIATION != 0

    if end > mark + 1:  # a closing quotation mark or bracket follows
        return not following & LOWER and not (shortened and following & DIGIT)
    if roles & TITLE or (roles & NUMBERED and following & DIGIT):
        return False
    if roles & CLOSING:
        return following & UPPER != 0 and (letters > 1 or kind_before(text, first - 1) & DIGIT != 0)
    if shortened:
        return following & UPPER != 0 and _is_starter(text, word, lexicon, language)
    if following & LOWER and not kind_at(text, step(text, word)[1]) & UPPER:
        # The word may be an abbreviation that no list has.
        known = language == ENGLISH or _is_informal(text, start, mark) or letters > 6
        return known and word == end + 1 and (letters > 3 or roles & COMMON != 0 or letters == 0)
    return True


@helper
def _is_starter(text: Bytes, word: int, lexicon: Lexicon, language: int) -> bool:
    end = skip(text, word, WORD | MARK)
    is_initial = text[end] == _DOT and end - word <= 2
    return not is_initial and roles_at(lexicon, language, text, word, end) & STARTER != 0


@helper
def _is_informal(text: Bytes, start: int, mark: int) -> bool:
    """Whether a lower-case word may start a sentence here: not so after a name like "Yahoo!"."""
    last = skip_back(text, mark, WORD | MARK)
    return kind_at(text, start) & LOWER != 0 or (
        text[mark] != _DOT and not kind_at(text, last) & UPPER
    )
