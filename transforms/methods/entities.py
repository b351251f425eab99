"""The share of a sentence that is nouns and named entities, by NLTK's models of English."""

import dataclasses
from typing import Any

import numpy as np

from transforms.arrays import Floats, places
from transforms.batch import Batch
from transforms.methods.base import Method
from transforms.methods.candidates import among_candidates, candidates_option
from transforms.methods.tagging import RESOURCES, count_parts
from transforms.options import non_negative, option
from transforms.text.nltk_data import require_nltk_data

_USUAL_BONUS = 0.25


def _bonus(value: Any) -> float:
    return non_negative(_USUAL_BONUS * value if isinstance(value, bool) else value)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Entities(Method):
    holds_gil = True

    position: float = option(0.0, _bonus, "A bonus for the first and last sentences.")
    candidates: int = candidates_option(100)

    def check(self) -> None:
        require_nltk_data("--method entities", *RESOURCES)

    def score(self, batch: Batch) -> Floats:
        place, size = places(batch.documents), batch.per_sentence(np.diff(batch.documents))
        at_an_end = (place == 0) | (place == size - 1)
        return among_candidates(batch, self.candidates, self._score) + self.position * at_an_end

    def _score(self, batch: Batch) -> Floats:
        self.check()  # A remote worker has its own copy of the data, or none.
        counts = map(count_parts, batch.sentence_texts().to_pylist())
        return np.array([(nouns + names) / max(tokens, 1) for nouns, names, tokens in counts])
