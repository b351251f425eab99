import errno
import json
import os
import threading
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.store import Output


def failing(number):
    def fail(*args, **kwargs):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize("name", ["thesis.docx", "_work/notes.txt", "current/part-0.parquet"])
def test_a_folder_that_holds_something_else_is_refused(gistmill, corpus, out, name):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("mine")
    before = set(out.rglob("*"))
    outcome = gistmill("run", corpus, "-o", out, "--replace", "--force")
    assert outcome.status == 1
    assert f"did not write: {name.partition('/')[0]}." in outcome.stderr
    assert set(out.rglob("*")) == before


def test_a_stray_file_that_readers_would_take_for_output_is_refused(
    gistmill, summaries, corpus, out
):
    summaries(corpus, out)
    (out / "extra.parquet").touch()
    assert "extra.parquet" in gistmill("run", corpus, "-o", out).stderr


def test_pruning_keeps_the_newest_runs_and_whatever_is_not_ours(summaries, corpus, out):
    summaries(corpus, out)
    theirs = [(out / "current").resolve() / "notes.txt", out / "_runs" / "mine", out / ".DS_Store"]
    for path in theirs:
        path.touch()
    ids = []
    for _ in range(4):
        rows = summaries(corpus, out, "--keep-runs", 2)
        ids.append(Output(out).latest().id)
    assert [run.id for run in Output(out).history()] == [ids[3], ids[2]]
    assert {path.relative_to(out).parts[1] for path in out.rglob("*.parquet")} == {ids[3], ids[2]}
    assert all(path.exists() for path in theirs)
    assert summaries(corpus, out, "--keep-runs", 1) == rows


def test_a_reader_never_mixes_two_runs(summaries, corpus, out):
    options = [["--chars", 70], ["--chars", 140]]
    wholes = [summaries(corpus, out, *each) for each in options]
    seen, done = [], threading.Event()

    def read():
        while not done.wait(0.002):
            try:
                seen.append(pq.read_table(out).to_pylist())
            except (OSError, pa.ArrowInvalid):
                continue

    reader = threading.Thread(target=read)
    reader.start()
    try:
        for each in options * 3:
            summaries(corpus, out, *each)
    finally:
        done.set()
        reader.join()
    assert all(whole in seen for whole in wholes)
    assert all(rows in wholes for rows in seen if rows)


def test_a_disk_without_links_still_has_a_commit(summaries, corpus, out, monkeypatch):
    monkeypatch.setattr(os, "link", failing(errno.EPERM))
    monkeypatch.setattr(os, "symlink", failing(errno.EPERM))
    assert summaries(corpus, out) == summaries(corpus, out)
    assert [run.reused_rows for run in Output(out).history()] == [20, 0]


def test_any_fsspec_file_system_can_hold_the_output(summaries, corpus, out):
    url = f"memory://{uuid.uuid4()}/out[1]"
    assert summaries(corpus, url) == summaries(corpus, url) == summaries(corpus, out)
    assert [run.reused_rows for run in Output(url).history()] == [20, 0]


def test_a_full_disk_gets_a_clear_error(gistmill, summaries, corpus, out, monkeypatch):
    before = summaries(corpus, out)
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    outcome = gistmill("run", corpus, "-o", out, "--chars", 99)
    assert outcome.status == 1
    assert f"Cannot write {out}/" in outcome.stderr
    assert outcome.stderr.endswith("device.\nFree some space, then run the same command again.\n")
    assert pq.read_table(out).to_pylist() == before


def test_an_output_that_cannot_be_a_folder_gets_a_clear_error(gistmill, corpus, out):
    out.write_text("mine")
    for target in (out, out / "below"):
        outcome = gistmill("run", corpus, "-o", target)
        assert outcome.status == 1
        assert f"{target}: Not a directory" in outcome.stderr
    assert out.read_text() == "mine"


@pytest.mark.parametrize(
    ("content", "words"), [(json.dumps({"format": 99}), "format 99"), ('{"form', "is damaged")]
)
def test_an_unreadable_manifest_deletes_nothing(gistmill, summaries, corpus, out, content, words):
    before = summaries(corpus, out)
    (out / "_latest.json").write_text(content)
    assert words in gistmill("run", corpus, "-o", out).stderr
    assert pq.read_table(out).to_pylist() == before
