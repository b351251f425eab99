import datetime
import decimal
import json
import uuid

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.delivery.json_text import objects, values


def parsed(column):
    return [json.loads(text) for text in values(column).to_pylist()]


@given(st.lists(st.none() | st.text() | st.text('"\\\n\0\x1f\x7fé')))
def test_text_is_spelled_as_python_spells_it(texts):
    column = pa.array(["skipped", *texts], pa.string())[1:]
    assert values(column).to_pylist() == [json.dumps(t, ensure_ascii=False) for t in texts]


def maybe(strategy):
    return st.none() | strategy


RECORDS = st.fixed_dictionaries(
    {
        "tags": maybe(st.lists(maybe(st.text(max_size=3)), max_size=3)),
        'a "number"': maybe(st.floats(allow_nan=False, allow_infinity=False)),
        "count": maybe(st.integers(-(2**63), 2**63 - 1)),
        "flag": maybe(st.booleans()),
    }
)


@given(st.lists(maybe(st.lists(maybe(RECORDS), max_size=3)), max_size=4))
def test_nested_values_come_back_the_same(rows):
    types = [pa.list_(pa.string()), pa.float64(), pa.int64(), pa.bool_()]
    record = pa.struct(zip(["tags", 'a "number"', "count", "flag"], types, strict=True))
    assert parsed(pa.array([[None], *rows], pa.list_(record))[1:]) == rows


NOON = datetime.datetime(2026, 3, 1, 12)


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (1.0, pa.float32(), "1.0"),
        (float("nan"), pa.float64(), "null"),
        (float("-inf"), pa.float64(), "null"),
        (decimal.Decimal("1.50"), pa.decimal128(5, 2), "1.50"),
        (NOON, pa.timestamp("s"), '"2026-03-01T12:00:00"'),
        (NOON, pa.timestamp("ms", "Asia/Tokyo"), '"2026-03-01T12:00:00.000Z"'),
        (NOON.date(), pa.date32(), '"2026-03-01"'),
        (NOON.time(), pa.time32("s"), '"12:00:00"'),
        (datetime.timedelta(minutes=1), pa.duration("s"), '"60"'),
        (b"\xff\0", pa.binary(), '"/wA="'),
        (uuid.UUID(int=1).bytes, pa.uuid(), f'"{uuid.UUID(int=1)}"'),
        ("a", pa.dictionary(pa.int8(), pa.string()), '"a"'),
        ([(1, "x")], pa.map_(pa.int8(), pa.string()), '{"1":"x"}'),
        ([1, 2], pa.list_(pa.int8(), 2), "[1,2]"),
        (None, pa.null(), "null"),
    ],
)
def test_other_types(value, kind, text):
    assert values(pa.array([None, value], kind)).to_pylist() == ["null", text]


def test_only_optional_members_are_left_out():
    column = pa.array(["x", None])
    made = objects({"a": column, "b": column}, 2, optional=["a"])
    assert made.to_pylist() == ['{"a":"x","b":"x"}', '{"b":null}']
    assert objects({"a": column}, 2, optional=["a"])[1].as_py() == "{}"
