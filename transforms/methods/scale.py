"""Bringing scores of different kinds to one scale, a document at a time."""

import numpy as np

from transforms.arrays import Floats, Offsets

# A spread below this share of the values is float noise, which must not be blown up to 0 and 1.
_NOISE = 1e-9


def extremes(values: Floats, groups: Offsets) -> tuple[Floats, Floats]:
    """For each item, the lowest and the highest value in its group."""
    sizes = np.diff(groups)
    firsts, sizes = groups[:-1][sizes > 0], sizes[sizes > 0]
    lowest, highest = np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)
    return lowest.repeat(sizes), highest.repeat(sizes)


def to_unit_range(values: Floats, groups: Offsets) -> Floats:
    """Each group's lowest value becomes 0 and its highest 1. Equal values all become 0."""
    lowest, highest = extremes(values, groups)
    spread = highest - lowest
    return (values - lowest) / np.where(spread > _NOISE * abs(highest), spread, np.inf)
