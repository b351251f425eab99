"""The second and third networks: the chance that a summary holds each stem, and each pair.

Features are written at each term's own column if `features` has room for the whole batch, as in
fitting. Otherwise each document reuses the first columns, which stay in the processor's cache.
"""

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
from transforms.salience.network import PADDING, Network, predict, to_chances
from transforms.salience.sentence_features import squash
from transforms.salience.vocabulary import CUE, IDF, LIFT, RATE


@kernel
def rate_stems(
    evidence: Evidence,
    means: Singles,
    ratings: Singles,
    network: Network,
    work: Singles,
    features: Singles,
    chances: Singles,
) -> None:
    """Fill features[feature, stem] and chances[stem], from ratings[sentence]."""
    stems, pairs, traits = evidence.stems, evidence.pairs, evidence.traits
    documents, f, one = evidence.sentences.documents, features, np.float32(1)
    for document in range(len(means)):
        first, last = stems.documents[document], stems.documents[document + 1]
        shift = np.uint32(0 if features.shape[1] >= len(chances) + PADDING else first)
        opening, closing = documents[document], documents[document + 1]
        origin, mean = stems.sentences[opening], means[document]
        size = np.float32(stems.sentences[closing] - origin)
        top = np.float32(-9)
        for sentence in range(opening, closing):
            top = max(top, ratings[sentence])
        for stem in span(stems.documents, document):
            at, count = stem - shift, traits[stem, COUNT]
            offset = np.float32(stems.firsts[stem] - origin)
            f[0, at], f[1, at], f[2, at] = squash(count, 2), squash(count, 12), count / size
            f[3, at], f[4, at], f[5, at] = squash(offset, 30), squash(offset, 300), offset / size
            f[6, at], f[7, at] = traits[stem, IDF], traits[stem, RATE]
            f[8, at], f[9, at] = traits[stem, LIFT], traits[stem, CUE]
            f[10, at], f[11, at] = traits[stem, KNOWN], squash(traits[stem, WEIGHT], 1)
            f[12, at], f[13, at] = traits[stem, STOP_WORD], traits[stem, NUMBER]
            f[14, at], f[15, at] = traits[stem, CAPITALS], traits[stem, TITLED]
            f[16, at], f[17, at] = squash(size, 800), squash(evidence.title_sizes[document], 3)
            f[18, at], f[19, at], f[20, at] = mean[KNOWN], mean[SCRIPT], mean[RATE]
            f[21, at], f[22, at] = mean[NUMBER], top
            f[23, at] = f[24, at] = f[25, at] = f[26, at] = f[27, at] = f[28, at] = 0
        # Backwards, so that what is simply overwritten ends as the first occurrence's.
        for sentence in range(closing - 1, opening - 1, -1):
            start, end = stems.sentences[sentence], stems.sentences[sentence + 1]
            rating = ratings[sentence]
            nearness = one / (one + top - rating) ** 2
            for token in range(np.uint64(start), np.uint64(end)):
                at = stems.tokens[token] - shift
                left = stems.tokens[token - np.uint64(token > start)]
                right = stems.tokens[token + np.uint64(token + np.uint64(1) < end)]
                pair = pairs.tokens[token]
                f[23, at] = max(f[23, at], nearness)
                f[24, at] += nearness
                f[25, at] = max(f[25, at], traits[left, TITLED] + traits[right, TITLED])
                f[26, at] = max(f[26, at], traits[left, WEIGHT] + traits[right, WEIGHT])
                f[27, at] = max(f[27, at], np.float32(evidence.pair_counts[pair]))
                f[28, at] += evidence.pair_values[evidence.pair_rows[pair], LIFT]
                f[29, at], f[30, at] = rating, np.float32(token) - np.float32(start)
                f[31, at] = traits[left, LIFT] + traits[right, LIFT]
        for stem in span(stems.documents, document):
            at = stem - shift
            f[24, at], f[26, at] = squash(f[24, at], 1), squash(f[26, at], 2)
            f[27, at], f[30, at] = squash(f[27, at], 3), squash(f[30, at], 10)
            f[28, at] /= one + abs(f[28, at])
        predict(network, features, first - shift, work, chances[first:last])
    to_chances(chances)


@kernel
def rate_pairs(
    evidence: Evidence,
    ratings: Singles,
    stem_chances: Singles,
    network: Network,
    work: Singles,
    features: Singles,
    chances: Singles,
) -> None:
    """Fill features[feature, pair] and chances[pair]."""
    stems, pairs, traits = evidence.stems, evidence.pairs, evidence.traits
    documents, f = evidence.sentences.documents, features
    for document in range(len(documents) - 1):
        first, last = pairs.documents[document], pairs.documents[document + 1]
        shift = np.uint32(0 if features.shape[1] >= len(chances) + PADDING else first)
        sentence = documents[document]
        origin = stems.sentences[sentence]
        for pair in span(pairs.documents, document):
            at, token, row = pair - shift, pairs.firsts[pair], evidence.pair_rows[pair]
            while token >= stems.sentences[sentence + 1]:
                sentence += 1
            paired = token + 1 < stems.sentences[sentence + 1]
            left, right = stems.tokens[token], stems.tokens[np.uint64(token + paired)]
            one, other = np.sqrt(stem_chances[left]), np.sqrt(stem_chances[right])
            count = np.float32(evidence.pair_counts[pair])
            f[0, at], f[1, at], f[2, at] = one, other, np.sqrt(one * other)
            f[3, at], f[4, at] = squash(count, 3), evidence.pair_titled[pair]
            f[5, at], f[6, at] = count / traits[left, COUNT], count / traits[right, COUNT]
            f[7, at], f[8, at] = ratings[sentence], squash(token - origin, 60)
            f[9, at], f[10, at] = evidence.pair_values[row, IDF], evidence.pair_values[row, RATE]
            f[11, at], f[12, at] = evidence.pair_values[row, LIFT], paired
            f[13, at] = traits[left, CAPITALS] * traits[right, CAPITALS]
            f[14, at], f[15, at] = traits[left, STOP_WORD], traits[right, STOP_WORD]
        predict(network, features, first - shift, work, chances[first:last])
    to_chances(chances)
