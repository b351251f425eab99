"""The overlap that sentences are expected to have with a person's summary."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bytes, Floats, Ids, Offsets, Singles, group_sums, span
from transforms.batch import Batch
from transforms.compiled import helper, kernel
from transforms.salience.flaws import FRAGMENT, LEANS, NOISE, REPEAT, TORN, find_flaws
from transforms.salience.network import to_chances
from transforms.salience.prediction import Prediction
from transforms.text.terms import Terms

# How the overlap is shared between stems and pairs.
_STEM_SHARE, _PAIR_SHARE = 0.43, 0.57
# The expected number of distinct stems in both a summary and its document, over its length.
_COVERAGE = 0.75
# What is left of a sentence's worth when it has a flaw.
_IF_NOISE, _IF_FRAGMENT, _IF_LEANING, _IF_TORN = 0.01, 0.1, 0.85, 0.8


class Worth(NamedTuple):
    """What the stems, or the pairs, add to the overlap."""

    tokens: Ids  # [token] its term
    gains: Singles  # [token] its worth in a summary that holds only its sentence
    repeats: Singles  # [term] the factor by which each use lowers the worth of the next
    left: Singles  # [term] the product of those factors for the sentences taken so far


class Prospects(NamedTuple):
    stems: Worth
    pairs: Worth
    tokens: Offsets  # groups the tokens by sentence
    documents: Offsets  # groups the sentences
    flaws: Bytes  # [sentence]
    overlaps: Floats  # [sentence] as a summary by itself, lowered for its flaws
    lengths: Floats  # [document] the expected length of a person's summary, in tokens


def prospects_of(batch: Batch) -> Prospects:
    prediction = Prediction(batch)
    flaws = find_flaws(batch, prediction.evidence, prediction.sums)
    chances, pair_chances, overlaps = (
        prediction.stem_odds,
        prediction.pair_odds,
        np.zeros(len(flaws)),
    )
    to_chances(chances)
    to_chances(pair_chances)
    stems = _worth_of(batch.stems, chances, _STEM_SHARE, 0, overlaps)
    pairs = _worth_of(batch.pairs, pair_chances, _PAIR_SHARE, 1, overlaps)
    _lower_flawed(flaws, overlaps)
    lengths = 1 + group_sums(chances, batch.stems.documents) / _COVERAGE
    return Prospects(stems, pairs, batch.stems.sentences, batch.documents, flaws, overlaps, lengths)


def _worth_of(terms: Terms, chances: Singles, share: float, unused: int, totals: Floats) -> Worth:
    # Only what is all but sure to be in a summary, such as "the", is likely to be there twice.
    repeats = np.square(np.square(chances))
    worth = Worth(
        terms.tokens, np.empty(len(terms.tokens), np.float32), repeats, np.ones_like(chances)
    )
    _weigh(worth, terms.sentences, chances, np.float32(share), unused, totals)
    return worth


@kernel
def _weigh(
    worth: Worth, tokens: Offsets, chances: Singles, share: np.float32, unused: int, totals: Floats
) -> None:
    """Fill the gains and add them to `totals`. A sentence's last `unused` tokens gain nothing."""
    for sentence in range(len(totals)):
        total, end = np.float32(0), tokens[sentence + 1] - unused
        for token in span(tokens, sentence):
            term = worth.tokens[token]
            gain = share * chances[term] * worth.left[term] * np.float32(token < end)
            worth.gains[token], total = gain, total + gain
            worth.left[term] *= worth.repeats[term]
        put_back(worth, tokens, sentence)
        totals[sentence] += total


@kernel
def _lower_flawed(flaws: Bytes, overlaps: Floats) -> None:
    for sentence in range(len(flaws)):
        overlaps[sentence] *= appeal(flaws[sentence])


@helper
def appeal(flaws: int) -> float:
    worst = _IF_NOISE if flaws & (NOISE | REPEAT) else _IF_FRAGMENT if flaws & FRAGMENT else 1.0
    return worst * (_IF_LEANING if flaws & LEANS else 1.0) * (_IF_TORN if flaws & TORN else 1.0)


@helper
def take(worth: Worth, tokens: Offsets, sentence: int) -> None:
    for token in span(tokens, sentence):
        worth.left[worth.tokens[token]] *= worth.repeats[worth.tokens[token]]


@helper
def put_back(worth: Worth, tokens: Offsets, sentence: int) -> None:
    for token in span(tokens, sentence):
        worth.left[worth.tokens[token]] = 1


@helper
def gain_of(stems: Worth, pairs: Worth, start: int, end: int) -> float:
    """What those tokens add to the overlap of the sentences taken so far."""
    by_stems = by_pairs = np.float32(0)
    for token in range(np.uint64(start), np.uint64(end)):
        by_stems += stems.gains[token] * stems.left[stems.tokens[token]]
        by_pairs += pairs.gains[token] * pairs.left[pairs.tokens[token]]
    return float(np.float64(by_stems + by_pairs))
