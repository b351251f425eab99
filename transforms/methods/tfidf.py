"""The mean of a sentence's non-zero TF-IDF weights."""

import dataclasses

import numpy as np

from transforms.arrays import Floats, group_sums
from transforms.batch import Batch
from transforms.matrix import NORMS
from transforms.methods.content import TfidfMethod
from transforms.options import one_of, option


@dataclasses.dataclass(frozen=True, kw_only=True)
class Tfidf(TfidfMethod):
    """With the L1 norm the score is exactly 1 / (distinct terms): short sentences win."""

    norm: str = option("l1", one_of(*NORMS), "How each sentence's weights are scaled.")

    def score(self, batch: Batch) -> Floats:
        matrix = self.matrix(batch, self.norm)
        return group_sums(matrix.values, matrix.rows) / np.diff(matrix.rows).clip(1)
