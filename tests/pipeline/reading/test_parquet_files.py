import datetime
import gzip
import json
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.reading import rejects, units
from pipeline.reading.articles import read_unit
from pipeline.reading.corpus import read_corpus
from pipeline.reading.options import ReadOptions
from pipeline.reading.planning import plan
from transforms.errors import GistmillError, UsageError


@pytest.fixture
def save(tmp_path):
    def save(name, columns, **settings):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), tmp_path / name, **settings)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "type",
    [
        *(pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary()),
        pa.dictionary(pa.int8(), pa.string()),
    ],
)
def test_ways_of_storing_text(read, save, type):
    column = pa.array(["é", None], type)
    result = read(save("a.parquet", {"id": [7, 2**62], "title": column, "body": column}))
    assert result.articles == [
        {"id": "7", "title": "é", "text": "é"},
        {"id": str(2**62), "title": None, "text": None},
    ]


def test_uuids_are_spelled_as_usual(read, save):
    id = uuid.UUID(int=7)
    path = save("a.parquet", {"id": pa.array([id.bytes], pa.uuid()), "text": ["a"]})
    assert read(path).column("id") == [str(id)]


@pytest.mark.parametrize("type", [pa.binary(), pa.string()])
def test_undecodable_bytes_are_rejects(read, save, type):
    result = read(save("a.parquet", {"id": [1, 2], "text": pa.array([b"a", b"\xff"]).view(type)}))
    assert (result.column("text"), result.reasons) == (["a"], [(2, rejects.UNDECODABLE)])
    assert json.loads(result.rejects[0]["content"]) == {"id": 2, "text": "\\xff"}


def test_files_whose_schemas_differ(read, save, write, tmp_path):
    day = datetime.date(2027, 1, 2)
    save(
        "1.parquet",
        {"id": [1], "title": ["T"], "text": ["a"], "n": pa.array([1], pa.int8()), "tag": [5]},
    )
    save("2.parquet", {"Body": ["b"], "URL": ["u"], "N": [2**40], "day": [day]})
    write("3.csv", "id,text,tag\n3,c,x\n")
    result = read(tmp_path, keep_columns="n,day,tag,title")
    assert result.plan.kept.types[:3] == [pa.int64(), pa.date32(), pa.string()]
    assert result.articles == [
        {"id": "1", "title": "T", "text": "a", "n": 1, "day": None, "tag": "5"},
        {"id": "u", "text": "b", "n": 2**40, "day": day, "tag": None},
        {"id": "3", "text": "c", "n": None, "day": None, "tag": "x"},
    ]


def test_hive_folders_are_columns(read, save, write, tmp_path):
    save("lang=de/_at=a%2Fb/0.parquet", {"id": [1], "text": ["a"]})
    write("lang=fr/_at=__HIVE_DEFAULT_PARTITION__/0.jsonl", '{"id":2,"text":"b"}')
    assert read(tmp_path, language_column="lang", keep_columns="_at").articles == [
        {"id": "1", "text": "a", "_language": "de", "_at": "a/b"},
        {"id": "2", "text": "b", "_language": "fr", "_at": None},
    ]


@pytest.mark.parametrize("row_group_size", [7, 3000])
def test_row_groups_of_any_size_make_even_units(read, save, row_group_size):
    texts = [f"{n:0100}" for n in range(3000)]
    result = read(
        save("a.parquet", {"text": texts}, row_group_size=row_group_size), unit_bytes=20_000
    )
    assert result.column("text") == texts
    assert result.column("id") == [f"a.parquet:{n + 1}" for n in range(3000)]
    assert len(result.plan.units) >= 15
    assert max(unit.size for unit in result.plan.units) < 40_000


def test_large_row_groups_are_copied_only_when_workers_would_idle(save, tmp_path, monkeypatch):
    monkeypatch.setattr(units, "UNIT_BYTES", 10_000)
    path = save("a.parquet", {"text": [f"{n:0100}" for n in range(6000)]}, row_group_size=500)
    few, many = (plan([path], ReadOptions(), str(tmp_path / str(n)), workers=n) for n in (2, 64))
    assert (len(few.units), (tmp_path / "2" / "spool").exists()) == (12, False)
    assert len(many.units) >= 4 * len(few.units)
    assert not {unit.fingerprint for unit in few.units} & {unit.fingerprint for unit in many.units}
    many.discard_spool()
    many.stage(many.units)
    assert sum(len(batch.articles) for unit in many.units for batch in read_unit(unit)) == 6000


@pytest.mark.parametrize(("rows", "length"), [(1000, 50_000), (50_000, 1000)])
def test_a_small_file_that_is_large_once_decoded_comes_in_bounded_batches(
    save, monkeypatch, rows, length
):
    monkeypatch.setattr(units, "UNIT_BYTES", 2 << 20)
    path = save("a.parquet", {"text": pa.repeat("a" * length, rows)})
    batches = [(len(b.articles), b.articles.nbytes) for b in read_corpus([path], ReadOptions())]
    assert sum(count for count, _ in batches) == rows
    assert max(size for _, size in batches) < 6 << 20


def test_compressed_names(read, save, write):
    data = save("a.parquet", {"id": [1], "text": ["a"]}).read_bytes()
    for path in write("b.parquet.gzip", data), write("c.parquet.gz", gzip.compress(data)):
        assert read(path).articles == [{"id": "1", "text": "a"}]


@pytest.mark.parametrize(
    "damage", [lambda d: d[:-20], lambda d: b"", lambda d: d.replace(b"aaa", b"abc", 1)]
)
def test_a_damaged_file_is_named(read, save, write, damage):
    good = save("a.parquet", {"text": ["aaa"]}, write_page_checksum=True, compression="none")
    with pytest.raises(GistmillError, match=r"Cannot read .*b\.parquet"):
        read(write("b.parquet", damage(good.read_bytes())))


def test_wrong_columns_are_explained(read, save):
    path = save("a.parquet", {"id": [1], "url": ["u"], "text": [["a"]], "story": ["b"]})
    with pytest.raises(GistmillError, match="holds list"):
        read(path)
    with pytest.raises(GistmillError, match=r"No input file has a column 'tag'.*id, url, text"):
        read(path, text_column="story", keep_columns="tag")
    with pytest.raises(UsageError, match=r"'id' .* cannot be kept"):
        read(path, text_column="story", id_column="url", keep_columns="id")


def test_strings_from_other_writers(read, shared):
    checked = 0
    for path in (shared / "files" / "parquet-testing").iterdir():
        table = pq.read_table(path)
        for field in table.schema:
            if field.type in (pa.string(), pa.binary()):
                texts = read(path, text_column=field.name).column("text")
                assert texts == table[field.name].cast(pa.string()).to_pylist(), path.name
                checked += 1
    assert checked > 20


def test_nested_columns_are_kept_whole(read, save):
    row = {"by": {"name": "A", "tags": ["x"]}, "unused": {"a": 1, "b": 2}, "text": "a", "id": "1"}
    path = save("a.parquet", {name: [value] for name, value in row.items()})
    assert read(path, keep_columns="by").articles == [{"id": "1", "text": "a", "by": row["by"]}]
