"""The dot product of every pair of a document's sentences."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Floats, Ids, Offsets, owners
from transforms.compiled import helper
from transforms.matrix import Matrix


class Pairs(NamedTuple):
    """A matrix, and room to multiply the rows of one document at a time."""

    matrix: Matrix
    table: Floats  # [sentence, sentence], counted from the document's first
    owners: Ids  # [entry] its sentence
    earlier: Ids  # [entry] the one before with the same term, plus one
    latest: Ids  # [term] its last entry so far, plus one


def pairs_of(matrix: Matrix, documents: Offsets) -> Pairs:
    most = np.diff(documents).max(initial=0)
    sentences = owners(matrix.rows).astype(np.uint32)
    chains = np.empty_like(matrix.terms), np.zeros_like(matrix.spread)
    return Pairs(matrix, np.empty((most, most)), sentences, *chains)


@helper
def multiply_pairs(pairs: Pairs, first: int, count: int) -> None:
    """Fill the top left corner of the table for `count` sentences. Call it once a document."""
    (terms, values, rows, _), table, sentences, earlier, latest = pairs
    for sentence in range(count):
        row = table[sentence]
        for other in range(sentence + 1):
            row[other] = 0
        for entry in range(rows[first + sentence], rows[first + sentence + 1]):
            earlier[entry] = latest[terms[entry]]
            latest[terms[entry]] = link = entry + 1
            while link:
                row[sentences[link - 1] - first] += values[entry] * values[link - 1]
                link = earlier[link - 1]
        for other in range(sentence):
            table[other, sentence] = row[other]
