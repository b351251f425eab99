import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer


def svd(sentences, norm):
    rows = TfidfVectorizer(stop_words="english", norm=norm).fit_transform(sentences)
    _, values, vectors = np.linalg.svd(rows.toarray().T, full_matrices=False)
    return values[values > 1e-6], vectors[values > 1e-6]


@pytest.mark.parametrize("norm", [None, "l2"])
def test_each_topic_picks_the_sentence_that_loads_most_on_it(scored, documents, norm):
    compared = 0
    for text in documents:
        result = scored(text, f"lsa:norm={norm}")
        values, vectors = svd(result.sentences, norm)
        assert len(result.picks) == len(values)
        for topic, loadings in enumerate(abs(vectors).round(8)):
            if np.isclose(values, values[topic]).sum() > 1:
                break  # Equal singular values leave their vectors undefined.
            loadings[result.picks[:topic]] = -1
            assert result.picks[topic] == loadings.argmax()
            compared += 1
    assert compared > 100


def test_length_is_that_of_steinberger_and_jezek(scored, documents):
    for text in documents:
        sentences, scores = scored(text, "lsa:length")
        values, vectors = svd(sentences, "l2")
        strong = values >= values[0] / 2 - 1e-9
        lengths = np.linalg.norm(values[strong, None] * vectors[strong], axis=0)
        assert scores == pytest.approx(lengths, abs=1e-8)


def test_unrelated_sentences_of_equal_weight_keep_their_order(scored):
    assert scored("Owls hoot. Bees hum. Snow fell. Rain stopped.", "lsa").picks == [0, 1, 2, 3]
