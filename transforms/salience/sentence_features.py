"""The first network: how much each sentence, beside the others, is like a summary."""

import numpy as np

from transforms.arrays import Offsets, Singles
from transforms.compiled import kernel
from transforms.salience.evidence import (
    CAPITALS,
    FRESH,
    INTRODUCED,
    KNOWN,
    NUMBER,
    SCRIPT,
    STOP_WORD,
    TITLED,
    TOPICAL,
    WEIGHT,
    Evidence,
)
from transforms.salience.network import squash
from transforms.salience.vocabulary import CUE, IDF, LIFT, RATE
from transforms.text.characters import QUOTE, SPACE, kind_at, kind_before
from transforms.text.sentences import Sentences

_AGAINST_THE_MEAN = (CAPITALS, STOP_WORD, IDF, TOPICAL, RATE, LIFT, TITLED, CUE)
_OF_THE_DOCUMENT = (SCRIPT, NUMBER, CAPITALS, LIFT, RATE, KNOWN)


@kernel
def describe_sentences(
    sentences: Sentences, tokens: Offsets, evidence: Evidence, f: Singles
) -> None:
    """Fill f[feature, sentence]. Most features compare a sentence with its document's mean."""
    text, starts, ends, documents = sentences
    _, sums, means, title_sizes = evidence
    for document in range(len(means)):
        first, last, mean = documents[document], documents[document + 1], means[document]
        title, cue = title_sizes[document], 0.0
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
            f[12, s], f[13, s] = squash(total[TOPICAL], title + 1), squash(total[NUMBER], 3)
            f[14, s], cue = cue, total[CUE] / np.sqrt(size + 1)
            f[15, s] = cue
            for index, column in enumerate(_AGAINST_THE_MEAN):
                f[16 + index, s] = total[column] * share - mean[column]
            # The kind of document
            f[24, s], f[25, s] = squash(last - first, 40), squash(title, 3)
            for index, column in enumerate(_OF_THE_DOCUMENT):
                f[26 + index, s] = mean[column]
