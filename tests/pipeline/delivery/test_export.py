import hashlib
import json
import subprocess

import pytest

from pipeline.store import Output
from pipeline.store.folder import Folder

URLS = [(f"https://example.org/{n}?q=é", "Ferry", f"The ferry leaves at {n}.") for n in range(3)]


def test_json_lines_hold_every_row_in_order(night, export):
    expected = night()
    assert export() == [[{"id": id} | document for id, document in expected.items()], []]


def test_bulk_files_hold_partial_updates_and_deletions(corpus, night, export):
    corpus.write_rows("e", [("1", "Old", "One."), ("2", "Gone", "Two.")])
    night()
    corpus.write_rows("e", [("1", "", "One again.")])
    night()
    assert export("--format=opensearch", "--since=previous") == [
        [{"update": {"_id": "1"}}, {"doc": {"summary": "One again."}, "doc_as_upsert": True}],
        [{"delete": {"_id": "2"}}],
    ]


def test_fields_choose_and_rename_and_decide_what_has_changed(corpus, night, export):
    for file in corpus.folder.iterdir():
        file.unlink()
    header = ("id", "title", "text", "section")
    corpus.write_rows("a", [("1", "T", "One.", "news"), ("2", "T", "Two.", "news")], header)
    night("--keep-columns=section", "--details")
    corpus.write_rows("a", [("1", "T", "One.", "sport"), ("2", "T", "Two!", "news")], header)
    night("--keep-columns=section", "--details")
    assert export("--since=previous")[0] == [
        {"id": "1", "title": "T", "summary": "One.", "section": "sport"},
        {"id": "2", "title": "T", "summary": "Two!", "section": "news"},
    ]
    fields = ["--field=summary=snippet", "--field=id=pk"]
    assert export("--since=previous", *fields)[0] == [{"pk": "2", "snippet": "Two!"}]
    assert export("--field=sentences")[0][0]["sentences"][0]["text"] == "One."


@pytest.mark.parametrize("format", ["jsonl", "opensearch"])
def test_files_are_split_by_size_and_replace_an_earlier_export(night, export, tmp_path, format):
    night()
    whole = export("--format", format)
    assert export("--format", format, "--file-size=0.001") == whole
    files = sorted((tmp_path / "export").glob("*.ndjson"))
    assert len(files) > 5
    assert all(f.stat().st_size <= 1000 and f.read_bytes().endswith(b"\n") for f in files)
    assert json.loads((tmp_path / "export/_export.json").read_text())["rows"] == [
        f.name for f in files
    ]
    assert export("--format", format, "--file-size=0.00001") == whole
    assert export("--format", format) == whole


@pytest.mark.parametrize(
    ("format", "id"), [("jsonl", "a/b"), ("jsonl", "x" * 512), ("opensearch", "é" * 257)]
)
def test_refused_ids_stop_the_export(corpus, night, gistmill, out, tmp_path, format, id):
    corpus.write_rows("z", [(id, "T", "Text."), ("x" * 511, "T", "Text.")])
    night()
    outcome = gistmill("export", out, "-o", tmp_path / "export", "--format", format)
    assert outcome.status == 1
    assert all(part in outcome.stderr for part in ("1 of 22 ids", id[:20], "--safe-ids"))
    assert not (tmp_path / "export").exists()


def test_safe_ids_stand_beside_the_originals(corpus, night, export):
    keys = [hashlib.sha256(row[0].encode()).hexdigest()[:32] for row in URLS]
    corpus.write_rows("z", URLS)
    night()
    row = export("--safe-ids")[0][-1]
    assert (row["id"], row["safe_id"]) == (URLS[-1][0], keys[-1])
    action, change = export("--safe-ids", "--format=opensearch")[0][-2:]
    assert (change["doc"]["id"], action["update"]["_id"]) == (URLS[-1][0], keys[-1])
    corpus.write_rows("z", URLS[1:])
    night()
    assert export("--safe-ids", "--since=previous") == [[], [keys[:1]]]
    assert export("--since=previous") == [[], []]


@pytest.mark.parametrize(
    ("name", "good", "broken"),
    [
        ("z.csv", "id,text\nx,Fine.\n", "id,text\nx,Not,fine.\n"),
        ("z.csv", "text,id\nFine.,x\n", "text,id\nNot,fine.,x\n"),
        (
            "z.jsonl",
            '{"id": "x", "text": "Fine."}\n',
            '{"id": "y", "text": "Y."}\n{"id": "x", "te\n',
        ),
    ],
)
def test_a_rejected_row_is_not_gone(corpus, night, export, name, good, broken):
    (corpus.folder / name).write_text(good)
    assert "x" in night()
    (corpus.folder / name).write_text(broken)
    assert "x" not in night()
    assert export("--since=previous")[1] == []


def test_only_the_shards_that_matter_are_read(corpus, night, export, out, monkeypatch):
    corpus.write_rows("e", [("a-0", "Again", "This one is the last.")])
    night()
    corpus.write("c", edition=1)
    corpus.write("d")  # Written again, with the same content.
    corpus.write_rows("e", [("other", "T", "So a-0 in the first file is the last now.")])
    expected = night()
    read, original = set(), Folder.read
    monkeypatch.setattr(Folder, "read", lambda self, name: read.add(name) or original(self, name))
    rows, gone = export("--since=previous")
    assert [row["id"] for row in rows] == ["a-0", *(f"c-{n}" for n in range(5)), "other"]
    assert (rows[0]["summary"], gone) == (expected["a-0"]["summary"], [])
    new, old = Output(out).history()
    summaries = {name for name in read if name.endswith(".parquet")}
    assert summaries == {new.file(0), new.file(2), new.file(4), old.file(2), old.file(4)}


def test_wrong_requests_are_explained_and_write_nothing(corpus, night, gistmill, out, tmp_path):
    (corpus.folder / "z.csv").write_text("text\nA row with no id.\n")
    night()
    target, before = tmp_path / "export", sorted(out.iterdir())
    for options, status, message in [
        (["-o", target, "--since=previous"], 1, "--id-column"),
        (["-o", target, "--field=body"], 2, "It has: id, title, summary"),
        (["-o", target, "--field=title=x", "--field=summary=x"], 2, "Both title and summary"),
        (["-o", target, "--field=title="], 2, "needs a name"),
        (["-o", target, "--file-size=101"], 2, "at most 100"),
        (["-o", out / "export"], 2, "outside it"),
        (["-o", corpus], 1, "no part of an export"),
    ]:
        outcome = gistmill("export", out, *options)
        assert (outcome.status, message in outcome.stderr) == (status, True), outcome.stderr
    assert (target.exists(), sorted(out.iterdir())) == (False, before)


def test_a_pruned_run_is_named(night, gistmill, out, tmp_path):
    night()
    first = gistmill("export", out, "-o", tmp_path / "export").stdout.strip()
    night("--keep-runs=1")
    outcome = gistmill("export", out, "-o", tmp_path / "export", "--since", first)
    assert outcome.status == 1
    assert f"no run {first}" in outcome.stderr


@pytest.mark.service
@pytest.mark.parametrize("server", ["real"], indirect=True)
def test_bulk_files_load_with_curl(corpus, night, export, server, opensearch, need, tmp_path):
    corpus.write_rows("z", [*URLS, ('"\\\n' + "é" * 254, "</b>\u2028", "Awkward \\ text.")])
    for options in ([], ["--since=previous"]):
        expected = night()
        export("--format=opensearch", "--file-size=0.002", *options)
        for file in (tmp_path / "export").glob("*.ndjson"):
            command = [need("curl"), "-fsS", "--noproxy", "*", "--data-binary", f"@{file}"]
            command += [
                "-H",
                "Content-Type: application/x-ndjson",
                f"{opensearch}/{server.index}/_bulk",
            ]
            assert json.loads(subprocess.check_output(command))["errors"] is False
        assert server.documents() == expected
        corpus.write("a", rows=3, edition=1)


@pytest.mark.service
def test_url_ids_load_into_meilisearch(corpus, night, export, meilisearch, wait_for, tmp_path):
    def load(method, path, file, kind):
        task = meilisearch(f"/indexes/articles/{path}", method, file.read_bytes(), kind)["taskUid"]
        wait_for(lambda: meilisearch(f"/tasks/{task}")["finishedAt"])
        assert meilisearch(f"/tasks/{task}")["status"] == "succeeded"
        documents = meilisearch("/indexes/articles/documents?limit=99")["results"]
        return {each["id"]: each["summary"] for each in documents}

    corpus.write_rows("z", URLS)
    expected = {id: document["summary"] for id, document in night().items()}
    export("--safe-ids")
    rows, gone = tmp_path / "export/rows-000001.ndjson", tmp_path / "export/gone-000001.json"
    assert load("PUT", "documents?primaryKey=safe_id", rows, "application/x-ndjson") == expected
    corpus.write_rows("z", URLS[1:])
    remaining = night()
    export("--safe-ids", "--since=previous")
    assert (
        load("POST", "documents/delete-batch", gone, "application/json").keys() == remaining.keys()
    )
