import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from transforms import Summarizer, UsageError

BOUNDED = [
    "textrank:similarity=overlap,",
    "textrank:similarity=levenshtein,",
    "lexrank:",
    "lsa:",
    "sumbasic:",
    "kl:",
]


@pytest.mark.parametrize("method", BOUNDED)
def test_a_long_document_is_scored_as_its_most_central_sentences(scored, articles, method):
    sentences, scores = scored(" ".join(articles[:3]), method + "candidates=6")
    cosines = cosine_similarity(TfidfVectorizer(stop_words="english").fit_transform(sentences))
    central = np.sort(np.argsort(cosines.diagonal() - cosines.sum(1))[:6])
    alone = scored("\n\n".join(sentences[s] for s in central), method)
    assert scores[central].tolist() == alone.scores.tolist()
    assert not np.delete(scores, central).any()


@pytest.mark.parametrize("method", BOUNDED)
def test_a_long_neighbour_changes_nothing(documents, method):
    summarizer = Summarizer(method=method + "candidates=10", details=True)
    texts = ["", *documents, "It is so. So it is. " * 9, None]
    assert summarizer(texts) == [summarizer([text])[0] for text in texts]


def test_the_limit_has_a_limit():
    with pytest.raises(UsageError, match="candidates must be at most 2000"):
        Summarizer(method="lsa:candidates=50000")
