"""A small neural network with two hidden layers, applied in compiled code.

BLAS would be no quicker at this size, and its sums may depend on a row's place in the batch.
"""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Singles
from transforms.compiled import helper, kernel

# Inputs are taken this many at a time, so every layer's number of them is a multiple of it.
GROUP = 8
# Items go through in blocks that fit the processor's first cache, in whole steps of its vectors.
_BLOCK, _STEP = 128, 32


class Network(NamedTuple):
    """Each layer is [unit, input], with the bias as its last input. The last has one unit."""

    first: Singles
    second: Singles
    last: Singles


@helper
def squash(value: float | np.float32, half: float) -> np.float32:
    """From 0 towards 1, reaching one half at `half`: a cheap stand-in for a logarithm."""
    return np.float32(value) / (np.float32(value) + np.float32(half))


def room_for(network: Network, items: int) -> Singles:
    """Zeros as [feature, item], with spare columns."""
    return np.zeros((network.first.shape[1] - 1, items + _STEP), np.float32)


def predict(network: Network, features: Singles) -> Singles:
    """The output for each item of `room_for`."""
    outputs = np.empty(features.shape[1] - _STEP, np.float32)
    work = np.empty((3, max(len(network.first), len(network.second)), _BLOCK), np.float32)
    _predict(network, features, work, outputs)
    return outputs


@kernel
def _predict(network: Network, features: Singles, work: Singles, outputs: Singles) -> None:
    for start in range(0, len(outputs), _BLOCK):
        inputs, column, count = features, start, min(_BLOCK, len(outputs) - start)
        for depth in range(3):
            floor = np.float32(0 if depth < 2 else -np.inf)
            _layer(network[depth], inputs, column, -(-count // _STEP) * _STEP, floor, work[depth])
            inputs, column = work[depth], 0
        for item in range(count):
            outputs[start + item] = inputs[0, item]


@helper
def _layer(
    weights: Singles, inputs: Singles, column: int, count: int, floor: np.float32, outputs: Singles
) -> None:
    width = weights.shape[1] - 1
    for unit in range(len(weights)):
        sums, bias = outputs[unit, :count], weights[unit, width]
        for item in range(len(sums)):
            sums[item] = bias
        for i in range(0, width, GROUP):
            w, x = weights[unit, i:], inputs[i:]
            a, b, c, d, e, f, g, h = w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]
            least = floor if i + GROUP == width else np.float32(-np.inf)
            for item in range(len(sums)):
                at = np.uint64(column + item)
                total = sums[item] + a * x[0, at] + b * x[1, at] + c * x[2, at] + d * x[3, at]
                total = total + e * x[4, at] + f * x[5, at] + g * x[6, at] + h * x[7, at]
                sums[item] = total if total > least else least


@helper
def to_chances(odds: Singles) -> None:
    """The logistic function, in place. Its exponential is (1 + x/256)^256, which vectorises."""
    one = np.float32(1)
    for i in range(len(odds)):
        power = one + min(max(odds[i], np.float32(-20)), np.float32(20)) / np.float32(256)
        for _ in range(8):
            power *= power
        odds[i] = power / (one + power)
