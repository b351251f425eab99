"""The promises, for every method and every budget."""

import math

import pyarrow as pa
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from transforms import Summarizer, summarize
from transforms.methods.registry import METHODS

WORDS = """
the bridge council river Ferry Monday it he but 3.5 U.S. Dr. a I café Zoë ΟΔΟΣ мост AT&T x<y
大桥 维修 です 한국어 สะพาน मंज़ूर 👩‍👩‍👧 🇫🇷🇩🇪 e\u0301 www.example.org <b> </p> &amp;
"""
sentence = st.builds(
    lambda words, end: " ".join(words).capitalize() + end,
    st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=14),
    st.sampled_from([". ", ". ", "! ", '?" ', "。", "\n", "\n\n", " ", "… "]),
)
document = st.one_of(
    st.lists(sentence, max_size=14).map("".join),
    st.lists(sentence, min_size=1, max_size=3).map(lambda parts: "".join(parts * 3)),
    st.text(max_size=60),
)
budget = st.fixed_dictionaries(
    {},
    optional={
        "sentences": st.integers(1, 5),
        "words": st.integers(1, 40),
        "chars": st.integers(1, 250),
        "ratio": st.floats(0.01, 1),
        "word_ratio": st.floats(0.01, 1),
        "threshold": st.floats(0, 3),
        "order": st.sampled_from(["source", "score"]),
        "keep_first": st.booleans(),
    },
)
LENGTHS = {"sentences", "words", "chars", "ratio", "word_ratio", "threshold"}


@pytest.fixture(scope="module", params=[*METHODS, "tfidf:norm=l2+salience"])
def method(request):
    if request.param == "entities":
        request.getfixturevalue("nltk_data")
    return request.param.split("+")


@given(text=document, options=budget)
def test_summaries_are_faithful_total_and_within_budget(method, text, options):
    summarizer = Summarizer(method=method, details=True, **options)
    source = [sentence.text for sentence in summarizer.explain(text).sentences]
    (row,) = summarizer([text])
    summary, picks = row["summary"], row["sentences"]
    texts, indexes = [pick["text"] for pick in picks], [pick["index"] for pick in picks]

    assert bool(summary) == bool(source)
    assert regex.fullmatch(" ?".join(map(regex.escape, texts)), summary)
    if row["language"] not in ("zh", "ja"):
        assert summary == " ".join(texts)
    assert len(set(texts)) == len(texts)
    assert all(math.isfinite(pick["score"]) for pick in picks)

    chars = options.get("chars", math.inf if LENGTHS & options.keys() else 300)
    assert len(summary) <= chars
    assert len(summary.split()) <= options.get("words", math.inf)
    assert len(picks) <= options.get("sentences", math.inf)
    assert len(picks) <= max(1, options.get("ratio", 1) * len(source) + 1e-9)

    if texts != [source[index] for index in indexes]:
        (cut,), whole = texts, source[indexes[0]]
        assert cut.endswith("…") and (len(whole) > chars or "words" in options)
        graphemes = regex.findall(r"\X", whole)
        assert cut[:-1] in ("".join(graphemes[:n]) for n in range(len(graphemes)))
    if options.get("order") == "score":
        assert picks == sorted(picks, key=lambda pick: (-pick["score"], pick["index"]))
    else:
        assert indexes == sorted(indexes)
    if options.get("keep_first") and source:
        assert 0 in indexes


@settings(max_examples=25)
@given(articles=st.lists(st.tuples(document, st.none() | sentence), max_size=6), options=budget)
def test_a_summary_depends_on_its_own_document_alone(method, articles, options):
    texts, titles = [text for text, _ in articles], [title for _, title in articles]
    alone = [summarize(text, title, method=method, **options) for text, title in articles]
    summarizer = Summarizer(method=method, **options)
    assert summarizer(texts, titles) == alone
    shifted = pa.array(["Padding.", *texts[::-1]])[1:]
    assert summarizer(shifted, titles[::-1]).to_pylist() == alone[::-1]


@given(text=st.text(st.characters(exclude_characters="<&", exclude_categories=["C"]), max_size=400))
def test_splitting_loses_no_visible_character(text):
    def visible(text):
        return regex.sub(r"[\s\p{Default_Ignorable_Code_Point}]", "", text)

    found = Summarizer(method="lead").explain(text, "Title").sentences
    assert visible("".join(sentence.text for sentence in found)) == visible(text)


@pytest.mark.parametrize(
    "text",
    [
        "? ! ...",
        "It is. So be it.",
        "One.",
        "Rain falls. " * 30,
        "ALL SHUT. GO HOME.",
        "好。不好。",
    ],
)
def test_odd_documents_get_a_sentence_under_any_threshold(method, text):
    summary = summarize(text, method=method, threshold=100)
    assert summary and summary in text
