"""Blends and --boost."""

import numpy as np
import pytest
from sklearn.preprocessing import minmax_scale

from transforms import Summarizer, UsageError, summarize
from transforms.methods.registry import METHODS


def test_a_blend_is_the_weighted_mean_on_one_scale(scored, articles):
    for text in articles:
        tfidf, lead = (minmax_scale(scored(text, name).scores) for name in ("tfidf", "lead"))
        blend = scored(text, ["tfidf:weight=3", "lead"]).scores
        assert blend == pytest.approx((3 * tfidf + lead) / 4, abs=1e-7)


def test_a_method_that_cannot_tell_sentences_apart_adds_no_noise(scored):
    text = "Owls hoot at dusk. Owls hunt mice. Bees hum loudly. Bees sting bears."
    assert scored(text, ["textrank", "lead"]).picks == [0, 1, 2]


def test_a_weight_of_zero_leaves_a_method_out(articles):
    assert Summarizer(method=["lead", "luhn:weight=0"])(articles) == Summarizer(method="lead")(
        articles
    )
    with pytest.raises(UsageError, match="weight is above 0"):
        Summarizer(method="lead:weight=0")


def test_blends_and_boosts_depend_on_their_own_document_alone(documents):
    summarizer = Summarizer(method=["lexrank", "luhn:weight=2"], boost="ferry", details=True)
    texts = [None, *documents, "", "..."]
    assert summarizer(texts) == [summarizer([text])[0] for text in texts]
    assert summarizer([]) == []


def test_every_part_shapes_the_fingerprint():
    choices = [
        {"method": ["lead", "luhn"]},
        {"method": ["lead", "luhn:weight=2"]},
        {"method": ["lead", "luhn:min_count=3"]},
        {"method": ["lead", "luhn"], "boost": "ferry"},
    ]
    prints = [Summarizer(**options).fingerprint for options in choices * 2]
    assert len(set(prints)) == len(choices)


@pytest.mark.parametrize(
    "method", [*sorted(METHODS.keys() - {"keywords"}), ["lead", "textrank"]], ids=str
)
def test_boost_brings_a_sentence_in_with_every_method(request, articles, method):
    if method == "entities":
        request.getfixturevalue("nltk_data")
    aside = "It was also said that there might be a zeppelin there before very long."
    text = f"{articles[0]}\n\n{aside}"
    assert summarize(text, method=method, sentences=1, boost="Zeppelin") == aside


@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"entities"}))
def test_boost_leaves_other_documents_as_they_were(articles, method):
    plain, boosted = (Summarizer(method=method, details=True, boost=b) for b in ([], "zeppelin"))
    articles = [*articles, " ".join(articles)]
    assert boosted(articles) == plain(articles)


def test_more_of_the_terms_come_first_and_repeats_earn_nothing(scored):
    text = "None here. Tax upon tax upon tax. A ferry came. The ferry tax rose."
    assert np.argsort(-scored(text, "lead", boost="tax,ferry").scores).tolist() == [3, 1, 2, 0]


@pytest.mark.parametrize(
    ("boost", "decoy", "wanted"),
    [
        ("art", "The party starts with artists.", "They like ART."),
        ("net  income", "The income was net.", "Net income rose."),
        ("covid-19", "Covid hit 19 towns.", "COVID-19 spread."),
        ("$AAPL", "Shares fell.", "Then AAPL rose."),
        ("C++", "We use C here.", "We use C++ there."),
        ("цены", "Сцены были пусты.", "Цены выросли."),
        ("人工智能", "工人很有智慧。", "他研究人工智能技术。"),
        ("猫", "他喜欢小狗。", "这只猫很小。"),
        ("삼성", "주가가 내렸다.", "삼성은 발표했다."),
    ],
)
def test_boost_finds_whole_words_and_phrases(boost, decoy, wanted):
    assert summarize(f"{decoy} {wanted}", method="lead", sentences=1, boost=boost) == wanted


def test_a_boost_with_no_word_is_refused():
    with pytest.raises(UsageError, match="no letter or digit"):
        Summarizer(boost="++")
