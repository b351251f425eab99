"""Each document's sentence-by-term matrix, in which its sentences are the "documents" of TF-IDF."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bools, Floats, Ids, Offsets, group_sums, largest
from transforms.batch import Batch
from transforms.compiled import kernel
from transforms.text.terms import Terms

NORMS = ("none", "l1", "l2")


class Matrix(NamedTuple):
    """Compressed sparse rows, one for each sentence. An entry is a term with its value."""

    terms: Ids  # [entry]
    values: Floats  # [entry]
    rows: Offsets  # groups the entries
    spread: Ids  # [term] how many sentences hold it


def count_matrix(batch: Batch, kept: Bools) -> Matrix:
    """How often each of the `kept` terms occurs in each sentence."""
    terms, room = batch.terms, len(batch.terms.tokens) + 1
    rows, spread = np.zeros(len(terms.sentences), np.int64), np.zeros(len(kept), np.uint32)
    matrix = Matrix(np.empty(room, np.uint32), np.empty(room), rows, spread)
    _count(terms, kept, np.zeros(len(kept), np.uint32), matrix)
    return Matrix(matrix.terms[: rows[-1]], matrix.values[: rows[-1]], rows, spread)


def term_shares(batch: Batch, matrix: Matrix) -> Floats:
    """Each term's share of all that a matrix of counts holds for its document."""
    counts = np.bincount(matrix.terms, matrix.values, len(matrix.spread))
    totals = group_sums(counts, batch.terms.documents).clip(1)
    return counts / np.repeat(totals, np.diff(batch.terms.documents))


def tfidf_matrix(
    batch: Batch, kept: Bools, *, norm: str, sublinear: bool = False, smooth_idf: bool = True
) -> Matrix:
    """The weights of scikit-learn's TfidfVectorizer, fitted on each document's sentences."""
    matrix = count_matrix(batch, kept)
    logs = np.empty(largest(batch.documents) + 2)
    _weigh(matrix, batch.documents, NORMS.index(norm), sublinear, int(smooth_idf), logs)
    return matrix


@kernel
def _count(terms: Terms, kept: Bools, latest: Ids, matrix: Matrix) -> None:
    """`latest` is each term's last entry, plus one."""
    size = 0
    for sentence in range(len(terms.sentences) - 1):
        row = size
        for term in terms.tokens[terms.sentences[sentence] : terms.sentences[sentence + 1]]:
            if latest[term] > row:
                matrix.values[latest[term] - 1] += 1
            else:
                # Written in any case, so that stop words take no branch to mispredict.
                matrix.terms[np.uint64(size)], matrix.values[np.uint64(size)] = term, 1
                size += kept[term]
                latest[term] = size * kept[term]
                matrix.spread[term] += kept[term]
        matrix.rows[sentence + 1] = size


@kernel
def _weigh(
    matrix: Matrix, documents: Offsets, norm: int, sublinear: bool, smoothing: int, logs: Floats
) -> None:
    """`norm` is an index into NORMS, and `logs` has room for the most sentences, plus two."""
    terms, values, rows, spread = matrix
    for n in range(1, len(logs)):
        logs[n] = np.log(n)
    for document in range(len(documents) - 1):
        first, last = documents[document], documents[document + 1]
        for sentence in range(first, last):
            entries = range(np.uint64(rows[sentence]), np.uint64(rows[sentence + 1]))
            total = 0.0
            for entry in entries:
                count = 1 + np.log(values[entry]) if sublinear else values[entry]
                idf = 1 + logs[last - first + smoothing] - logs[spread[terms[entry]] + smoothing]
                values[entry] = weight = count * idf
                total += weight if norm == 1 else weight * weight
            if norm:
                scale = 1 / (total if norm == 1 else np.sqrt(total))
                for entry in entries:
                    values[entry] *= scale
