"""The inputs of the second and third networks, which rate the shortlist's stems and pairs."""

import numpy as np

from transforms.arrays import Offsets, Singles, span
from transforms.compiled import helper, kernel
from transforms.salience.evidence import (
    CAPITALS,
    COUNT,
    KNOWN,
    NUMBER,
    SCRIPT,
    STOP_WORD,
    TITLED,
    WEIGHT,
    Evidence,
)
from transforms.salience.network import squash
from transforms.salience.vocabulary import CUE, IDF, LIFT, RATE
from transforms.salience.wording import PAIR_COUNT, Wording
from transforms.text.terms import Terms

_OF_THE_STEM = (IDF, RATE, LIFT, CUE, STOP_WORD, NUMBER, CAPITALS, TITLED, COUNT, WEIGHT)
# Counts and offsets, as the feature that holds each, the one that gets it squashed, and its half.
_SQUASHED = (
    *((2, 2, 1.0), (3, 3, 3.0), (12, 14, 12.0), (12, 12, 2.0), (13, 13, 1.0)),
    *((15, 16, 300.0), (15, 15, 30.0), (26, 26, 10.0), (29, 29, 0.5), (30, 30, 0.5)),
)


@kernel
def describe_stems(
    wording: Wording, whole: Terms, documents: Offsets, evidence: Evidence, f: Singles
) -> None:
    """Fill f[feature, stem], which starts at zero. `whole` has the stems of whole `documents`."""
    stems, origins = wording.stems, wording.origins
    for document in range(len(documents) - 1):
        opening, closing = wording.documents[document], wording.documents[document + 1]
        top = np.float32(-9)
        for entry in range(opening, closing):
            top = max(top, wording.ratings[entry])
        # Backwards, so that what is overwritten ends as the first sentence's.
        for entry in range(closing - 1, opening - 1, -1):
            _describe_uses(wording, evidence.traits, entry, entry - opening, top, f)
        # The stem itself. One loop to a feature lets the compiler use vectors.
        for index, trait in enumerate(_OF_THE_STEM):
            for stem in span(stems.documents, document):
                f[4 + index, stem] = evidence.traits[origins[stem], trait]
        start, end = whole.sentences[documents[document]], whole.sentences[documents[document + 1]]
        for stem in span(stems.documents, document):
            f[15, stem] = np.float32(whole.firsts[origins[stem]] - start)
        # The kind of document
        mean = evidence.means[document]
        kind = squash(end - start, 800), squash(evidence.title_sizes[document], 3), top
        for index, value in enumerate((*kind, mean[KNOWN], mean[SCRIPT], mean[RATE], mean[NUMBER])):
            for stem in span(stems.documents, document):
                f[17 + index, stem] = value
    for source, target, half in _SQUASHED:
        for stem in range(len(origins)):
            f[target, stem] = squash(f[source, stem], half)


@helper
def _describe_uses(
    wording: Wording, traits: Singles, entry: int, place: int, top: np.float32, f: Singles
) -> None:
    """What one sentence shows of its stems: its rating, their places and their neighbours."""
    stems, rating, one = wording.stems, wording.ratings[entry], np.float32(1)
    nearness = one / (one + top - rating) ** 2
    start, end = stems.sentences[entry], stems.sentences[entry + 1]
    rate_before = weight_before = np.float32(0)
    for token in range(start, end):
        at, after = np.uint64(token), np.uint64(min(token + 1, end - 1))
        stem, pair = stems.tokens[at], wording.pair_traits[wording.pairs.tokens[at]]
        f[0, stem], f[1, stem] = rating, max(f[1, stem], nearness)
        f[2, stem], f[3, stem] = f[2, stem] + nearness, max(f[3, stem], pair[PAIR_COUNT])
        f[24, stem], f[25, stem] = max(f[24, stem], pair[RATE]), max(f[25, stem], rate_before)
        f[26, stem], f[27, stem] = token - start, squash(end - start, 20)
        f[28, stem], f[29, stem] = squash(place, 2), weight_before
        f[30, stem], f[31, stem] = traits[wording.origins[stems.tokens[after]], WEIGHT], pair[LIFT]
        rate_before, weight_before = pair[RATE], traits[wording.origins[stem], WEIGHT]


@kernel
def describe_pairs(wording: Wording, traits: Singles, stem_odds: Singles, f: Singles) -> None:
    """Fill f[feature, pair], given the stems' traits and the logs of their odds."""
    _, ratings, stems, origins, pairs, pair_traits = wording
    pair = np.uint64(0)
    for entry in range(len(ratings)):
        last_token = stems.sentences[entry + 1] - 1
        while pair < len(pair_traits) and pairs.firsts[pair] <= last_token:
            token, own = pairs.firsts[pair], pair_traits[pair]
            left, right = stems.tokens[token], stems.tokens[np.uint64(min(token + 1, last_token))]
            one, other, count = traits[origins[left]], traits[origins[right]], own[PAIR_COUNT]
            f[0, pair], f[1, pair] = stem_odds[left], stem_odds[right]
            f[2, pair], f[3, pair] = squash(count, 3), count / np.sqrt(one[COUNT] * other[COUNT])
            f[4, pair], f[5, pair] = one[TITLED] * other[TITLED], ratings[entry]
            f[6, pair], f[7, pair] = own[RATE], own[LIFT]
            pair += np.uint64(1)
