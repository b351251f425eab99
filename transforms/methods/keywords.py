"""Heavy terms, close together, early on: for earnings announcements and the like.

Density follows Hu, Sun and Lim 2007, without their division by the number of keywords.
"""

import dataclasses

import numpy as np

from transforms.arrays import Floats, places
from transforms.batch import Batch
from transforms.boosting import find_phrases
from transforms.compiled import kernel
from transforms.methods.base import carried
from transforms.methods.content import ContentMethod
from transforms.methods.scale import extremes, to_unit_range
from transforms.text.terms import Terms


@dataclasses.dataclass(frozen=True, kw_only=True)
class Keywords(ContentMethod):
    """A keyword is any term but a stop word. It weighs its count times its IDF in the corpus."""

    boost: tuple[str, ...] = carried()

    def score(self, batch: Batch) -> Floats:
        means, densities = np.zeros((2, batch.documents[-1]))
        _measure(batch.terms, self._weights(batch), means, densities)
        mean, density, position = (
            to_unit_range(values, batch.documents)
            for values in (means, densities, 1 / (1 + places(batch.documents)))
        )
        return mean / 2 + density / 4 + position / 4

    def _weights(self, batch: Batch) -> Floats:
        terms = batch.terms
        weights = np.bincount(terms.tokens) * batch.corpus_idf() * self.content(batch)
        if self.boost:
            boosted = terms.tokens[find_phrases(batch, self.boost) >= 0]
            top = extremes(weights, terms.documents)[1][boosted]
            weights[boosted] = np.where(top > 0, top, 1)
        return weights


@kernel
def _measure(terms: Terms, weights: Floats, means: Floats, densities: Floats) -> None:
    """For each sentence, its keywords' mean weight and their density."""
    for sentence in range(len(means)):
        total = density = before = 0.0
        keywords, latest = 0, -1
        for token in range(terms.sentences[sentence], terms.sentences[sentence + 1]):
            weight = weights[terms.tokens[token]]
            if weight > 0:
                density += weight * before / (token - latest) ** 2
                total, keywords, before, latest = total + weight, keywords + 1, weight, token
        means[sentence], densities[sentence] = total / max(keywords, 1), density
