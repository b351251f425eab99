import gzip
import os

import fsspec
import pytest

from pipeline.reading import units
from pipeline.reading.articles import read_unit
from pipeline.reading.files import InputFile
from pipeline.reading.options import ReadOptions
from pipeline.reading.planning import plan
from transforms.errors import GistmillError

TABLE = "id,text,tag\n" + "".join(f"{n},Text {n},x\n" for n in range(10_000))


@pytest.fixture
def planned(tmp_path, monkeypatch):
    monkeypatch.setattr(units, "UNIT_BYTES", 50_000)

    def planned(options=None, **settings):
        options = ReadOptions(**options or {})
        return plan([tmp_path / "in"], options, str(tmp_path / "work"), **settings)

    return planned


def fingerprints(plan):
    return [unit.fingerprint for unit in plan.units]


def ids(plan):
    batches = [batch for unit in plan.units for batch in read_unit(unit)]
    return [id for batch in batches for id in batch.articles["id"].to_pylist()]


def test_unchanged_files_are_not_opened_again(planned, write, monkeypatch):
    write("in/a.csv", TABLE)
    write("in/b.csv.gz", gzip.compress(TABLE.encode()))
    write("in/c.jsonl", '{"id":1,"text":"a","n":[1]}')
    first = planned({"keep_columns": "n"})
    first.discard_spool()
    with monkeypatch.context() as patch:
        patch.delattr(InputFile, "open")
        second = planned({"keep_columns": "n"})
        second.stage([])
        with pytest.raises(AttributeError):
            planned({"keep_columns": "n"}, force=True)
    assert len(set(fingerprints(first))) == len(first.units) > 6
    assert second.units == first.units
    second.stage(second.units)
    assert len(ids(second)) == 20_001


def test_a_copy_left_short_by_a_crash_is_spooled_again(planned, write, tmp_path):
    write("in/a.csv.gz", gzip.compress(TABLE.encode()))
    planned()
    next((tmp_path / "work" / "spool").iterdir()).write_text("1,a\n")
    again = planned()
    again.stage(again.units)
    assert ids(again) == [str(n) for n in range(10_000)]


def test_copies_of_older_content_do_not_pile_up(planned, write, tmp_path):
    counts = []
    for _ in range(2):
        write("in/a.csv.gz", gzip.compress(TABLE.encode())).rename(tmp_path / "in" / f"{_}.csv.gz")
        planned()
        (tmp_path / "in" / f"{_}.csv.gz").unlink()
        counts.append(len(list((tmp_path / "work" / "spool").iterdir())))
    assert counts[0] == counts[1] > 1


def test_a_damaged_catalog_is_only_slower(planned, write):
    write("in/a.csv", TABLE)
    first = planned()
    write("work/catalog.json", '{"version": 1, "fi')
    assert planned().units == first.units


def test_a_dry_run_writes_nothing(planned, write, tmp_path):
    write("in/a.csv.gz", gzip.compress(TABLE.encode()))
    dry = planned(dry_run=True)
    assert not (tmp_path / "work").exists()
    assert fingerprints(dry) == fingerprints(planned())


def test_content_and_options_change_the_fingerprints(planned, write):
    path = write("in/a.csv", "id,text,tag\n1,old,x\n")
    before, status = fingerprints(planned()), path.stat()
    assert fingerprints(planned({"text_column": "tag"})) != before
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_text("id,text,tag\n1,new,x\n")
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert fingerprints(planned()) != before


@pytest.mark.parametrize("change", [lambda path: path.write_text(TABLE + "x,y,z\n"), os.unlink])
def test_a_file_that_changes_during_a_run_is_noticed(planned, write, change):
    path = write("in/a.csv", TABLE)
    before = planned()
    before.check_unchanged()
    change(path)
    for step in before.check_unchanged, lambda: ids(before):
        with pytest.raises(GistmillError, match=r"a\.csv changed"):
            step()


def test_small_files_are_packed_and_a_new_one_disturbs_few_packs(planned, write):
    for number in range(0, 400, 2):
        header = "id,text,title" if number % 10 else "id,text"
        write(f"in/{number:03}.csv", f"{header}\n{number},a\n")
    before = planned()
    assert ids(before) == [str(number) for number in range(0, 400, 2)]
    assert 20 < len(before.units) < 100
    for batch in (batch for unit in before.units for batch in read_unit(unit)):
        titled = {int(id) % 10 != 0 for id in batch.articles["id"].to_pylist()}
        assert titled == {"title" in batch.articles.column_names}
    write("in/201.csv", "id,text\n201,a\n")
    assert 1 <= len(set(fingerprints(planned())) - set(fingerprints(before))) <= 2


def test_the_spool_may_be_remote(read, write, tmp_path):
    path = write("a.csv.gz", gzip.compress(TABLE.encode()))
    work = f"memory://{tmp_path.name}/work"
    for _ in range(2):
        result = read(path, work=work, unit_bytes=50_000)
        assert result.column("id") == [str(n) for n in range(10_000)]
        result.plan.discard_spool()
    fs, root = fsspec.core.url_to_fs(work)
    assert fs.find(root) == [f"{root}/catalog.json"]
