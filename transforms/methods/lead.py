"""The first sentences."""

from transforms.arrays import Floats, places
from transforms.batch import Batch
from transforms.methods.base import Method


class Lead(Method):
    fills_budget = False  # an opening with a hole in it is not an opening

    def score(self, batch: Batch) -> Floats:
        return 1 / (1 + places(batch.documents))
