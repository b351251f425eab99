"""The mean of a sentence's non-zero TF-IDF weights."""

import dataclasses
from typing import Any

import numpy as np

from transforms.arrays import Floats, group_sums
from transforms.batch import Batch
from transforms.matrix import NORMS, Matrix, tfidf_matrix
from transforms.methods.base import Method
from transforms.options import one_of, option, switch
from transforms.text.language import DETECT, language_index


def _stop_list(value: Any) -> str:
    value = {True: "auto", False: "none", "english": "en"}.get(value, value)
    if value not in ("auto", "none") and language_index(str(value)) == DETECT:
        raise ValueError("auto, none, english or a language's code")
    return value


@dataclasses.dataclass(frozen=True, kw_only=True)
class TfidfMethod(Method):
    """A method that starts from the TF-IDF matrix."""

    sublinear: bool = option(False, switch, "Use 1 + log(count) in place of a term's count.")
    smooth_idf: bool = option(True, switch, "Count one more sentence that holds every term.")
    stop_words: str = option("auto", _stop_list, "Whose stop words to leave out.")

    def matrix(self, batch: Batch, norm: str) -> Matrix:
        language = None if self.stop_words == "none" else language_index(self.stop_words)
        kept = batch.content_terms(language)
        return tfidf_matrix(
            batch, kept, norm=norm, sublinear=self.sublinear, smooth_idf=self.smooth_idf
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class Tfidf(TfidfMethod):
    """With the L1 norm the score is exactly 1 / (distinct terms): short sentences win."""

    norm: str = option("l1", one_of(*NORMS), "How each sentence's weights are scaled.")

    def score(self, batch: Batch) -> Floats:
        matrix = self.matrix(batch, self.norm)
        return group_sums(matrix.values, matrix.rows) / np.diff(matrix.rows).clip(1)
