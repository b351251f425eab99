"""The inputs of the second and third networks, which rate each stem and each pair."""

import numpy as np

from transforms.arrays import Singles, span
from transforms.compiled import kernel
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

_OF_THE_STEM = (IDF, RATE, LIFT, CUE, STOP_WORD, NUMBER, CAPITALS, TITLED)
# Counts and offsets, as the feature that holds each, the one that gets it squashed, and its half.
_SQUASHED = (
    (2, 2, 1),
    (3, 3, 3),
    (12, 14, 12),
    (12, 12, 2),
    (13, 13, 1),
    (15, 16, 300),
    (15, 15, 30),
)


@kernel
def describe_stems(evidence: Evidence, means: Singles, ratings: Singles, f: Singles) -> None:
    """Fill f[feature, stem], which starts at zero, given ratings[sentence]."""
    stems, pairs, traits = evidence.stems, evidence.pairs, evidence.stem_traits
    documents, one = evidence.sentences.documents, np.float32(1)
    for document in range(len(means)):
        opening, closing, mean = documents[document], documents[document + 1], means[document]
        origin, top = stems.sentences[opening], np.float32(-9)
        for sentence in range(opening, closing):
            top = max(top, ratings[sentence])
        # Its sentences. Backwards, so that what is overwritten ends as the first one's.
        for sentence in range(closing - 1, opening - 1, -1):
            rating = ratings[sentence]
            nearness = one / (one + top - rating) ** 2
            for token in span(stems.sentences, sentence):
                stem, pair = stems.tokens[token], pairs.tokens[token]
                f[0, stem], f[1, stem] = rating, max(f[1, stem], nearness)
                f[2, stem] += nearness
                f[3, stem] = max(f[3, stem], evidence.pair_traits[pair, COUNT])
        # The stem itself. One loop to a feature lets the compiler use vectors.
        for index, trait in enumerate(_OF_THE_STEM):
            for stem in span(stems.documents, document):
                f[4 + index, stem] = traits[stem, trait]
        for stem in span(stems.documents, document):
            f[12, stem], f[13, stem] = traits[stem, COUNT], traits[stem, WEIGHT]
            f[15, stem] = np.float32(stems.firsts[stem] - origin)
        # The kind of document
        size, title = stems.sentences[closing] - origin, evidence.title_sizes[document]
        kind = squash(size, 800), squash(title, 3), top
        for index, value in enumerate((*kind, mean[KNOWN], mean[SCRIPT], mean[RATE], mean[NUMBER])):
            for stem in span(stems.documents, document):
                f[17 + index, stem] = value
    for source, target, half in _SQUASHED:
        for stem in range(len(traits)):
            f[target, stem] = squash(f[source, stem], half)


@kernel
def describe_pairs(evidence: Evidence, ratings: Singles, stem_odds: Singles, f: Singles) -> None:
    """Fill f[feature, pair], given ratings[sentence] and the log of each stem's odds."""
    stems, pairs, traits = evidence.stems, evidence.pairs, evidence.pair_traits
    pair = np.uint64(0)
    for sentence in range(len(ratings)):
        last_token = stems.sentences[sentence + 1] - 1
        while pair < len(traits) and pairs.firsts[pair] <= last_token:
            token, count = pairs.firsts[pair], traits[pair, COUNT]
            left, right = stems.tokens[token], stems.tokens[np.uint64(min(token + 1, last_token))]
            counts = evidence.stem_traits[left, COUNT] * evidence.stem_traits[right, COUNT]
            f[0, pair], f[1, pair] = stem_odds[left], stem_odds[right]
            f[2, pair], f[3, pair] = squash(count, 3), count / np.sqrt(counts)
            f[4, pair], f[5, pair] = traits[pair, TITLED], ratings[sentence]
            f[6, pair], f[7, pair] = traits[pair, RATE], traits[pair, LIFT]
            pair += np.uint64(1)
