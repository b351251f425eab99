"""TextRank (Mihalcea and Tarau 2004): PageRank on a graph of similar sentences."""

import dataclasses
from itertools import pairwise

import numpy as np

from transforms.arrays import Floats, Ids, Offsets, group_sums, largest
from transforms.batch import Batch
from transforms.compiled import helper, kernel
from transforms.matrix import Matrix, count_matrix
from transforms.methods.candidates import among_candidates, candidates_option
from transforms.methods.content import TfidfMethod
from transforms.methods.pagerank import damping_option, multiply_table, pagerank, pagerank_room
from transforms.methods.pairs import Pairs, multiply_pairs, pairs_of
from transforms.options import one_of, option

# Edit distance takes time in the square of the length.
_LONGEST_COMPARED = 2000


@dataclasses.dataclass(frozen=True, kw_only=True)
class TextRank(TfidfMethod):
    """No edge joins a sentence to itself."""

    similarity: str = option(
        "cosine", one_of("cosine", "overlap", "levenshtein"), "What an edge weighs."
    )
    damping: float = damping_option()
    candidates: int = candidates_option(500)

    def score(self, batch: Batch) -> Floats:
        if self.similarity == "cosine":
            return self._by_cosine(batch)
        score = self._by_overlap if self.similarity == "overlap" else self._by_levenshtein
        return among_candidates(batch, self.candidates, score)

    def _by_cosine(self, batch: Batch) -> Floats:
        """The cosine of two TF-IDF rows. No table is made, so any length takes linear time."""
        matrix, (room, ranks) = self.matrix(batch, "l2"), _room_and_ranks(batch)
        scratch = np.empty_like(matrix.terms), np.empty(len(matrix.spread))
        _rank_by_cosine(matrix, batch.documents, self.damping, *scratch, room, ranks)
        return ranks

    def _by_overlap(self, batch: Batch) -> Floats:
        """The terms that two sentences share, over the sum of the logs of their lengths."""
        matrix, (room, ranks) = count_matrix(batch, self.content(batch)), _room_and_ranks(batch)
        logs = np.log(group_sums(matrix.values, matrix.rows).clip(1))
        matrix.values[:] = 1
        pairs = pairs_of(matrix, batch.documents)
        _rank_by_overlap(pairs, logs, batch.documents, self.damping, room, ranks)
        return ranks

    def _by_levenshtein(self, batch: Batch) -> Floats:
        """1 / edit distance. Identical sentences count as one edit apart."""
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cdist

        texts, (room, ranks) = batch.sentence_texts().to_pylist(), _room_and_ranks(batch)
        for first, last in pairwise(batch.documents.tolist()):
            sentences = [text[:_LONGEST_COMPARED] for text in texts[first:last]]
            weights = 1 / cdist(sentences, sentences, scorer=Levenshtein.distance).clip(1)
            np.fill_diagonal(weights, 0)
            _rank_table(weights, self.damping, room, ranks[first:last])
        return ranks


def _room_and_ranks(batch: Batch) -> tuple[Floats, Floats]:
    return pagerank_room(largest(batch.documents)), np.empty(batch.documents[-1])


@kernel
def _rank_by_cosine(
    matrix: Matrix,
    documents: Offsets,
    damping: float,
    owners: Ids,
    sums: Floats,
    room: Floats,
    ranks: Floats,
) -> None:
    terms, values, rows, spread = matrix
    for document in range(len(documents) - 1):
        first, last = documents[document], documents[document + 1]
        # Only the terms that two sentences share make edges. They move to the matrix's front.
        size = 0
        for sentence in range(first, last):
            for entry in range(np.uint64(rows[sentence]), np.uint64(rows[sentence + 1])):
                at = np.uint64(size)
                terms[at], values[at], owners[at] = terms[entry], values[entry], sentence - first
                size += spread[terms[entry]] > 1
        graph = terms[:size], values, owners, sums
        pagerank(_multiply_rows, graph, damping, room, ranks[first:last])


@helper
def _multiply_rows(graph: tuple[Ids, Floats, Ids, Floats], vector: Floats, product: Floats) -> None:
    """With X the rows, X(Xᵀv) less the diagonal's part."""
    terms, values, owners, sums = graph
    for node in range(len(product)):
        product[node] = 0
    for entry in range(len(terms)):
        sums[terms[entry]] = 0
    for entry in range(len(terms)):
        sums[terms[entry]] += values[entry] * vector[owners[entry]]
    # A row's total stays in a register, and a new row resets it without a branch to mispredict.
    total, row = 0.0, np.uint32(0)
    for entry in range(len(terms)):
        others = sums[terms[entry]] - values[entry] * vector[owners[entry]]
        total, row = total * (owners[entry] == row) + values[entry] * others, owners[entry]
        product[row] = total


@kernel
def _rank_by_overlap(
    pairs: Pairs, logs: Floats, documents: Offsets, damping: float, room: Floats, ranks: Floats
) -> None:
    for document in range(len(documents) - 1):
        first, last = documents[document], documents[document + 1]
        multiply_pairs(pairs, first, last - first)
        lengths = logs[first:last]
        for one in range(len(lengths)):
            row = pairs.table[one]
            for other in range(len(lengths)):
                # The paper would divide by zero for two sentences of one word each.
                row[other] /= max(lengths[one] + lengths[other], np.log(2))
            row[one] = 0
        pagerank(multiply_table, pairs.table, damping, room, ranks[first:last])


@kernel
def _rank_table(weights: Floats, damping: float, room: Floats, ranks: Floats) -> None:
    pagerank(multiply_table, weights, damping, room, ranks)
