"""The overlap that the shortlist's sentences are expected to have with a person's summary."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Floats, Ids, Offsets, Singles, span
from transforms.batch import Batch
from transforms.budget import Budget
from transforms.compiled import helper, kernel
from transforms.salience.evidence import gather
from transforms.salience.flaws import FRAGMENT, LEANS, NOISE, REPEAT, TORN, is_repeat
from transforms.salience.network import to_chances
from transforms.salience.prediction import Prediction
from transforms.salience.shortlist import Shortlist
from transforms.text.terms import Terms

# How the overlap is shared between stems and pairs.
_STEM_SHARE, _PAIR_SHARE = 0.38, 0.62
# The expected number of distinct stems in both a summary and the shortlist, over its length.
_COVERAGE = 0.6
# What is left of a sentence's worth when it has a flaw.
_IF_NOISE, _IF_FRAGMENT, _IF_LEANING, _IF_TORN = 0.01, 0.1, 0.85, 0.8


class Worth(NamedTuple):
    """What the stems, or the pairs, add to the overlap."""

    tokens: Ids  # [token] its term
    gains: Singles  # [token] its worth in a summary that holds only its sentence
    chances: Singles  # [term] that a summary holds it
    left: Singles  # [term] the share of its worth that the sentences taken so far have left


class Prospects(NamedTuple):
    listed: Shortlist
    stems: Worth
    pairs: Worth
    tokens: Offsets  # groups the tokens by entry
    overlaps: Floats  # [entry] as a summary by itself
    lengths: Floats  # [document] the expected length of a person's summary, in tokens
    scores: Floats  # [sentence] its expected F1 by itself, lowered for its flaws; 0 if not listed


def prospects_of(batch: Batch, budget: Budget) -> Prospects:
    prediction = Prediction(batch, batch.derived(gather), budget)
    listed, stems, pairs = prediction.listed, prediction.wording.stems, prediction.wording.pairs
    stem_odds = prediction.stem_odds()
    prospects = Prospects(
        listed,
        _worth(stems, stem_odds),
        _worth(pairs, prediction.pair_odds(stem_odds)),
        stems.sentences,
        np.empty(len(listed.sentences)),
        np.empty(len(batch.languages)),
        np.zeros(len(batch.sentences.starts)),
    )
    _appraise(prospects, stems.documents, pairs)
    return prospects


def _worth(terms: Terms, odds: Singles) -> Worth:
    return Worth(terms.tokens, np.empty(len(terms.tokens), np.float32), odds, np.empty_like(odds))


@kernel
def _appraise(prospects: Prospects, stem_groups: Offsets, pair_terms: Terms) -> None:
    """Fill the prospects, whose chances come as the logs of their odds, and mark the repeats."""
    listed, stems, pairs, tokens, overlaps, lengths, scores = prospects
    for worth in (stems, pairs):
        to_chances(worth.chances)
        for term in range(len(worth.left)):
            worth.left[term] = 1
    for document in range(len(lengths)):
        expected = 0.0
        for stem in span(stem_groups, document):
            expected += stems.chances[stem]
        lengths[document] = 1 + expected / _COVERAGE
        for entry in range(listed.documents[document], listed.documents[document + 1]):
            start, end = tokens[entry], tokens[entry + 1]
            overlaps[entry] = _weigh(stems, tokens, entry, end, _STEM_SHARE)
            overlaps[entry] += _weigh(pairs, tokens, entry, end - 1, _PAIR_SHARE)
            listed.flaws[entry] |= REPEAT * is_repeat(pair_terms, entry)
            overlap = overlaps[entry] * appeal(listed.flaws[entry])
            scores[listed.sentences[entry]] = 2 * overlap / (end - start + lengths[document])


@helper
def _weigh(worth: Worth, tokens: Offsets, entry: int, end: int, share: float) -> float:
    """Fill a sentence's gains and return their sum. Tokens from `end` on gain nothing."""
    total = np.float32(0)
    for token in span(tokens, entry):
        term = worth.tokens[token]
        gain = np.float32(share) * worth.chances[term] * worth.left[term] * np.float32(token < end)
        worth.gains[token], total = gain, total + gain
        _use(worth, term)
    put_back(worth, tokens, entry)
    return float(np.float64(total))


@helper
def appeal(flaws: int) -> float:
    worst = _IF_NOISE if flaws & (NOISE | REPEAT) else _IF_FRAGMENT if flaws & FRAGMENT else 1.0
    return worst * (_IF_LEANING if flaws & LEANS else 1.0) * (_IF_TORN if flaws & TORN else 1.0)


@helper
def _use(worth: Worth, term: int) -> None:
    # Only what is all but sure to be in a summary, such as "the", is likely to be there twice.
    worth.left[term] *= worth.chances[term] ** 8


@helper
def take(worth: Worth, tokens: Offsets, entry: int) -> None:
    for token in span(tokens, entry):
        _use(worth, worth.tokens[token])


@helper
def put_back(worth: Worth, tokens: Offsets, entry: int) -> None:
    for token in span(tokens, entry):
        worth.left[worth.tokens[token]] = 1


@helper
def gain_of(stems: Worth, pairs: Worth, start: int, end: int) -> float:
    """What those tokens add to the overlap of the sentences taken so far."""
    by_stems = by_pairs = np.float32(0)
    for token in range(np.uint64(start), np.uint64(end)):
        by_stems += stems.gains[token] * stems.left[stems.tokens[token]]
        by_pairs += pairs.gains[token] * pairs.left[pairs.tokens[token]]
    return float(np.float64(by_stems + by_pairs))
