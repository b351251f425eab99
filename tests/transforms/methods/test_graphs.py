"""textrank and lexrank, against networkx."""

from math import log

import networkx as nx
import numpy as np
import pytest
from nltk import edit_distance
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

words_of = TfidfVectorizer(stop_words="english").build_analyzer()


def cosines(sentences):
    return cosine_similarity(TfidfVectorizer(stop_words="english").fit_transform(sentences))


def overlaps(sentences):
    def overlap(a, b):
        shared = len(set(a) & set(b))
        return shared and shared / (log(len(a)) + log(len(b)) or log(2))

    return np.array([[overlap(words_of(a), words_of(b)) for a in sentences] for b in sentences])


def without_loops(weights):
    return weights * (1 - np.eye(len(weights)))


def pagerank(weights, damping=0.85):
    ranks = nx.pagerank(nx.from_numpy_array(weights), damping, max_iter=10_000, tol=1e-12)
    return pytest.approx(list(ranks.values()), abs=1e-6)


@pytest.mark.parametrize("damping", [0, 0.5, 0.85, 0.99])
def test_textrank_by_cosine(scored, documents, damping):
    for text in documents:
        sentences, scores = scored(text, f"textrank:damping={damping}")
        assert scores == pagerank(without_loops(cosines(sentences)), damping)


def test_textrank_by_overlap(scored, documents):
    for text in documents:
        sentences, scores = scored(text, "textrank:similarity=overlap")
        assert scores == pagerank(without_loops(overlaps(sentences)))


def test_textrank_by_levenshtein(scored):
    text = "The cat sat. The cat sat. A dog sat down. Él está aquí. Nothing is like this one."
    sentences, scores = scored(text, "textrank:similarity=levenshtein,damping=0.7")
    weights = np.array([[1 / max(edit_distance(a, b), 1) for a in sentences] for b in sentences])
    assert scores == pagerank(without_loops(weights), 0.7)


@pytest.mark.parametrize(("method", "threshold"), [("lexrank", 0.1), ("lexrank:threshold=.3", 0.3)])
def test_lexrank(scored, documents, method, threshold):
    for text in documents:
        sentences, scores = scored(text, method)
        assert scores == pagerank(1.0 * (cosines(sentences) > threshold))


def test_sentences_that_stand_alike_in_the_graph_tie_exactly(scored):
    text = "Owls hoot. Owls hunt. Bees hum. Bees sting. Bees dance. Fox den. Den cub. Cub paw."
    assert len(set(scored(text, "textrank").scores[:5])) == 1


def test_cosine_needs_no_candidates(scored):
    chain = " ".join(f"Link{n} link{n + 1}." for n in range(700))
    sentences, scores = scored(chain, "textrank")
    assert scores == pagerank(without_loops(cosines(sentences)))
