"""Luhn 1958: the densest cluster of a document's frequent words."""

import dataclasses

import numpy as np

from transforms.arrays import Bools, Floats
from transforms.batch import Batch
from transforms.compiled import kernel
from transforms.methods.content import ContentMethod
from transforms.options import count, option
from transforms.text.terms import Terms

# A cluster ends where more than this many other words follow a significant one.
_WIDEST_GAP = 4


@dataclasses.dataclass(frozen=True, kw_only=True)
class Luhn(ContentMethod):
    """The paper also merges words that begin alike. Here each form of a word counts by itself."""

    min_count: int = option(2, count, "How often a word must occur to be significant.")

    def score(self, batch: Batch) -> Floats:
        significant = self.content(batch) & (np.bincount(batch.terms.tokens) >= self.min_count)
        scores = np.zeros(batch.documents[-1])
        _score_clusters(batch.terms, significant, scores)
        return scores


@kernel
def _score_clusters(terms: Terms, significant: Bools, scores: Floats) -> None:
    """A cluster scores the square of its significant words over all its words."""
    for sentence in range(len(scores)):
        first = latest = found = 0
        best = current = 0.0
        for token in range(terms.sentences[sentence], terms.sentences[sentence + 1]):
            if significant[terms.tokens[token]]:
                if not found or token - latest - 1 > _WIDEST_GAP:
                    first, found, best = token, 0, max(best, current)
                latest, found = token, found + 1
                current = found * found / (latest - first + 1)
        scores[sentence] = max(best, current)
