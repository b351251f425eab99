"""The default: the sentences with the greatest expected overlap with a person's summary.

docs/model.md describes it, and transforms/salience/ holds its parts.
"""

from transforms.arrays import Bools, Floats, sizes_of
from transforms.batch import Batch
from transforms.budget import Budget
from transforms.methods.base import Method
from transforms.salience.choice import choose
from transforms.salience.overlap import prospects_of


class Salience(Method):
    def score(self, batch: Batch) -> Floats:
        """The expected F1 of each sentence as a summary by itself."""
        prospects = batch.derived(prospects_of)
        sizes = sizes_of(prospects.tokens) + batch.per_sentence(prospects.lengths)
        return 2 * prospects.overlaps / sizes

    def shortlist(self, batch: Batch, scores: Floats, allowed: Bools, budget: Budget) -> Bools:
        return choose(batch.derived(prospects_of), scores, allowed, budget)
