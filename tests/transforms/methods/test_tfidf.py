import pytest
from sklearn.feature_extraction.text import TfidfVectorizer


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("tfidf", {}),
        ("tfidf:norm=l2", {"norm": "l2"}),
        ("tfidf:norm=none,sublinear", {"norm": None, "sublinear_tf": True}),
        ("tfidf:norm=none,smooth_idf=false", {"norm": None, "smooth_idf": False}),
        ("tfidf:norm=l2,stop_words=none", {"norm": "l2", "stop_words": None}),
    ],
)
def test_scores_are_those_of_scikit_learn(scored, documents, method, settings):
    vectorizer = TfidfVectorizer(**{"stop_words": "english", "norm": "l1", **settings})
    for text in [*documents, "Él está aquí, señor. The café's 3.5% rise_up. Ünd so CAFÉ a b."]:
        sentences, scores = scored(text, method)
        weights = vectorizer.fit_transform(sentences).toarray()
        assert scores == pytest.approx(weights.sum(1) / (weights > 0).sum(1).clip(1), abs=1e-9)
