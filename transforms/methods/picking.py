"""For methods that pick sentences one after another, and give the order of picks as scores."""

from transforms.arrays import Floats
from transforms.compiled import helper

# Two values this close are tied, so the earlier sentence wins whatever the float noise.
_TIE = 1e-9


@helper
def beats(value: float, best: float) -> bool:
    return value - best > _TIE * abs(value)


@helper
def pick(scores: Floats, sentence: int, turn: int) -> None:
    """Record a pick in its document's scores, which fall evenly from 1. Zero means not picked."""
    scores[sentence] = 1 - turn / len(scores)
