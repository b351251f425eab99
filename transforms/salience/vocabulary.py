"""What a corpus showed about each stem, or each pair of stems, in each language."""

import dataclasses
from functools import cache, cached_property

import numpy as np

from transforms.arrays import Hashes, Ids, Ints, Singles, sizes_of, span
from transforms.compiled import kernel
from transforms.text.hashing import find, hash_words, table_of
from transforms.text.lexicon import LANGUAGES
from transforms.text.terms import Terms

# The columns of a vocabulary:
# IDF   log(documents / documents with the term), up to UNKNOWN_IDF
# RATE  the square root of the share of those documents whose summary has the term too
# LIFT  the log of that share over what the term's counts alone would give
# CUE   how much it adds to the overlap of a sentence that holds it
IDF, RATE, LIFT, CUE = range(4)
UNKNOWN_IDF = 8.0
_UNKNOWN = np.array([[UNKNOWN_IDF, 0, 0, 0]], np.float32)


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    keys: Hashes
    known: Singles  # [key, column]

    @cached_property
    def values(self) -> Singles:
        """The known rows, then one for every other term."""
        return np.concatenate([self.known, _UNKNOWN], dtype=np.float32)

    @cached_property
    def _table(self) -> Hashes:
        return table_of(self.keys)

    def rows(self, terms: Terms, languages: Ints) -> Ids:
        """Each term's row in `values`."""
        rows = np.empty(len(terms.hashes), np.uint32)
        _look_up(terms, languages, _salts(), self._table, len(self.keys), rows)
        return rows


def keys_of(terms: Terms, languages: Ints) -> Hashes:
    return terms.hashes ^ np.repeat(_salts()[languages], sizes_of(terms.documents))


@cache
def _salts() -> Hashes:
    """The same letters are another term in another language."""
    return hash_words([f"{code}:" for code in LANGUAGES])


@kernel
def _look_up(
    terms: Terms, languages: Ints, salts: Hashes, table: Hashes, unknown: int, rows: Ids
) -> None:
    for document in range(len(languages)):
        salt = salts[languages[document]]
        for term in span(terms.documents, document):
            rows[term] = min(np.uint64(find(table, terms.hashes[term] ^ salt)), np.uint64(unknown))
