"""NLTK's English part-of-speech tagger and named-entity chunker."""

import functools
import threading
from typing import Any

import nltk
import numpy as np
from nltk.chunk.named_entity import NEChunkParserTagger
from nltk.classify.maxent import load_maxent_params

CHUNKER = "chunkers/maxent_ne_chunker_tab/english_ace_multiclass/"
RESOURCES = ("taggers/averaged_perceptron_tagger_eng/", CHUNKER, "corpora/words/")

_LOADING = threading.Lock()


class _Classifier:
    """The chunker's model, with the weights of all labels in one row for each feature.

    NLTK's own classifier gives the same labels, but looks every feature up again for each label.
    """

    def __init__(self) -> None:
        weights, mapping, labels, always_on = load_maxent_params(nltk.data.find(CHUNKER))
        self.labels = sorted(labels, reverse=True)  # NLTK gives a tie to the last
        columns = {label: column for column, label in enumerate(self.labels)}
        self.rows: dict[tuple[str, Any], int] = {}
        rows = [self.rows.setdefault(key[:2], len(self.rows) + 1) for key in mapping]
        self.weights = np.zeros((len(self.rows) + 1, len(labels)))  # row 0: an unknown feature
        self.weights[rows, [columns[key[2]] for key in mapping]] = weights[list(mapping.values())]
        self.biases = weights[[always_on[label] for label in self.labels]]

    def classify(self, features: dict[str, Any]) -> str:
        rows = [self.rows.get(feature, 0) for feature in features.items()]
        return self.labels[(self.weights.take(rows, 0).sum(0) + self.biases).argmax()]


@functools.cache
def _load() -> tuple[Any, Any]:
    chunker = NEChunkParserTagger(classifier=_Classifier())
    chunker.tag([("Paris", "NNP")])  # Reads the word list, which two threads may not do at once.
    return nltk.PerceptronTagger(), chunker


def count_parts(sentence: str) -> tuple[int, int, int]:
    """A sentence's nouns, named entities and tokens."""
    with _LOADING:
        tagger, chunker = _load()
    tagged = tagger.tag(nltk.word_tokenize(sentence, preserve_line=True))
    entities, before = 0, "O"
    for _, label in chunker.tag(tagged):  # O, or B- to begin or I- to continue, and the kind
        entities += label != "O" and (label[0] == "B" or label[2:] != before[2:])
        before = label
    return sum(tag.startswith("NN") for _, tag in tagged), entities, len(tagged)
