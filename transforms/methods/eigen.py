"""Eigenvectors of a small symmetric matrix (Golub and Van Loan, Matrix Computations, 8.3).

LAPACK would start threads of its own in each worker, and its last digits vary with their number
and with the processor. Where eigenvalues repeat, those digits would decide the summary.
"""

import numpy as np

from transforms.arrays import Floats
from transforms.compiled import helper

_NEGLIGIBLE = 1e-15
_MAX_SWEEPS = 50  # for one eigenvalue, which usually takes two


@helper
def decompose(table: Floats, values: Floats, vectors: Floats, room: Floats) -> None:
    """Fill `values`, in no order, and as many rows of `vectors`, from the table's top left corner.

    The table is overwritten. `room` has three rows, each as long as the table's.
    """
    count = len(values)
    largest = 0.0
    for row in range(count):
        largest = max(largest, abs(table[row, row]))
        for column in range(count):
            vectors[row, column] = row == column
    beside, tiny = room[0], _NEGLIGIBLE * largest
    for row in range(count):
        values[row] = table[row, row]
        beside[row] = _reflect(table, vectors, row, count, tiny, room[1], room[2])
    for last in range(count - 1, 0, -1):
        for _ in range(_MAX_SWEEPS):
            first = last
            while first and abs(beside[first - 1]) > tiny:
                first -= 1
            if first == last:
                break
            _sweep(values, beside, vectors, first, last)


@helper
def _reflect(
    table: Floats, vectors: Floats, row: int, count: int, tiny: float, image: Floats, mix: Floats
) -> float:
    """A Householder reflection that leaves a row one entry right of the diagonal, returned."""
    start, size = row + 1, count - row - 1
    axis, length = table[row, start:count], 0.0
    for i in range(size):
        length += axis[i] ** 2
    if length <= tiny**2:
        return 0.0
    length = np.copysign(np.sqrt(length), axis[0])
    axis[0] += length
    scale = 1 / (length * axis[0])

    for i in range(count):
        image[i] = mix[i] = 0
    for i in range(size):
        _add(image, scale * axis[i], table[start + i, start:count])
        _add(mix, scale * axis[i], vectors[start + i, :count])
    along = 0.0
    for i in range(size):
        along += image[i] * axis[i]
    _add(image, -scale * along / 2, axis)
    for i in range(size):
        target, own_axis, own_image = table[start + i, start:count], axis[i], image[i]
        for j in range(size):
            target[j] -= own_axis * image[j] + own_image * axis[j]
        _add(vectors[start + i], -own_axis, mix[:count])
    return -length


@helper
def _add(target: Floats, factor: float, source: Floats) -> None:
    for i in range(len(source)):
        target[i] += factor * source[i]


@helper
def _sweep(values: Floats, beside: Floats, vectors: Floats, first: int, last: int) -> None:
    """One implicit QR step, with Wilkinson's shift, on a block of the tridiagonal matrix."""
    half, corner = (values[last - 1] - values[last]) / 2, beside[last - 1] ** 2
    shift = values[last] - corner / (half + np.copysign(np.sqrt(half**2 + corner), half))
    head, bulge = values[first] - shift, beside[first]
    for k in range(first, last):
        length = np.sqrt(head**2 + bulge**2)
        cos, sin = (head / length, bulge / length) if length else (1.0, 0.0)
        if k > first:
            beside[k - 1] = length
        turn = sin * (values[k + 1] - values[k]) + 2 * cos * beside[k]
        values[k] += sin * turn
        values[k + 1] -= sin * turn
        head = beside[k] = cos * turn - beside[k]
        if k + 1 < last:
            bulge = sin * beside[k + 1]
            beside[k + 1] *= cos
        upper, lower = vectors[k], vectors[k + 1]
        for i in range(len(values)):
            upper[i], lower[i] = cos * upper[i] + sin * lower[i], cos * lower[i] - sin * upper[i]
