import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import minmax_scale

from transforms import Summarizer
from transforms.arrays import as_strings

keywords_of = CountVectorizer(stop_words="english").build_analyzer()


def words_of(text):
    return re.findall(r"\w+", text.lower())


def corpus_idf(sentences):
    """What the model holds for each word. Terms are numbered as they first occur."""
    text = " ".join(sentences)
    (outcome,) = Summarizer(method="lead").engine.run(*map(as_strings, ([text], ["A"], ["en"])))
    return dict(zip(dict.fromkeys(words_of(text)), outcome.batch.corpus_idf(), strict=True))


@pytest.mark.parametrize("boost", [[], ["ferry", "was"]])
def test_scores_follow_the_formula(scored, documents, boost):
    for text in documents:
        sentences, scores = scored(text, "keywords", boost=boost)
        idf, counts = corpus_idf(sentences), Counter(keywords_of(" ".join(sentences)))
        weights = {word: count * idf[word] for word, count in counts.items()}
        weights |= dict.fromkeys(boost, max(weights.values()))
        parts = []
        for place, words in enumerate(map(words_of, sentences)):
            found = [(at, weights[word]) for at, word in enumerate(words) if word in weights]
            mean = np.mean([weight for _, weight in found] or [0])
            density = sum(a * b / (j - i) ** 2 for (i, a), (j, b) in pairwise(found))
            parts.append([mean, density, 1 / (1 + place)])
        assert scores == pytest.approx(minmax_scale(parts) @ [1 / 2, 1 / 4, 1 / 4], abs=1e-8)


def test_a_word_that_is_rare_in_the_corpus_weighs_more(scored):
    assert scored("It is so. People said. Zeppelin mooring.", "keywords").picks[0] == 2


def test_a_boosted_stop_word_counts_in_a_text_with_no_keywords(scored):
    assert scored("It is so. We were. They are not.", "keywords", boost="not").picks[0] == 2
