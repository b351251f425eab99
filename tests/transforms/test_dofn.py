import dataclasses
import random
from typing import NamedTuple

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import window
from apache_beam.typehints.schemas import named_fields_from_element_type
from apache_beam.utils.windowed_value import PaneInfoTiming

from transforms import GistmillError, Summarize, Summarizer, UsageError, summarize

TEXT = "The bridge closes on Monday. Repairs will take a year. Ferries run in the meantime."
FIRST = "The bridge closes on Monday."
LEAD = {"method": "lead", "sentences": 1}


class Article(NamedTuple):
    id: int
    title: str
    text: str


@dataclasses.dataclass
class Post:
    id: int
    title: str
    text: str


def pipeline():
    return beam.Pipeline(FnApiRunner(), argv=[])


def check(elements, transform, expected):
    with pipeline() as p:
        assert_that(p | beam.Create(elements) | transform, equal_to(expected))


def test_dict_rows_keep_their_other_fields_and_are_not_changed():
    row = {"id": 7, "headline": "<b>Bridge</b>  news", "body": TEXT, "tags": ["a"]}
    with pipeline() as p:
        rows = p | beam.Create([row])
        expected = {"id": 7, "headline": "Bridge news", "tags": ["a"], "summary": FIRST}
        assert_that(rows | Summarize(**LEAD), equal_to([expected]), label="result")
        assert_that(rows, equal_to([row]), label="input")


def test_rows_may_differ_in_their_fields_or_have_no_text():
    rows = [{"text": TEXT}, {"id": 1, "content": None}, {"title": "T", "text": ""}]
    expected = [
        {"title": None, "summary": FIRST},
        {"id": 1, "title": None, "summary": ""},
        {"title": "T", "summary": ""},
    ]
    check(rows, Summarize(**LEAD), expected)


@pytest.mark.parametrize("method", ["salience", "textrank"])
def test_summaries_are_those_of_summarize_over_several_batches(method):
    chance, words = random.Random(0), TEXT.lower().replace(".", "").split()

    def sentence():
        return " ".join(chance.choices(words, k=chance.randint(4, 12))).capitalize() + "."

    texts = [" ".join(sentence() for _ in range(8)) for _ in range(49)]
    summaries = [summarize(text, "Ferries", method=method, chars=100) for text in texts]
    rows = [{"id": n, "title": "Ferries", "text": texts[n % 49]} for n in range(4500)]
    with pipeline() as p:
        results = p | beam.Create(rows) | Summarize(method=method, chars=100)
        pairs = results | beam.Map(lambda row: (row["id"], row["summary"]))
        assert_that(pairs, equal_to([(n, summaries[n % 49]) for n in range(4500)]))


@pytest.mark.parametrize("kind", [beam.Row, Article, Post])
def test_rows_with_a_schema_give_rows_with_a_schema(kind):
    with pipeline() as p:
        results = p | beam.Create([kind(id=7, title="", text=TEXT)]) | Summarize(chars=300)
        fields = named_fields_from_element_type(results.element_type)
        assert fields == [("id", np.int64), ("title", str | None), ("summary", str)]
        assert_that(results, equal_to([beam.Row(id=7, title=None, summary=TEXT)]), label="rows")
        # Grouping needs the schema, and encodes the rows by it.
        groups = results | beam.GroupBy("summary") | beam.Values() | beam.FlatMap(list)
        assert_that(groups | beam.Map(tuple), equal_to([(7, None, TEXT)]), label="groups")


def test_details_fit_the_schema():
    (expected,) = Summarizer(details=True, **LEAD)([TEXT], languages=["de"])
    options = {"details": True, "language_column": "code", **LEAD}
    encoded = Summarize(**options) | beam.GroupBy("language") | beam.Values() | beam.FlatMap(list)
    check(
        [beam.Row(code="de", text=TEXT)],
        encoded | beam.Map(lambda row: row._asdict()),
        [{"code": "de", "title": None, **expected}],
    )


@pytest.mark.parametrize("kind", [pa.Table, pa.RecordBatch])
def test_arrow_comes_back_as_the_same_kind(kind):
    articles = kind.from_pylist([{"id": 7, "title": "News", "text": TEXT}])
    with pipeline() as p:
        results = p | beam.Create([articles]) | Summarize(Summarizer(**LEAD))
        assert results.element_type is kind
        seen = results | beam.Map(lambda batch: (isinstance(batch, kind), batch.to_pylist()))
        assert_that(seen, equal_to([(True, [{"id": 7, "title": "News", "summary": FIRST}])]))


@pytest.mark.parametrize("count", [3, 1100])
def test_timestamps_and_windows_are_kept(count):
    """The larger count fills a batch before the bundle ends."""

    def place(row, time=beam.DoFn.TimestampParam, span=beam.DoFn.WindowParam):
        return row["id"], int(time), int(span.start)

    steps = (
        beam.Map(lambda n: window.TimestampedValue({"id": n, "text": TEXT}, n))
        | beam.WindowInto(window.SlidingWindows(20, 10))
        | Summarize(**LEAD)
        | beam.Map(place)
    )
    expected = [(n, n, n // 10 * 10 - back) for n in range(count) for back in (0, 10)]
    check(range(count), steps, expected)


def test_panes_are_kept():
    steps = (
        beam.WindowInto(window.FixedWindows(10))
        | beam.GroupByKey()
        | beam.MapTuple(lambda _, texts: {"text": " ".join(texts)})
        | Summarize(**LEAD)
        | beam.Map(lambda _, pane=beam.DoFn.PaneInfoParam: pane.timing)
    )
    check([("key", TEXT)], steps, [PaneInfoTiming.ON_TIME])


@pytest.mark.parametrize(
    ("element", "message"),
    [
        (TEXT, "takes dicts, Beam rows or Arrow batches, not str"),
        ({"story": TEXT}, "no text column. Its columns are: story"),
        ({"text": TEXT, "summary": "Mine."}, "column named summary"),
        ({"text": ["A list."]}, "must be strings or None"),
    ],
)
def test_a_wrong_element_is_explained(element, message):
    with pytest.raises(Exception, match=message):
        check([element], Summarize(**LEAD), [])


def test_a_wrong_schema_is_refused_before_the_pipeline_runs():
    with pytest.raises(GistmillError, match="Its columns are: story"):
        pipeline() | beam.Create([beam.Row(story=TEXT)]) | Summarize()


def test_wrong_options_are_refused_at_once():
    with pytest.raises(UsageError, match="Did you mean chars"):
        Summarize(char=300)
    with pytest.raises(UsageError, match="not both"):
        Summarize(Summarizer(), chars=300)
    with pytest.raises(UsageError, match="Give options by name"):
        Summarize("textrank")
