"""TextRank (Mihalcea and Tarau 2004): PageRank on a graph of similar sentences."""

import dataclasses
from typing import Any

import numpy as np

from transforms.arrays import Floats, Ids, Offsets
from transforms.batch import Batch
from transforms.compiled import kernel
from transforms.matrix import Matrix
from transforms.methods.tfidf import TfidfMethod
from transforms.options import non_negative, option

# The walk stops when a step moves less than this in all, or after this many steps.
TOLERANCE = 1e-6
MAX_STEPS = 200


def _damping(value: Any) -> float:
    if non_negative(value) >= 1:
        raise ValueError("a number below 1")
    return float(value)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextRank(TfidfMethod):
    """An edge weighs the cosine of two sentences' TF-IDF rows. None joins a sentence to itself."""

    damping: float = option(0.85, _damping, "The chance that the walk follows an edge.")

    def score(self, batch: Batch) -> Floats:
        matrix = self.matrix(batch, "l2")
        ranks = np.empty(len(matrix.rows) - 1)
        most = np.diff(batch.documents).max(initial=0)
        owners = np.empty(len(matrix.terms), np.uint32)
        scratch = np.empty(len(matrix.spread)), np.empty((4, most))
        _rank(matrix, batch.documents, self.damping, owners, *scratch, ranks)
        return ranks


@kernel
def _rank(
    matrix: Matrix,
    documents: Offsets,
    damping: float,
    owners: Ids,
    sums: Floats,
    scratch: Floats,
    ranks: Floats,
) -> None:
    """With X the rows, a step is X(Xᵀp) less the diagonal, so no n×n matrix is made."""
    terms, values, rows, spread = matrix
    own, degrees, shares, inflow = scratch[0], scratch[1], scratch[2], scratch[3]
    for document in range(len(documents) - 1):
        first, count = documents[document], documents[document + 1] - documents[document]
        # Only the terms that two sentences share make edges. They move to the matrix's front.
        size = 0
        for sentence in range(count):
            own[sentence], shares[sentence], ranks[first + sentence] = 0, 1, 1 / count
            for entry in range(rows[first + sentence], rows[first + sentence + 1]):
                shared = spread[terms[entry]] > 1
                own[sentence] += shared * values[entry] ** 2
                terms[size], values[size], owners[size] = terms[entry], values[entry], sentence
                size += shared
        for step in range(MAX_STEPS + 1):
            for entry in range(size):
                sums[terms[entry]] = 0
            for entry in range(size):
                sums[terms[entry]] += values[entry] * shares[owners[entry]]
            for sentence in range(count):
                inflow[sentence] = -own[sentence] * shares[sentence]
            for entry in range(size):
                inflow[owners[entry]] += values[entry] * sums[terms[entry]]
            moved, followed = 0.0, 0.0
            for sentence in range(count):
                followed += damping * inflow[sentence]
            for sentence in range(count):
                if step == 0:  # with shares of 1, that was each sentence's degree
                    degrees[sentence] = inflow[sentence] if own[sentence] else np.inf
                else:
                    rank = damping * inflow[sentence] + (1 - followed) / count
                    moved += abs(rank - ranks[first + sentence])
                    ranks[first + sentence] = rank
                shares[sentence] = ranks[first + sentence] / degrees[sentence]
            if step and moved < TOLERANCE:
                break
