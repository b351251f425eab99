"""The first network: how much each sentence, beside the others, is like a summary."""

import numpy as np

from transforms.arrays import Ids, Offsets, Singles, span
from transforms.compiled import helper, kernel
from transforms.salience.evidence import (
    CAPITALS,
    KNOWN,
    NUMBER,
    PAIR_TRAITS,
    RECURS,
    STEM_TRAITS,
    STOP_WORD,
    TITLED,
    TOPICAL,
    WEIGHT,
    Evidence,
)
from transforms.salience.network import squash
from transforms.salience.vocabulary import CUE, IDF, LIFT, RATE
from transforms.text.characters import QUOTE, SPACE, kind_at, kind_before

# The columns of a sentence's sums over its tokens: the stems' traits, then from PAIR the pairs',
# then the number of stems that appear here first, and their weight.
PAIR = STEM_TRAITS
FRESH, INTRODUCED, SUMS = range(PAIR + PAIR_TRAITS, PAIR + PAIR_TRAITS + 3)

_AGAINST_THE_MEAN = (CAPITALS, STOP_WORD, IDF, TOPICAL, RATE, LIFT, PAIR + LIFT, PAIR + RECURS)
_OF_THE_DOCUMENT = (PAIR + KNOWN, NUMBER, CAPITALS, LIFT, RATE, KNOWN)


@kernel
def add_up(evidence: Evidence, sums: Singles, means: Singles) -> None:
    """Fill sums[sentence, SUMS] over tokens, and means[document, SUMS]. Both start at zero."""
    stems, documents = evidence.stems, evidence.sentences.documents
    for document in range(len(means)):
        stem, mean = stems.documents[document], means[document]
        for sentence in range(documents[document], documents[document + 1]):
            total = sums[sentence]
            _add_traits(evidence.stem_traits, stems.tokens, stems.sentences, sentence, total)
            tokens = evidence.pairs.tokens
            _add_traits(evidence.pair_traits, tokens, stems.sentences, sentence, total[PAIR:])
            end = stems.sentences[sentence + 1]
            while stem < stems.documents[document + 1] and stems.firsts[stem] < end:
                total[FRESH] += np.float32(1)
                total[INTRODUCED] += evidence.stem_traits[stem, WEIGHT]
                stem += 1
            for column in range(SUMS):
                mean[column] += total[column]
        size = stems.sentences[documents[document + 1]] - stems.sentences[documents[document]]
        for column in range(SUMS):
            mean[column] /= max(size, 1)


@helper
def _add_traits(traits: Singles, tokens: Ids, groups: Offsets, sentence: int, out: Singles) -> None:
    """Eight sums at a time, which then stay in registers."""
    for first in range(0, traits.shape[1], 8):
        a = b = c = d = e = f = g = h = np.float32(0)
        for token in span(groups, sentence):
            row = traits[tokens[token], first:]
            a, b, c, d = a + row[0], b + row[1], c + row[2], d + row[3]
            e, f, g, h = e + row[4], f + row[5], g + row[6], h + row[7]
        for offset, total in enumerate((a, b, c, d, e, f, g, h)):
            out[first + offset] = total


@kernel
def describe_sentences(evidence: Evidence, sums: Singles, means: Singles, f: Singles) -> None:
    """Fill f[feature, sentence]. Most features compare a sentence with its document's mean."""
    text, starts, ends, documents = evidence.sentences
    tokens = evidence.stems.sentences
    for document in range(len(means)):
        first, last, mean = documents[document], documents[document + 1], means[document]
        title, cue = evidence.title_sizes[document], 0.0
        for s in range(first, last):
            size, total = tokens[s + 1] - tokens[s], sums[s]
            share, topic = 1 / (size + 2), mean[WEIGHT] + 0.01
            # Place and form
            f[0, s], f[1, s] = squash(s - first, 2), squash(s - first, 15)
            f[2, s], f[3, s] = (s - first) / (last - first), squash(tokens[s] - tokens[first], 60)
            f[4, s], f[5, s] = squash(last - 1 - s, 3), squash(size, 20)
            f[6, s] = text[starts[s] - 1] < SPACE
            f[7, s] = (kind_at(text, starts[s]) | kind_before(text, ends[s])) & QUOTE != 0
            # Words
            f[8, s], f[9, s] = total[NUMBER] * share, total[FRESH] * share
            f[10, s], f[11, s] = total[WEIGHT] * share / topic, total[INTRODUCED] * share / topic
            f[12, s], f[13, s] = squash(total[TOPICAL], title + 1), total[PAIR + TITLED] * share
            f[14, s], cue = cue, (total[CUE] + total[PAIR + CUE]) / np.sqrt(size + 1)
            f[15, s] = cue
            for index, column in enumerate(_AGAINST_THE_MEAN):
                f[16 + index, s] = total[column] * share - mean[column]
            # The kind of document
            f[24, s], f[25, s] = squash(last - first, 40), squash(title, 3)
            for index, column in enumerate(_OF_THE_DOCUMENT):
                f[26 + index, s] = mean[column]
