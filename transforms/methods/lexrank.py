"""LexRank (Erkan and Radev 2004): PageRank on the pairs whose cosine is over a threshold."""

import dataclasses

import numpy as np

from transforms.arrays import Floats, Offsets
from transforms.batch import Batch
from transforms.compiled import kernel
from transforms.methods.candidates import among_candidates, candidates_option
from transforms.methods.content import TfidfMethod
from transforms.methods.pagerank import damping_option, multiply_table, pagerank, pagerank_room
from transforms.methods.pairs import Pairs, multiply_pairs, pairs_of
from transforms.options import fraction, option


@dataclasses.dataclass(frozen=True, kw_only=True)
class LexRank(TfidfMethod):
    """As in the paper, a sentence is linked to itself. Unlike it, IDF is the document's own."""

    threshold: float = option(0.1, fraction, "The cosine above which two sentences are linked.")
    damping: float = damping_option()
    candidates: int = candidates_option(500)

    def score(self, batch: Batch) -> Floats:
        return among_candidates(batch, self.candidates, self._score)

    def _score(self, batch: Batch) -> Floats:
        pairs = pairs_of(self.matrix(batch, "l2"), batch.documents)
        room, ranks = pagerank_room(len(pairs.table)), np.empty(batch.documents[-1])
        _rank(pairs, batch.documents, self.threshold, self.damping, room, ranks)
        return ranks


@kernel
def _rank(
    pairs: Pairs, documents: Offsets, threshold: float, damping: float, room: Floats, ranks: Floats
) -> None:
    for document in range(len(documents) - 1):
        first, last = documents[document], documents[document + 1]
        multiply_pairs(pairs, first, last - first)
        for one in range(last - first):
            row = pairs.table[one]
            for other in range(last - first):
                row[other] = row[other] > threshold
        pagerank(multiply_table, pairs.table, damping, room, ranks[first:last])
