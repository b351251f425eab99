"""A small neural network with two hidden layers, applied in compiled code."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Singles
from transforms.compiled import helper

# Inputs are taken this many at a time, so every layer's number of them is a multiple of it.
GROUP = 8
# Items go through in blocks that fit the processor's first cache.
_BLOCK = 128
# Blocks are rounded up to whole vectors, so `features` needs this many spare columns.
PADDING = 32


class Network(NamedTuple):
    """Each layer is [unit, input], with the bias as its last input. The last has one unit."""

    first: Singles
    second: Singles
    last: Singles


def workspace(network: Network) -> Singles:
    return np.empty((len(network.first) + len(network.second) + 1, _BLOCK), np.float32)


@helper
def predict(network: Network, features: Singles, column: int, work: Singles, out: Singles) -> None:
    """Fill `out` from features[feature, column + item]. Items do not affect each other."""
    split = len(network.first)
    for start in range(0, len(out), _BLOCK):
        wanted = min(_BLOCK, len(out) - start)
        count = (wanted + PADDING - 1) // PADDING * PADDING
        _layer(network.first, features, column + start, count, np.float32(0), work)
        _layer(network.second, work, 0, count, np.float32(0), work[split:])
        _layer(network.last, work[split:], 0, count, np.float32(-np.inf), work[-1:])
        for item in range(wanted):
            out[start + item] = work[-1, item]


@helper
def _layer(
    weights: Singles, inputs: Singles, column: int, count: int, floor: np.float32, outputs: Singles
) -> None:
    width = weights.shape[1] - 1
    for unit in range(len(weights)):
        sums = outputs[unit]
        for item in range(count):
            sums[item] = weights[unit, width]
        for i in range(0, width, GROUP):
            w, x = weights[unit, i:], inputs[i:]
            a, b, c, d, e, f, g, h = w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]
            least = floor if i + GROUP == width else np.float32(-np.inf)
            for item in range(count):
                at = np.uint64(column + item)
                total = sums[item] + a * x[0, at] + b * x[1, at] + c * x[2, at] + d * x[3, at]
                total = total + e * x[4, at] + f * x[5, at] + g * x[6, at] + h * x[7, at]
                sums[item] = total if total > least else least


@helper
def to_chances(values: Singles) -> None:
    """The logistic function, in place. Its exponential is (1 + x/256)^256, which vectorises."""
    one = np.float32(1)
    for i in range(len(values)):
        odds = one + min(max(values[i], np.float32(-20)), np.float32(20)) / np.float32(256)
        for _ in range(8):
            odds *= odds
        values[i] = odds / (one + odds)
