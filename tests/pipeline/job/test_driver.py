"""Resuming, and reusing what has not changed."""

import errno
import gzip
import os
import random
import shutil

import pyarrow.parquet as pq
import pytest

from pipeline.job import graph
from pipeline.reading.files import InputFile
from pipeline.store import Output
from transforms import Summarizer


def reused(out):
    return Output(out).latest().reused_rows


@pytest.fixture
def before_reading(monkeypatch):
    """Have a function called with each unit's file name, just before a worker reads it."""
    read_unit = graph.read_unit

    def install(hook):
        monkeypatch.setattr(
            graph, "read_unit", lambda unit: (hook(unit.parts[0].file.name), read_unit(unit))[1]
        )

    return install


def test_each_night_equals_a_fresh_run(summaries, corpus, out, tmp_path):
    rng = random.Random(6)
    summaries(corpus, out)
    for night in range(1, 5):
        names = [path.stem for path in sorted(corpus.folder.iterdir())]
        edited, removed = rng.sample(names, 2)
        corpus.write(edited, edition=night)
        (corpus.folder / f"{removed}.csv").unlink()
        corpus.write(f"{rng.choice('abcdef')}{night}")
        assert summaries(corpus, out) == summaries(corpus, tmp_path / f"fresh{night}")
        assert reused(out) == 10


def test_unchanged_files_are_not_opened(summaries, corpus, out, monkeypatch):
    (corpus.folder / "z.csv.gz").write_bytes(gzip.compress(b"id,text\nz,Packed words.\n"))
    summaries(corpus, out)
    corpus.write("b", edition=1)
    opened, open_file = set(), InputFile.open
    monkeypatch.setattr(InputFile, "open", lambda file: (opened.add(file.name), open_file(file))[1])
    assert len(summaries(corpus, out)) == 21
    assert opened == {"b.csv"}


def test_an_edit_that_keeps_size_and_time_is_noticed(summaries, corpus, out):
    path = corpus.write_rows("e", [("e", "", "Old words.")])
    summaries(corpus, out)
    status = path.stat()
    corpus.write_rows("e", [("e", "", "New words.")])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert summaries(corpus, out)[-1]["summary"] == "New words."


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        (["--workers", 1, "--keep-runs", 2, "--max-rejects", 1], 20),
        (["--force"], 0),
        (["--chars", 80], 0),
        (["--details"], 0),
        (["--title-column", "id"], 0),
        (["--keep-columns", "text"], 0),
    ],
)
def test_only_options_that_change_nothing_allow_reuse(summaries, corpus, out, options, rows):
    summaries(corpus, out)
    summaries(corpus, out, *options)
    assert reused(out) == rows


def test_a_new_engine_or_model_reuses_nothing(summaries, corpus, out, monkeypatch):
    summaries(corpus, out)
    monkeypatch.setattr(Summarizer, "fingerprint", "another")
    summaries(corpus, out)
    assert reused(out) == 0


def test_a_damaged_shard_is_made_again(summaries, corpus, out):
    whole = summaries(corpus, out)
    first, second, *_ = sorted(out.glob("current/*.parquet"))
    first.unlink()
    os.truncate(second, 10)
    assert summaries(corpus, out) == whole
    assert reused(out) == 10


def test_a_failed_run_is_resumed(gistmill, summaries, before_reading, corpus, out, tmp_path):
    whole, read = summaries(corpus, tmp_path / "fresh"), []

    def fail_at_the_third(name):
        read.append(name)
        if len(read) == 3:
            raise OSError(errno.EIO, "Input/output error", name)

    before_reading(fail_at_the_third)
    outcome = gistmill("run", corpus, "-o", out, "--workers", 1)
    assert outcome.status == 1
    assert f"Error: {read[2]}: Input/output error." in outcome.stderr
    assert summaries(corpus, out) == whole
    assert set(read[3:]).isdisjoint(read[:2])
    assert reused(out) == 10


def test_a_passing_error_is_retried(summaries, before_reading, corpus, out, monkeypatch):
    monkeypatch.setattr("pipeline.retries.PAUSES", (0,))
    seen = set()

    def fail_once(name):
        if name not in seen:
            seen.add(name)
            raise ConnectionResetError

    before_reading(fail_once)
    assert len(summaries(corpus, out)) == 20


@pytest.mark.parametrize("moment", [1, 4])
def test_a_file_that_changes_during_the_run_is_noticed(
    gistmill, before_reading, corpus, out, moment
):
    read = []

    def edit_the_first(name):
        read.append(name.removesuffix(".csv"))
        if len(read) == moment:
            corpus.write(read[0], edition=1)

    before_reading(edit_the_first)
    outcome = gistmill("run", corpus, "-o", out, "--workers", 1)
    assert outcome.status == 1
    assert f"{read[0]}.csv changed while" in outcome.stderr
    assert not (out / "current").exists()


def test_a_dry_run_shows_the_plan_and_writes_nothing(gistmill, summaries, corpus, out):
    assert gistmill("run", corpus, "-o", out, "--dry-run").status == 0
    assert not out.exists()
    summaries(corpus, out)
    corpus.write("b", edition=1)
    files = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    plan = gistmill("run", corpus, "-o", out, "--dry-run").stdout
    assert [line.split()[0] for line in plan.splitlines()[:4]] == [
        "reuse",
        "read",
        "reuse",
        "reuse",
    ]
    assert "4, of which 3 reused" in plan
    assert "text: text" in plan
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == files


def test_the_output_may_be_oddly_named_inside_the_input_and_moved(summaries, corpus, tmp_path):
    (corpus.folder / "z.csv.gz").write_bytes(gzip.compress(b"id,text\nz,Packed words.\n"))
    out = corpus.folder / "out [1]::*"
    rows = summaries(corpus, out)
    assert summaries(corpus, out, "--force") == rows
    moved = shutil.move(out, tmp_path / "moved")
    assert pq.read_table(moved).to_pylist() == summaries(corpus, moved) == rows
    assert reused(moved) == 21


def test_tables_are_not_encoded_between_the_steps(summaries, corpus, out, monkeypatch):
    measured = []
    monkeypatch.setattr(graph.TableCoder, "encode", None)
    monkeypatch.setattr(graph.TableCoder, "estimate_size", lambda _, t: measured.append(t) or 1)
    summaries(corpus, out)
    assert {"text" in table.column_names for table in measured} == {True, False}
