"""SumBasic (Nenkova and Vanderwende 2005): frequent words, worth less once they have been said."""

import dataclasses

import numpy as np

from transforms.arrays import Floats, Offsets
from transforms.batch import Batch
from transforms.compiled import helper, kernel
from transforms.matrix import Matrix, count_matrix, term_shares
from transforms.methods.candidates import among_candidates, candidates_option
from transforms.methods.content import ContentMethod
from transforms.methods.picking import beats, pick


@dataclasses.dataclass(frozen=True, kw_only=True)
class SumBasic(ContentMethod):
    """Of the sentences with the likeliest word, take the one whose words are likeliest on average.

    Then square the chances of its words, and repeat.
    """

    candidates: int = candidates_option(500)

    def score(self, batch: Batch) -> Floats:
        return among_candidates(batch, self.candidates, self._score)

    def _score(self, batch: Batch) -> Floats:
        counts, scores = count_matrix(batch, self.content(batch)), np.zeros(batch.documents[-1])
        _pick_all(counts, batch.documents, term_shares(batch, counts), scores)
        return scores


@kernel
def _pick_all(counts: Matrix, documents: Offsets, chances: Floats, scores: Floats) -> None:
    for document in range(len(documents) - 1):
        first, last = documents[document], documents[document + 1]
        for turn in range(last - first):
            best, best_top, best_mean = first, -1.0, -1.0
            for sentence in range(first, last):
                if not scores[sentence]:
                    top, mean = _top_and_mean(counts, chances, sentence)
                    if beats(top, best_top) or (
                        not beats(best_top, top) and beats(mean, best_mean)
                    ):
                        best, best_top, best_mean = sentence, top, mean
            pick(scores[first:last], best - first, turn)
            for term in counts.terms[counts.rows[best] : counts.rows[best + 1]]:
                chances[term] **= 2


@helper
def _top_and_mean(counts: Matrix, chances: Floats, sentence: int) -> tuple[float, float]:
    top = total = words = 0.0
    for entry in range(np.uint64(counts.rows[sentence]), np.uint64(counts.rows[sentence + 1])):
        chance = chances[counts.terms[entry]]
        top = max(top, chance)
        total += chance * counts.values[entry]
        words += counts.values[entry]
    return top, total / max(words, 1)
