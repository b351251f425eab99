"""What kind of character a code point is, and walking through UTF-8, for compiled code."""

import numpy as np
import regex

from transforms.arrays import Bytes
from transforms.compiled import helper

# Cleaned text holds these four separators, one at a time, and no other white space or control.
EDGE = 0  # before and after each document, so that looking around needs no bounds check
LINE = ord("\n")
PARAGRAPH = ord("\f")
SPACE = ord(" ")

# The tables end with the second plane. `kind_of` maps the rest onto stand-ins.
_TABLE_SIZE = 0x20000
_A_HAN_CHARACTER, _A_VARIATION_SELECTOR, _A_PRIVATE_CHARACTER = 0x4E00, 0xFE00, 0xE000
_EVERY_CHARACTER = (
    np.arange(_TABLE_SIZE, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
)
_KINDS = np.zeros(_TABLE_SIZE, np.uint32)


def _kind(characters: str) -> int:
    """Give a set of characters the next free bit in the table."""
    bit = 1 << int(_KINDS.max()).bit_length()
    for run in regex.finditer(f"[{characters}]+", _EVERY_CHARACTER, regex.VERSION1):
        _KINDS[run.start() : run.end()] |= bit
    return bit


LETTER = _kind(r"\p{L}")
DIGIT = _kind(r"\p{N}")
UPPER = _kind(r"\p{Lu}\p{Lt}")
LOWER = _kind(r"\p{Ll}")
WORD = _kind("_") | LETTER | DIGIT
MARK = _kind(r"\p{M}\u200c\u200d")
# Part of the same grapheme as the character before, or after.
BINDS_BACK = MARK | _kind(r"\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}")
BINDS_ON = _kind(r"\u200d\p{ccc=Virama}\p{GCB=Prepend}\p{GCB=L}เ-ไເ-ໄ")
FLAG_HALF = _kind(r"\p{GCB=Regional_Indicator}")
HAN = _kind(r"\p{Han}")
KANA = _kind(r"\p{Hiragana}\p{Katakana}ーｰ")
HANGUL = _kind(r"\p{Hangul}")
THAI = _kind(r"\p{Thai}&&[\p{L}\p{M}]")
UNSPACED = HAN | KANA | THAI | _kind(r"[\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{M}]")
# Punctuation of Chinese and Japanese, which needs no space after it.
WIDE = _kind(r"\p{P}&&[\u3000-\u303f\uff01-\uff65]")
TERMINAL = _kind(r"\p{Sentence_Terminal}…།\u037e")
PAUSE = _kind(",;:،؛、，；：")
# Most quotation marks open in one language and close in another.
QUOTE = _kind(r"\p{Pi}\p{Pf}\"'")
OPENER = QUOTE | _kind(r"\p{Ps}¿¡")
CLOSER = QUOTE | _kind(r"\p{Pe}")
DASH = _kind(r"\p{Pd}")
BULLET = DASH | _kind(r"*+#•‣◦⁃∙·・▪▫■□●○◆◇►▶➢➤✓✔")
BREAK = _kind(r"\n\v\f\r\x85\u2028\u2029")
BLANK = _kind(r"\s\p{Cc}")
# Hints for typesetting, which would only keep a search from matching the word that they are in.
HINT = _kind(r"\xad\u200b\u2060\ufeff")
INVISIBLE = BLANK | _kind(r"\p{Cf}\p{Default_Ignorable_Code_Point}")

_LOWERCASE = np.arange(0x10000, dtype=np.uint16)
_CAPITALS = np.flatnonzero(_KINDS[:0x10000] & UPPER)
_LOWERCASE[_CAPITALS] = [ord(chr(capital).lower()[0]) for capital in _CAPITALS.tolist()]
_LOWERCASE[ord("ς")] = ord("σ")


def encodings(kinds: int) -> list[bytes]:
    """The UTF-8 of each character of those kinds."""
    return [chr(code).encode() for code in np.flatnonzero(_KINDS & kinds).tolist()]


@helper
def decode(text: Bytes, at: int) -> tuple[int, int]:
    """The code point at `at`, and where the next one starts."""
    first = int(text[np.uint64(at)])
    if first < 0x80:
        return first, at + 1
    code = (first << 6) | (text[np.uint64(at + 1)] & 0x3F)
    if first < 0xE0:
        return code & 0x7FF, at + 2
    code = (code << 6) | (text[np.uint64(at + 2)] & 0x3F)
    if first < 0xF0:
        return code & 0xFFFF, at + 3
    return ((code << 6) | (text[np.uint64(at + 3)] & 0x3F)) & 0x1FFFFF, at + 4


@helper
def kind_of(code: int) -> int:
    if code >= _TABLE_SIZE:
        beyond = _A_VARIATION_SELECTOR if code >> 12 == 0xE0 else _A_PRIVATE_CHARACTER
        code = _A_HAN_CHARACTER if code < 0x40000 else beyond
    return int(_KINDS[np.uint32(code)])


@helper
def lowercase(code: int) -> int:
    return int(_LOWERCASE[np.uint32(code)]) if code < 0x10000 else code


@helper
def step(text: Bytes, at: int) -> tuple[int, int]:
    """The kind of the character at `at`, and where the next one starts."""
    code, after = decode(text, at)
    return kind_of(code), after


@helper
def kind_at(text: Bytes, at: int) -> int:
    return step(text, at)[0]


@helper
def previous(text: Bytes, at: int) -> int:
    """Where the character before `at` starts."""
    at -= 1
    while text[at] & 0xC0 == 0x80:
        at -= 1
    return at


@helper
def kind_before(text: Bytes, at: int) -> int:
    return kind_at(text, previous(text, at))


@helper
def skip(text: Bytes, at: int, kinds: int) -> int:
    """The end of the run of those kinds that starts at `at`."""
    while True:
        kind, after = step(text, at)
        if not kind & kinds:
            return at
        at = after


@helper
def skip_back(text: Bytes, at: int, kinds: int) -> int:
    """The start of the run of those kinds that ends at `at`."""
    while kind_before(text, at) & kinds:
        at = previous(text, at)
    return at


@helper
def holds(text: Bytes, start: int, end: int, kinds: int) -> bool:
    while start < end:
        kind, start = step(text, start)
        if kind & kinds:
            return True
    return False


@helper
def count_characters(text: Bytes, start: int, end: int) -> int:
    count = 0
    for at in range(np.uint64(start), np.uint64(end)):
        count += text[at] & 0xC0 != 0x80
    return count


@helper
def width(text: Bytes, start: int, end: int) -> int:
    """The length in columns: a Chinese or Japanese character takes two."""
    columns = 0
    while start < end:
        kind, start = step(text, start)
        columns += 2 if kind & (HAN | KANA | WIDE) else 1
    return columns
