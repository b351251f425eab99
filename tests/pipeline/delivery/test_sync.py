import contextlib
import itertools
import json
import random
import shutil

import pytest

from pipeline.store.folder import Folder, open_folder
from pipeline.store.lock import locked


def test_three_nights_of_which_the_second_fails_midway(corpus, night, server, sync):
    options = ["--delete-missing", "--field=title", "--field=summary=snippet"]
    server.ask("PUT")
    server.put({"a-0": {"views": 7}, "theirs": {"views": 1}})
    night("--keep-runs=1")
    sync(*options)

    corpus.write("a", rows=6, edition=1)
    corpus.write("b", rows=4, edition=1)
    second = night("--keep-runs=1")
    server.fail_after(1)
    failed = sync(*options, status=1)
    assert [json.loads(line)["id"] for line in failed.stdout.splitlines()] == [
        f"b-{n}" for n in range(4)
    ]
    assert "'b-0'" in failed.stderr
    assert server.documents()["a-5"]["snippet"] == second["a-5"]["summary"]

    corpus.write("a")  # As on the first night, though the index has the second's.
    corpus.write_rows("e", [("new", "Zeppelin", "A zeppelin has landed.")])
    third = night("--keep-runs=1")
    server.meddle = None
    sync(*options)
    expected = {id: {"title": d["title"], "snippet": d["summary"]} for id, d in third.items()}
    expected["a-0"]["views"] = 7
    assert server.documents() == expected | {"theirs": {"views": 1}}
    assert not [id for id in server.sent if id[0] in "cd"]
    hits = server.ask("GET", "/_search?q=snippet:zeppelin")["hits"]["hits"]
    assert "A zeppelin has landed." in [hit["_source"].get("snippet") for hit in hits]
    sync(*options)
    assert server.sent == []


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.service) for n in (1, 2))])
def test_random_nights(corpus, night, server, sync, export, monkeypatch, seed):
    """Few ids, so that they repeat, move between files, are rejected and come back."""
    monkeypatch.setattr("pipeline.delivery.spill.ROWS_IN_MEMORY", 7)
    monkeypatch.setattr("pipeline.delivery.sync.LEG_ROWS", 3)
    monkeypatch.setattr("pipeline.delivery.opensearch.REQUEST_ITEMS", 2)
    rng, files, before, rejected_before = random.Random(seed), {}, night(), set()
    for _ in range(14):
        name, other = rng.sample("uvwx", 2)
        if rng.random() < 0.25:
            files[name], files[other] = files.get(other, []), files.get(name, [])
        else:
            files[name] = [
                (
                    f"k{rng.randrange(9)}",
                    "T",
                    rng.choice(["Yes.", "No."]),
                    *["!"] * (rng.random() < 0.2),
                )
                for _ in range(rng.randrange(5))
            ]
        for name, rows in files.items():
            corpus.write_rows(name, rows)
        now = night("--keep-runs=2")
        rejected = {row[0] for rows in files.values() for row in rows if len(row) > 3}

        rows, gone = export("--since=previous")
        changed = [{"id": id} | now[id] for id in sorted(now) if now[id] != before.get(id)]
        assert sorted(rows, key=lambda row: row["id"]) == changed
        absent = (before.keys() | rejected_before) - now.keys() - rejected
        assert sorted(id for ids in gone for id in ids) == sorted(absent)
        before, rejected_before = now, rejected

        if (luck := rng.random()) < 0.4:
            server.fail_after(rng.randrange(3))
            sync("--delete-missing", "--attempts=1", status=None)
        elif luck < 0.85:
            server.meddle = None
            sync("--delete-missing")
            found = server.documents()
            assert {id: found[id] for id in found.keys() - (rejected - now.keys())} == now


def test_deleting_needs_a_flag_and_deleting_most_another(corpus, night, server, sync):
    first = night()
    sync()
    for name in "abc":
        (corpus.folder / f"{name}.csv").unlink()
    night("--keep-runs=1")
    assert "not deleted: 15" in sync().stderr
    corpus.write("d", edition=1)
    last = night("--keep-runs=1")
    assert "delete 15 of the 20" in sync("--delete-missing", status=1).stderr
    assert server.documents() == first
    server.put({"a-0": None})
    sync("--delete-missing", "--allow-mass-delete")
    assert server.documents() == last


def test_a_rejected_row_stays_until_it_is_gone(corpus, night, server, sync):
    for rows, stays in [
        ([("x", "T", "Fine.")], True),
        ([("x", "T", "Not", "fine.")], True),
        ([], False),
    ]:
        corpus.write_rows("e", rows)
        night()
        sync("--delete-missing")
        assert ("x" in server.documents()) == stays


def test_a_null_title_blanks_nothing(corpus, night, server, sync):
    corpus.write_rows("e", [("x", "", "Text.")])
    night()
    server.ask("PUT")
    server.put({"x": {"title": "Theirs"}})
    sync()
    assert server.documents()["x"] == {"title": "Theirs", "summary": "Text."}


def test_no_upsert_waits_for_documents_and_deletes_only_its_own(corpus, night, server, sync):
    rows = night()
    assert "no index" in sync("--no-upsert", status=1).stderr
    server.ask("PUT")
    server.put({"a-0": {"views": 1}})
    assert "1 sent, 19 not in the index" in sync("--no-upsert").stderr
    server.put({"b-0": {"views": 2}, "c-0": {"views": 3}})
    (corpus.folder / "c.csv").unlink()
    night()
    sync("--no-upsert", "--delete-missing")
    assert server.documents() == {
        "a-0": {"views": 1} | rows["a-0"],
        "b-0": {"views": 2} | rows["b-0"],
        "c-0": {"views": 3},
    }


def test_what_makes_everything_go_again(night, server, sync):
    rows = night()
    sync()
    sync("--full")
    assert server.sent == list(rows)

    server.ask("DELETE")
    server.ask("PUT")
    server.put({id: {"title": "Bare"} for id in rows})
    assert "rebuilt" in sync().stderr
    assert server.documents() == rows

    server.put(dict.fromkeys(rows))
    assert "rebuilt" in sync().stderr
    assert server.documents() == rows

    sync("--field=summary=snippet")
    assert server.sent == list(rows)
    assert "twice" in sync("--safe-ids", status=1).stderr


def test_a_long_id_fails_alone(corpus, night, server, sync):
    corpus.write_rows("e", [("x" * 513, "T", "Too long."), ("y" * 512, "T", "Just right.")])
    rows = night()
    for _ in range(2):
        assert json.loads(sync(status=1).stdout)["id"] == "x" * 513
    assert len(server.documents()) == len(rows) - 1
    server.ask("DELETE")
    sync("--safe-ids")
    assert {document["id"] for document in server.documents().values()} == rows.keys()


def test_finished_legs_are_not_sent_again(night, server, sync, monkeypatch):
    monkeypatch.setattr("pipeline.delivery.sync.LEG_ROWS", 5)
    rows = night()
    server.fail_after(3)
    sync(status=1)
    server.meddle = None
    sync()
    assert (server.sent, server.documents()) == (list(rows)[15:], rows)


@pytest.mark.parametrize("server", ["model"], indirect=True)
@pytest.mark.service
def test_a_sync_may_die_at_any_change_to_its_ledger(corpus, night, server, sync, monkeypatch):
    class Death(BaseException):
        pass

    def dying_at(step):
        changes, attempt = itertools.count(), Folder._attempt

        def dying(self, verb, *rest, **more):
            if verb in ("write", "delete") and next(changes) >= step:
                raise Death
            return attempt(self, verb, *rest, **more)

        return dying

    night()
    sync()
    for step in itertools.count():
        corpus.write_rows("e", [("a-0", "T", "Edited."), (f"new-{step}", "T", "Added.")])
        night("--keep-runs=1")
        with monkeypatch.context() as patch, contextlib.suppress(Death):
            patch.setattr(Folder, "_attempt", dying_at(step))
            sync("--delete-missing")
            break
        corpus.write_rows("e", [(f"other-{step}", "T", "Added.")])
        rows = night("--keep-runs=1")
        sync("--delete-missing")
        assert server.documents() == rows
    assert step > 6


def test_the_ledger_is_guarded(corpus, night, sync, out):
    night()
    sync()
    (home,) = (out / "_sync").iterdir()
    with locked(open_folder(home), "unused"):
        assert "Another run" in sync(status=1).stderr
    corpus.write("a", edition=1)
    night()
    sync()
    assert len(list(home.glob("shards/*"))) == 4
    state = (home / "state.json").read_text()
    for content, message in [("{", "damaged"), ('{"format": 99}', "format 99")]:
        (home / "state.json").write_text(content)
        assert message in sync(status=1).stderr
    (home / "state.json").write_text(state)
    shutil.rmtree(home / "shards")
    assert "lacks some of its files" in sync(status=1).stderr
    shutil.rmtree(home)
    assert "20 sent" in sync().stderr


def test_positional_ids_are_refused(corpus, night, sync):
    (corpus.folder / "z.csv").write_text("text\nA row with no id.\n")
    night()
    assert "--id-column" in sync(status=1).stderr


@pytest.mark.service
@pytest.mark.parametrize("server", ["model"], indirect=True)
def test_from_an_object_store(corpus, summaries, gistmill, server, bucket):
    out = f"{bucket}/out"
    for edition in range(2):
        corpus.write("a", rows=5 - edition, edition=edition)
        rows, server.sent = summaries(corpus, out, "--keep-runs=1"), []
        target = ["--url", server.url, "--index", server.index]
        assert gistmill("sync", out, *target, "--delete-missing").status == 0
        assert server.documents() == {row.pop("id"): row for row in rows}
    assert len(server.sent) == 5
    assert gistmill("export", out, "-o", f"{bucket}/export").status == 0
    assert gistmill("report", out, "-o", f"{bucket}/report.html").status == 0
    assert open_folder(bucket).read("export/rows-000001.ndjson").count(b"\n") == 19
    assert b"<mark>" in open_folder(bucket).read("report.html")
