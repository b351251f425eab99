"""A heap of sentences, for taking them from the best score down. Ties go to the earlier one."""

from transforms.arrays import Floats, Ints
from transforms.compiled import helper


@helper
def heapify(scores: Floats, heap: Ints, size: int, keep_root: bool) -> None:
    """Order heap[:size]. A kept root is taken first, whatever is below it."""
    for node in range(size // 2, int(keep_root) - 1, -1):
        _sink(scores, heap, size, node)


@helper
def pop(scores: Floats, heap: Ints, size: int) -> int:
    """Take the best of heap[:size]. It moves to the place that the heap gives up."""
    heap[0], heap[size - 1] = heap[size - 1], heap[0]
    _sink(scores, heap, size - 1, 0)
    return heap[size - 1]


@helper
def _sink(scores: Floats, heap: Ints, size: int, node: int) -> None:
    while 2 * node + 1 < size:
        child = 2 * node + 1
        child += child + 1 < size and _beats(scores, heap[child + 1], heap[child])
        if not _beats(scores, heap[child], heap[node]):
            return
        heap[node], heap[child] = heap[child], heap[node]
        node = child


@helper
def _beats(scores: Floats, one: int, other: int) -> bool:
    return (scores[one] > scores[other]) | ((scores[one] == scores[other]) & (one < other))
