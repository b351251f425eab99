"""Latent semantic analysis (Gong and Liu 2001): one sentence for each topic of the SVD."""

import dataclasses

import numpy as np

from transforms.arrays import Floats, Offsets
from transforms.batch import Batch
from transforms.compiled import helper, kernel
from transforms.matrix import NORMS
from transforms.methods.candidates import among_candidates, candidates_option
from transforms.methods.content import TfidfMethod
from transforms.methods.eigen import decompose
from transforms.methods.pairs import Pairs, multiply_pairs, pairs_of
from transforms.methods.picking import beats, pick
from transforms.options import one_of, option, switch

# A squared singular value below this share of the largest is float noise, not a topic.
_NO_TOPIC = 1e-12


@dataclasses.dataclass(frozen=True, kw_only=True)
class Lsa(TfidfMethod):
    """The right singular vectors of the term-by-sentence matrix A are the eigenvectors of AᵀA."""

    norm: str = option("l2", one_of(*NORMS), "How each sentence's weights are scaled.")
    length: bool = option(False, switch, "Score by length, as Steinberger and Ježek (2004) do.")
    candidates: int = candidates_option(200)

    def score(self, batch: Batch) -> Floats:
        return among_candidates(batch, self.candidates, self._score)

    def _score(self, batch: Batch) -> Floats:
        pairs = pairs_of(self.matrix(batch, self.norm), batch.documents)
        vectors, room = np.empty_like(pairs.table), np.empty((4, len(pairs.table)))
        scores = np.zeros(batch.documents[-1])
        _analyse(pairs, batch.documents, self.length, vectors, room, scores)
        return scores


@kernel
def _analyse(
    pairs: Pairs, documents: Offsets, length: bool, vectors: Floats, room: Floats, scores: Floats
) -> None:
    for document in range(len(documents) - 1):
        first, last = documents[document], documents[document + 1]
        squares = room[3, : last - first]  # of the singular values
        multiply_pairs(pairs, first, last - first)
        decompose(pairs.table, squares, vectors, room)
        if first < last and length:
            _measure_lengths(squares, vectors, scores[first:last])
        elif first < last:
            _pick_by_topic(squares, vectors, scores[first:last])


@helper
def _pick_by_topic(squares: Floats, vectors: Floats, scores: Floats) -> None:
    floor = _NO_TOPIC * squares[_strongest(squares)]
    for turn in range(len(scores)):
        topic = _strongest(squares)
        if squares[topic] <= floor:
            break
        best, loading = 0, -1.0
        for sentence in range(len(scores)):
            if not scores[sentence] and beats(abs(vectors[topic, sentence]), loading):
                best, loading = sentence, abs(vectors[topic, sentence])
        pick(scores, best, turn)
        squares[topic] = 0


@helper
def _measure_lengths(squares: Floats, vectors: Floats, scores: Floats) -> None:
    """Each sentence's length in the topics whose singular value is at least half the largest."""
    floor = squares[_strongest(squares)] / 4
    for topic in range(len(squares)):
        if not beats(floor, squares[topic]):
            for sentence in range(len(scores)):
                scores[sentence] += squares[topic] * vectors[topic, sentence] ** 2
    for sentence in range(len(scores)):
        scores[sentence] = np.sqrt(scores[sentence])


@helper
def _strongest(squares: Floats) -> int:
    best = 0
    for topic in range(len(squares)):
        if beats(squares[topic], squares[best]):
            best = topic
    return best
