"""What the methods that leave out stop words have in common."""

import dataclasses
from typing import Any

from transforms.arrays import Bools
from transforms.batch import Batch
from transforms.matrix import Matrix, tfidf_matrix
from transforms.methods.base import Method
from transforms.options import option, switch
from transforms.text.language import DETECT, language_index


def _stop_list(value: Any) -> str:
    value = {True: "auto", False: "none", "english": "en"}.get(value, value)
    if value not in ("auto", "none") and language_index(str(value)) == DETECT:
        raise ValueError("auto, none, english or a language's code")
    return value


@dataclasses.dataclass(frozen=True, kw_only=True)
class ContentMethod(Method):
    stop_words: str = option("auto", _stop_list, "Whose stop words to leave out.")

    def content(self, batch: Batch) -> Bools:
        """Which of the batch's terms count."""
        language = None if self.stop_words == "none" else language_index(self.stop_words)
        return batch.content_terms(language)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TfidfMethod(ContentMethod):
    sublinear: bool = option(False, switch, "Use 1 + log(count) in place of a term's count.")
    smooth_idf: bool = option(True, switch, "Count one more sentence that holds every term.")

    def matrix(self, batch: Batch, norm: str) -> Matrix:
        kept = self.content(batch)
        return tfidf_matrix(
            batch, kept, norm=norm, sublinear=self.sublinear, smooth_idf=self.smooth_idf
        )
