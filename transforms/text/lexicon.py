"""What is known about words, for each language."""

import functools
import runpy
import tomllib
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import stopwordsiso

from transforms.arrays import Bytes, Hashes
from transforms.compiled import helper
from transforms.text.hashing import find, hash_span, hash_words, table_of

# Compiled code names a language by its index here. The first stands for any other language.
_CODES = """
und en zh ja ko th de da no fi cs sk sl hr hu pl tr et lv af ar bg bn br ca el eo es eu fa fr ga gl
gu ha he hi hy id it ku la lt mr ms nl pt ro ru so st sv sw tl uk ur vi yo zu
"""
LANGUAGES = tuple(_CODES.split())
NEUTRAL, ENGLISH, CHINESE, JAPANESE, KOREAN, THAI_LANGUAGE = range(6)
# The languages from German to Latvian above write "3." for "third".
FIRST_WITH_ORDINALS, LAST_WITH_ORDINALS = LANGUAGES.index("de"), LANGUAGES.index("lv")

# A word's roles. words.toml explains them.
STOP, COMMON, TITLE, ABBREVIATION, CLOSING, NUMBERED, STARTER, LEANING = (1 << n for n in range(8))
_LISTS = {
    "common": COMMON,
    "titles": TITLE,
    "abbreviations": ABBREVIATION,
    "closing": CLOSING,
    "numbered": NUMBERED,
    "starters": STARTER,
    "leaning": LEANING,
}

# Pairs of a language's code and a word.
Abbreviations = tuple[tuple[str, str], ...]


class Lexicon(NamedTuple):
    # [language] a table that gives a word's roles, less one. It is small enough to stay cached.
    languages: Hashes
    # For detecting the language: a table of all words, and their roles[row, language].
    table: Hashes
    roles: Bytes


@functools.lru_cache(maxsize=4)
def load_lexicon(learned: Abbreviations = ()) -> Lexicon:
    """The built-in word lists, with any abbreviations that a model has learned."""
    words_toml = files("transforms.text").joinpath("words.toml").read_text(encoding="utf-8")
    own = tomllib.loads(words_toml)
    lists: list[tuple[int | slice, int, list[str]]] = [
        (slice(None) if code == "all" else LANGUAGES.index(code), _LISTS[name], words.split())
        for code, section in own.items()
        for name, words in section.items()
    ]
    for language, code in enumerate(LANGUAGES):
        stop_words = _english_stop_words() if code == "en" else stopwordsiso.stopwords(code)
        role = STOP if "starters" in own.get(code, ()) else STOP | STARTER
        lists.append((language, role, list(stop_words)))
        lists.append((language, ABBREVIATION, [word for of, word in learned if of == code]))

    hashes = hash_words([word for _, _, words in lists for word in words])
    distinct, rows = np.unique(hashes, return_inverse=True)
    roles = np.zeros((len(distinct), 64), np.uint8)
    for languages, role, words in lists:
        roles[rows[: len(words)], languages] |= role
        rows = rows[len(words) :]
    columns = np.ascontiguousarray(roles.T[: len(LANGUAGES)])
    listed = list(map(np.flatnonzero, columns))
    tables = [
        table_of(distinct[words], column[words].astype(np.int64) - 1, room=max(map(len, listed)))
        for column, words in zip(columns, listed, strict=True)
    ]
    return Lexicon(np.stack(tables), table_of(distinct), roles)


def _english_stop_words() -> frozenset[str]:
    """scikit-learn's list, read from its file because importing the package takes a second."""
    spec = find_spec("sklearn")
    assert spec and spec.origin
    path = Path(spec.origin).parent / "feature_extraction" / "_stop_words.py"
    return runpy.run_path(str(path))["ENGLISH_STOP_WORDS"]


@helper
def roles_of(lexicon: Lexicon, language: int, hashed: np.uint64) -> int:
    return find(lexicon.languages[language], hashed) + 1


@helper
def roles_at(lexicon: Lexicon, language: int, text: Bytes, start: int, end: int) -> int:
    return roles_of(lexicon, language, hash_span(text, start, end))
