"""The default: the sentences with the greatest expected overlap with a person's summary.

docs/model.md describes it, and transforms/salience/ holds its parts.
"""

from transforms.arrays import Bools, Floats
from transforms.batch import Batch
from transforms.budget import Budget, make_budget
from transforms.methods.base import Method
from transforms.options import SummaryOptions
from transforms.salience.choice import choose
from transforms.salience.overlap import Prospects, prospects_of
from transforms.selection import DECIMALS, above_threshold

_EVERY_SENTENCE = SummaryOptions(ratio=1.0)


class Salience(Method):
    def judge(self, batch: Batch, budget: Budget, threshold: float | None) -> tuple[Floats, Bools]:
        """Only a threshold, a blend or a boost needs the scores of sentences that rate poorly."""
        if threshold is not None:
            return super().judge(batch, budget, threshold)
        prospects = prospects_of(batch, budget)
        scores = prospects.scores.round(DECIMALS)
        return scores, choose(prospects, scores, above_threshold(batch, scores, None), budget)

    def score(self, batch: Batch) -> Floats:
        """The expected F1 of each sentence as a summary by itself."""
        return batch.derived(_prospects_of_all).scores

    def narrow(self, batch: Batch, scores: Floats, allowed: Bools, budget: Budget) -> Bools:
        return choose(batch.derived(_prospects_of_all), scores, allowed, budget)


def _prospects_of_all(batch: Batch) -> Prospects:
    return prospects_of(batch, make_budget(batch, _EVERY_SENTENCE))
