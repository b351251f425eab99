"""luhn, sumbasic and kl, against their papers' steps."""

import re
from collections import Counter
from statistics import mean

import pytest
from scipy.stats import entropy
from sklearn.feature_extraction.text import CountVectorizer

words_of = CountVectorizer(stop_words="english").build_analyzer()


@pytest.mark.parametrize("least", [2, 3])
def test_luhn(scored, documents, least):
    for text in documents:
        sentences, scores = scored(text, f"luhn:min_count={least}")
        counts = Counter(words_of(" ".join(sentences)))
        for sentence, score in zip(sentences, scores, strict=True):
            words = re.findall(r"\w+", sentence.lower())
            marks = "".join("x" if counts[word] >= least else "-" for word in words)
            clusters = re.findall("x(?:-{0,4}x)*", marks)
            best = max((each.count("x") ** 2 / len(each) for each in clusters), default=0)
            assert score == pytest.approx(best)


def test_sumbasic(scored, documents):
    for text in documents:
        result = scored(text, "sumbasic")
        left = {s: words for s, words in enumerate(map(words_of, result.sentences)) if words}
        counts = Counter(words_of(" ".join(result.sentences)))
        chances = {word: count / counts.total() for word, count in counts.items()}
        for pick in result.picks[: min(len(left), 10)]:
            top = max(chances[word] for words in left.values() for word in words)
            means = {
                s: mean(chances[word] for word in words)
                for s, words in left.items()
                if max(chances[word] for word in words) > top * (1 - 1e-9)
            }
            assert pick == min(s for s in means if means[s] > max(means.values()) * (1 - 1e-9))
            chances |= {word: chances[word] ** 2 for word in left.pop(pick)}


@pytest.mark.parametrize("smoothing", [0.1, 1])
def test_kl(scored, documents, smoothing):
    for text in documents:
        result = scored(text, f"kl:smoothing={smoothing}")
        counts = CountVectorizer(stop_words="english").fit_transform(result.sentences).toarray()
        left, said = [s for s, row in enumerate(counts) if row.any()], smoothing
        assert sorted(result.picks) == left
        for pick in result.picks:
            divergences = entropy(counts.sum(0), said + counts[left], axis=1)
            assert pick == left.pop(divergences.round(9).argmin())
            said = said + counts[pick]
