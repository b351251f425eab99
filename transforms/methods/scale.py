"""Bringing scores of different kinds to one scale, a document at a time."""

import numpy as np

from transforms.arrays import Floats
from transforms.batch import Batch

# A spread below this share of the values is float noise, which must not be blown up to 0 and 1.
_NOISE = 1e-9


def extremes(batch: Batch, values: Floats) -> tuple[Floats, Floats]:
    """For each sentence, the lowest and the highest value in its document."""
    sizes = np.diff(batch.documents)
    firsts, sizes = batch.documents[:-1][sizes > 0], sizes[sizes > 0]
    lowest, highest = np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)
    return lowest.repeat(sizes), highest.repeat(sizes)


def to_unit_range(batch: Batch, values: Floats) -> Floats:
    """Each document's lowest value becomes 0 and its highest 1. Equal values all become 0."""
    lowest, highest = extremes(batch, values)
    spread = highest - lowest
    return (values - lowest) / np.where(spread > _NOISE * abs(highest), spread, np.inf)
