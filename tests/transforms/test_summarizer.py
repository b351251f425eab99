import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from transforms import GistmillError, Summarizer, UsageError, summarize

FIRST = Summarizer(method="lead", sentences=1)
TEXTS, SUMMARIES = ["One. Two.", None, "Three. Four."], ["One.", "", "Three."]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_arrow_gives_the_same_kind(kind):
    assert FIRST(pa.array(TEXTS, kind)) == pa.array(SUMMARIES, kind)
    assert FIRST(pa.chunked_array([TEXTS, [], TEXTS], kind)) == pa.chunked_array(
        [SUMMARIES * 2], kind
    )
    assert FIRST(pa.array([], kind)) == pa.array([], kind)


@pytest.mark.parametrize("make", [list, iter, pd.Series])
def test_anything_else_gives_a_list(make):
    assert FIRST(make(TEXTS)) == SUMMARIES


def test_messy_python_values():
    assert FIRST(["Half \ud83d emoji.", float("nan"), 1984]) == ["Half \ufffd emoji.", "", "1984"]


@pytest.mark.parametrize("make", [pa.table, pa.record_batch])
def test_a_table_keeps_its_other_columns(make):
    articles = make({"id": [1, 2, 3], "Headline": ["<b>A</b>", " ", None], "Body": TEXTS})
    expected = make({"id": [1, 2, 3], "Headline": ["A", None, None], "summary": SUMMARIES})
    assert FIRST.table(articles) == expected


def test_a_column_is_never_overwritten():
    with pytest.raises(GistmillError, match="column named summary"):
        FIRST.table(pa.table({"text": TEXTS, "summary": TEXTS}))


def test_slices_and_threads_change_nothing():
    texts = [f"Bridge {n} is shut for a week. " * (n % 50) + "Ferries run." for n in range(4000)]
    summarizer = Summarizer()
    with ThreadPoolExecutor(4) as pool:
        parts = pool.map(summarizer, (texts[n : n + 125] for n in range(0, len(texts), 125)))
    assert [summary for part in parts for summary in part] == summarizer(texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sentence": 2}, "Did you mean sentences"),
        ({"sentences": 0}, "--sentences must be a whole number"),
        ({"ratio": 30}, "--ratio must be .* at most 1, not 30"),
        ({"method": "best"}, "The methods are: salience"),
        ({"method": "tfidf:norm=l3"}, "norm must be one of"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(UsageError, match=message):
        summarize("Text.", **options)


@pytest.mark.parametrize("arguments", [("One text.",), (["a", "b"], ["title"]), ([{"a": 1}],)])
def test_wrong_arguments(arguments):
    with pytest.raises(UsageError):
        FIRST(*arguments)


def test_the_fingerprint_follows_the_options_and_survives_pickling():
    options = [{}, {"chars": 200}, {"method": "tfidf"}, {"method": "tfidf:norm=l2"}, {"boost": "a"}]
    prints = [Summarizer(**each).fingerprint for each in options]
    assert len(set(prints)) == len(options)
    assert pickle.loads(pickle.dumps(Summarizer())).fingerprint == prints[0]


def test_summarize_imports_no_slow_library():
    code = (
        "import sys; from transforms import summarize; summarize('One. Two.');"
        "print({'apache_beam', 'nltk', 'sklearn'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == "set()\n"


def test_arrow_strings_that_are_not_utf8_are_refused():
    with pytest.raises(UsageError, match="UTF8"):
        FIRST(pa.array([b"Cut \xf0"]).view(pa.string()))


def test_a_very_short_first_sentence_does_not_see_its_neighbour():
    text, lead = "01\n\n今天天气很好。我们去公园。", Summarizer(method="lead")
    assert lead(["前文。", text])[1] == lead([text])[0]
