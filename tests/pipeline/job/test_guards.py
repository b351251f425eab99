import pyarrow.parquet as pq
import pytest


def test_too_many_rejects_publish_nothing(gistmill, summaries, corpus, out):
    before = summaries(corpus, out)
    (corpus.folder / "e.csv").write_bytes(b"id,text\n" + b"e,Caf\xe9 society.\n" * 5)
    outcome = gistmill("run", corpus, "-o", out, "--max-rejects", 0.19)
    assert outcome.status == 1
    for words in ("5 of 25 records", "--max-rejects", "--encoding", "record 1 of", "e.csv"):
        assert words in outcome.stderr
    assert pq.read_table(outcome.stderr.split()[-1].rstrip(".")).num_rows == 5
    assert pq.read_table(out).to_pylist() == before
    assert summaries(corpus, out, "--max-rejects", 0.2) == before
    assert summaries(corpus, out, "--max-rejects", 0.2) == before
    assert pq.read_table(out / "current" / "_rejects").num_rows == 5


def test_a_run_of_rejects_alone_fails_under_any_limit(gistmill, corpus, out):
    source = corpus.write_rows("e", [("", "", "No id.")])
    outcome = gistmill("run", source, "-o", out, "--max-rejects", 1)
    assert outcome.status == 1
    assert "1 empty id" in outcome.stderr


def test_one_days_file_does_not_replace_the_corpus(gistmill, summaries, corpus, out):
    before = summaries(corpus, out)
    today = corpus.write("e", rows=50)
    outcome = gistmill("run", today, "-o", out)
    assert outcome.status == 1
    for words in ("20 of the 20", "pass the whole corpus", "cost nothing", "--replace"):
        assert words in outcome.stderr
    assert pq.read_table(out).to_pylist() == before
    assert len(summaries(today, out, "--replace")) == 50


@pytest.mark.parametrize(("lost", "status"), [(10, 0), (11, 1)])
@pytest.mark.parametrize("how", ["vanish", "turn empty", "change id"])
def test_the_limit_is_half_of_the_ids(gistmill, summaries, corpus, out, how, lost, status):
    rows = [(row["id"], "", "New words.") for row in summaries(corpus, out)]
    rows[:lost] = {
        "vanish": [rows[-1]] * lost,
        "turn empty": [(id, "", "") for id, *_ in rows[:lost]],
        "change id": [(f"new-{id}", *rest) for id, *rest in rows[:lost]],
    }[how]
    assert gistmill("run", corpus.write_rows("all", rows), "-o", out).status == status
