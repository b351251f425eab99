import json

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.reading import rejects
from transforms.errors import GistmillError

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(
    rows=st.lists(st.tuples(st.none() | st.text(), values), min_size=1, max_size=12),
    escaped=st.booleans(),
    separators=st.sampled_from([(",", ":"), (" , ", "\t: ")]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n \n"]),
    unit_bytes=st.integers(16, 400),
)
def test_random_records_come_back_across_block_edges(
    read, tmp_path_factory, rows, escaped, separators, line_end, unit_bytes
):
    lines = [
        json.dumps(
            {"other": other, "text": text, "id": n}, ensure_ascii=escaped, separators=separators
        )
        for n, (text, other) in enumerate(rows)
    ]
    path = tmp_path_factory.mktemp("lines") / "a.jsonl"
    path.write_bytes(line_end.join(lines).encode())
    expected = [{"id": str(n), "text": text} for n, (text, _) in enumerate(rows)]
    assert read(path, unit_bytes=unit_bytes).articles == expected


def test_ids_keep_their_spelling(read, write):
    ids = ['"007"', "1e5", "12345678901234567890123", "1.50", "true"]
    path = write("a.ndjson", "\ufeff" + "".join(f'{{"id":{id},"text":"a"}}\n' for id in ids))
    assert read(path).column("id") == [id.strip('"') for id in ids]


def test_a_key_that_only_a_late_record_has_is_a_column(read, write):
    path = write("a.jsonl", '{"text":"a"}\n' * 50 + '{"text":"b","title":"Late"}\n')
    assert read(path, unit_bytes=64).column("title") == [None] * 50 + ["Late"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        *(
            (line, rejects.NOT_JSON)
            for line in [
                '{"id":"1","text":"cut',
                '{"id":"1","text":"a"},',
                '{"id":"1","text":"a",}',
                '{"id":"1","text":"a"}{"id":"2","text":"b"}',
                '{"id":"1","text":"\\q"}',
                '{"id":"1","text":"\\u12"}',
                '{"id":"1","text":nope}',
                '{"id":"1","x":[1,"text":"a"}',
                "{'id':'1'}",
                "// note",
                "[1]",
            ]
        ),
        ('{"id":"1","text":["a"]}', rejects.NOT_TEXT),
        ('{"id":"1","text":"\\ud83d"}', rejects.UNDECODABLE),
        ('{"id":null,"text":"a"}', rejects.EMPTY_ID),
        ("{}", rejects.EMPTY_ID),
    ],
)
def test_a_bad_line_costs_only_itself(read, write, line, reason):
    result = read(write("a.jsonl", f'{{"id":0,"text":"a"}}\n{line}\n{{"id":2,"text":NaN}}\n'))
    assert result.articles == [{"id": "0", "text": "a"}, {"id": "2", "text": None}]
    assert result.reasons == [(2, reason)]
    assert result.rejects[0]["content"] == line


def test_kept_values_get_one_type_for_the_whole_file(read, write):
    first = {"n": 1, "x": 1, "flag": True, "tags": [], "by": {"a": 1}, "mixed": 1, "bare": {}}
    last = {"n": None, "x": 0.5, "flag": False, "tags": ["t"], "by": {"b": "c"}, "mixed": "one"}
    lines = [json.dumps({"text": "a", **row}) + "\n" for row in [first] * 9 + [last]]
    result = read(write("a.jsonl", "".join(lines)), unit_bytes=100, keep_columns=list(first))
    by = pa.struct({"a": pa.int64(), "b": pa.string()})
    text = pa.string()
    assert result.plan.kept.types == [
        pa.int64(),
        pa.float64(),
        pa.bool_(),
        pa.list_(text),
        by,
        text,
        text,
    ]
    assert (
        result.articles[0].items()
        >= (first | {"by": {"a": 1, "b": None}, "mixed": "1", "bare": "{}"}).items()
    )
    assert result.articles[-1].items() >= (last | {"by": {"a": None, "b": "c"}}).items()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"text":"a"}]', "one JSON object on each line"),
        ('{\n "text": "a"\n}\n', "one JSON object on each line"),
        ('{"text":"a"}\n'.encode("utf-16"), "--encoding"),
        ('{"text":"a"}\n{"text":"b', "record 2, on line 2, .* truncated"),
        ('{"story":"a","url":"b"}\n', "Its columns are: story, url"),
    ],
)
def test_what_cannot_be_read_is_explained(read, write, content, message):
    with pytest.raises(GistmillError, match=message):
        read(write("a.json", content))
