"""The first network: how much each sentence, beside the others, is like a summary."""

import numpy as np

from transforms.arrays import Singles, span
from transforms.compiled import helper, kernel
from transforms.salience.evidence import (
    CAPITALS,
    KNOWN,
    NUMBER,
    STOP_WORD,
    TITLED,
    TRAITS,
    WEIGHT,
    Evidence,
)
from transforms.salience.network import Network, predict
from transforms.salience.vocabulary import CUE, IDF, LIFT, RATE
from transforms.text.characters import QUOTE, SPACE, kind_at, kind_before

# Sums over a sentence's tokens, after those of the traits.
FRESH, INTRODUCED, TITLE_WEIGHT, RECURRING, PAIR_CUE, PAIR_LIFT, PAIR_TITLED = range(
    TRAITS, TRAITS + 7
)
SUMS = TRAITS + 7


@helper
def squash(value: float | np.float32, half: float) -> np.float32:
    """From 0 towards 1, reaching one half at `half`: a cheap stand-in for a logarithm."""
    return np.float32(value) / (np.float32(value) + np.float32(half))


@kernel
def add_up(evidence: Evidence, sums: Singles, means: Singles) -> None:
    """Fill sums[sentence, SUMS] over tokens, and means[document, SUMS]. Both start at zero."""
    stems, pairs, traits = evidence.stems, evidence.pairs, evidence.traits
    documents = evidence.sentences.documents
    for document in range(len(means)):
        for sentence in range(documents[document], documents[document + 1]):
            fresh = introduced = title = recurring = cue = lift = titled = np.float32(0)
            total = sums[sentence]
            for token in span(stems.sentences, sentence):
                stem, pair = stems.tokens[token], pairs.tokens[token]
                for trait in range(TRAITS):
                    total[trait] += traits[stem, trait]
                is_first = np.float32(stems.firsts[stem] == token)
                fresh += is_first
                introduced += is_first * traits[stem, WEIGHT]
                title += traits[stem, TITLED] * (np.float32(1) - traits[stem, STOP_WORD])
                recurring += np.float32(evidence.pair_counts[pair] > 1)
                cue += evidence.pair_values[evidence.pair_rows[pair], CUE]
                lift += evidence.pair_values[evidence.pair_rows[pair], LIFT]
                titled += np.float32(evidence.pair_titled[pair])
            total[FRESH], total[INTRODUCED], total[TITLE_WEIGHT] = fresh, introduced, title
            total[RECURRING], total[PAIR_TITLED] = recurring, titled
            total[PAIR_CUE], total[PAIR_LIFT] = cue, lift
            for column in range(SUMS):
                means[document, column] += total[column]
        tokens = stems.sentences[documents[document + 1]] - stems.sentences[documents[document]]
        for column in range(SUMS):
            means[document, column] /= max(tokens, 1)


@kernel
def rate_sentences(
    evidence: Evidence,
    sums: Singles,
    means: Singles,
    network: Network,
    work: Singles,
    features: Singles,
    ratings: Singles,
) -> None:
    """Fill features[feature, sentence] and ratings[sentence]."""
    text, starts, ends, documents = evidence.sentences
    tokens = evidence.stems.sentences
    for document in range(len(means)):
        first, last, mean = documents[document], documents[document + 1], means[document]
        before = 0.0
        for s in range(first, last):
            size, total = tokens[s + 1] - tokens[s], sums[s]
            share = 1 / (size + 2)
            cue = (total[CUE] + total[PAIR_CUE]) / np.sqrt(size + 1)
            values = (
                squash(s - first, 2) * 1.0,
                squash(s - first, 15) * 1.0,
                (s - first) / (last - first),
                squash(tokens[s] - tokens[first], 60) * 1.0,
                squash(last - 1 - s, 3) * 1.0,
                (text[starts[s] - 1] < SPACE) * 1.0,
                squash(size, 20) * 1.0,
                ((kind_at(text, starts[s]) | kind_before(text, ends[s])) & QUOTE != 0) * 1.0,
                total[CAPITALS] * share - mean[CAPITALS],
                total[NUMBER] * share,
                total[STOP_WORD] * share - mean[STOP_WORD],
                total[IDF] * share - mean[IDF],
                total[WEIGHT] * share / (mean[WEIGHT] + 0.01),
                total[INTRODUCED] * share / (mean[WEIGHT] + 0.01),
                total[FRESH] * share,
                total[RECURRING] * share - mean[RECURRING],
                total[TITLE_WEIGHT] * share - mean[TITLE_WEIGHT],
                squash(total[TITLE_WEIGHT], evidence.title_sizes[document] + 1) * 1.0,
                total[PAIR_TITLED] * share,
                total[RATE] * share - mean[RATE],
                total[LIFT] * share - mean[LIFT],
                total[PAIR_LIFT] * share - mean[PAIR_LIFT],
                cue,
                before,
                squash(last - first, 40) * 1.0,
                squash(evidence.title_sizes[document], 3) * 1.0,
                mean[KNOWN] * 1.0,
                mean[NUMBER] * 1.0,
                mean[CAPITALS] * 1.0,
                mean[LIFT] * 1.0,
                mean[RATE] * 1.0,
                mean[CUE] + mean[PAIR_CUE] * 1.0,
            )
            for feature in range(len(values)):
                features[feature, s] = values[feature]
            before = cue
    predict(network, features, 0, work, ratings)
