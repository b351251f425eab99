"""PageRank on an undirected graph, as networkx defines it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from transforms.arrays import Floats
from transforms.compiled import helper
from transforms.options import fraction, option

# The ranks are within about this much of the exact ones, in all, unless the steps run out.
TOLERANCE = 5e-6
MAX_STEPS = 200


def damping_option() -> Any:
    return option(0.85, fraction, "The chance that the walk follows an edge.")


def pagerank_room(nodes: int) -> Floats:
    return np.empty((5, nodes))


@helper
def pagerank(
    multiply: Callable[[Any, Floats, Floats], None],
    graph: Any,
    damping: float,
    room: Floats,
    ranks: Floats,
) -> None:
    """Fill `ranks`, one for each node. `multiply(graph, x, out)` sets out to Wx, for weights W.

    With D the degrees, the ranks are proportional to Dy, where (D - damping W) y = 1 - damping.
    That system is symmetric, so conjugate gradients solve it in far fewer steps than the walk.
    """
    count = len(ranks)
    degrees, inverses, residual = room[0, :count], room[1, :count], room[2, :count]
    probe, product = room[3, :count], room[4, :count]
    for node in range(count):
        probe[node] = 1
    multiply(graph, probe, degrees)
    for node in range(count):
        inverses[node] = 1 / degrees[node] if degrees[node] > 0 else 0.0
    multiply(graph, inverses, product)
    # Equal ranks to begin with: each part of the graph then has its right total throughout.
    total = 0.0
    for node in range(count):
        linked = degrees[node] > 0
        ranks[node] = 1.0 if linked else 1 - damping
        residual[node] = damping * (product[node] - 1) * linked
        total += ranks[node]

    before = np.inf
    for _ in range(MAX_STEPS):
        error = size = 0.0
        for node in range(count):
            error += abs(residual[node])
            size += residual[node] ** 2 * inverses[node]
        if error <= TOLERANCE * (1 - damping) * total:
            break
        for node in range(count):
            probe[node] = residual[node] * inverses[node] + size / before * probe[node]
        multiply(graph, probe, product)
        curvature, before = 0.0, size
        for node in range(count):
            product[node] = degrees[node] * probe[node] - damping * product[node]
            curvature += probe[node] * product[node]
        for node in range(count):
            ranks[node] += size / curvature * degrees[node] * probe[node]
            residual[node] -= size / curvature * product[node]

    for node in range(count):
        ranks[node] /= total


@helper
def multiply_table(weights: Floats, vector: Floats, product: Floats) -> None:
    """`multiply` for a graph whose weights are the top left corner of a symmetric table."""
    count = len(vector)
    for node in range(count):
        product[node] = 0
    for other in range(count):
        row, share = weights[other], vector[other]
        for node in range(count):
            product[node] += share * row[node]
