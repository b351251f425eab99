import nltk
import pytest

from transforms import GistmillError, Summarizer


def test_scores_are_those_of_nltk(scored, articles, nltk_data):
    tagger, chunker = nltk.PerceptronTagger(), nltk.chunk.ne_chunker()
    for text in [*articles[:4], "Ada Byron met the Bank of England in New York. 東京 is big. ?!"]:
        for sentence, score in zip(*scored(text, "entities"), strict=True):
            tagged = tagger.tag(nltk.word_tokenize(sentence, preserve_line=True))
            nouns = sum(tag.startswith("NN") for _, tag in tagged)
            names = sum(isinstance(part, nltk.Tree) for part in chunker.parse(tagged))
            assert score == pytest.approx((nouns + names) / len(tagged))


def test_position_favours_both_ends(scored, nltk_data):
    text = "It rained. Paris flooded. London did not. It stopped."
    bonus = scored(text, "entities:position=0.5").scores - scored(text, "entities").scores
    assert bonus == pytest.approx([0.5, 0, 0, 0.5])


def test_missing_data_is_reported_before_any_work(monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    with pytest.raises(GistmillError, match="gistmill download"):
        Summarizer(method="entities")
