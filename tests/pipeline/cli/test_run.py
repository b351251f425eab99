"""`gistmill run`, `runs` and `latest`: what goes in, what comes out and what the user is told."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from transforms import Summarizer

EXAMPLES = Path(__file__).parents[3] / "examples"


def test_every_reader_sees_the_examples_in_order(summaries, out):
    rows = summaries(EXAMPLES, out)
    articles = pd.read_csv(EXAMPLES / "articles.csv")
    assert [row["id"] for row in rows] == articles.id.tolist()
    assert [row["summary"] for row in rows] == Summarizer()(articles.text, articles.title)
    assert pq.read_table(out).schema == pa.schema(dict.fromkeys(rows[0], pa.string()))
    assert list(rows[0]) == ["id", "title", "summary"]
    assert pq.read_table(out).to_pylist() == pd.read_parquet(out).to_dict("records") == rows
    named = [out / name for name in json.loads((out / "_latest.json").read_text())["files"]]
    assert named == [path.resolve() for path in sorted(out.glob("current/*.parquet"))]


def test_bbc_needs_no_column_options(summaries, shared, out):
    rows = summaries(shared / "bbc_text_cls.csv", out, "--method", "tfidf", "--sentences", 5)
    assert len(rows) == 2225
    (summary,) = {
        row["summary"] for row in rows if row["title"] == "Christmas sales worst since 1981"
    }
    for opening in ("A number of retailers", "However, reports from some", "The ONS revised"):
        assert opening in summary
    assert '"Our view is the Bank' in summary
    assert "And a British Retail" in summary


def test_workers_do_not_change_the_output(summaries, corpus, tmp_path):
    one = summaries(corpus, tmp_path / "one", "--workers", 1)
    assert [row["id"] for row in one] == [f"{name}-{n}" for name in "abcd" for n in range(5)]
    assert summaries(corpus, tmp_path / "three", "--workers", 3) == one


def test_the_account_is_printed_and_stored(gistmill, corpus, out):
    corpus.write_rows("e", [("a-0", "Again", "The same id."), ("x", "", " "), ("", "", "No id.")])
    status, stdout, stderr = gistmill("run", corpus, "-o", out, "--max-rejects", 0.1, "--words", 20)
    assert (status, stdout) == (0, "")
    assert "id: id, title: title, text: text" in stderr
    assert "22 (1 with no text, 1 with the id of an earlier row)" in stderr
    assert "1 empty id. Give each record an id" in stderr
    run = json.loads((out / "_latest.json").read_text())
    counts = run["counts"]
    assert (counts["records"], counts["rows"], counts["empty"], run["duplicates"]) == (23, 22, 1, 1)
    assert counts["rejects"] == {"empty id": 1}
    assert run["options"]["words"] == 20
    assert run["versions"]["pyarrow"] == pa.__version__
    (reject,) = pq.read_table(out / "current" / "_rejects").to_pylist()
    assert (Path(reject["file"]).name, reject["record"]) == ("e.csv", 3)
    assert "No id." in reject["content"]


def test_kept_columns_pass_through_whatever_their_names(summaries, tmp_path, out):
    source = tmp_path / "in.parquet"
    row = {"views": 7, "text": "<p>One. Two.</p>", "Headline": "Kept", "name": "Used", "id": 1}
    pq.write_table(pa.Table.from_pylist([row]), source)
    options = ["--keep-columns", "views,Headline,text,id", "--title-column", "name", "--details"]
    (result,) = summaries(source, out, *options)
    assert list(result.items())[:6] == [
        ("id", "1"),
        ("title", "Used"),
        ("summary", "One. Two."),
        ("views", 7),
        ("Headline", "Kept"),
        ("text", "<p>One. Two.</p>"),
    ]
    assert list(result)[6:] == ["language", "sentences"]


def test_a_pack_of_unlike_files_is_one_shard(summaries, tmp_path, out):
    (source := tmp_path / "in").mkdir()
    (source / "a.csv").write_text("id,title,text\n1,One,First text.\n")
    (source / "b.jsonl").write_text('{"id": 2, "body": "Second text."}\n')
    texts = pa.array(["Third text."], pa.large_string())
    pq.write_table(pa.table({"id": [3], "text": texts}), source / "c.parquet")
    rows = summaries(source, out, "--keep-columns", "text")
    assert [(row["id"], row["title"]) for row in rows] == [("1", "One"), ("2", None), ("3", None)]


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        (["missing.csv"], 1, "missing.csv does not exist"),
        (["columns.csv"], 1, "--text-column"),
        (["truncated.parquet"], 1, "truncated.parquet"),
        (["header.csv"], 1, "no records"),
        (["blank.csv"], 1, "any text in the column text"),
        (["corpus", "--sentence", "2"], 2, "--sentences"),
        (["corpus", "--sentences", "0"], 2, "--sentences must be"),
        (["corpus", "--max-rejects", "5"], 2, "--max-rejects must be a share"),
        (["corpus", "--method", "magic"], 2, "magic"),
        (["corpus", "--keep-columns", "summary"], 2, "--keep-columns"),
        (["corpus", "--runner", "magic"], 2, "no runner 'magic'"),
        (["corpus", "--runner", "flink", "--scheduler", "x"], 2, "--runner dask"),
        (["corpus", "--", "--magic=secret"], 2, "Beam has no option --magic."),
        (["corpus", "--", "--direct_num_workers=many"], 2, "direct_num_workers"),
        (["corpus", "--", "--runner=FlinkRunner"], 2, "goes before"),
        ([], 2, "INPUT"),
    ],
)
def test_a_fault_gets_one_message_and_leaves_the_output(
    gistmill, summaries, corpus, out, tmp_path, monkeypatch, args, status, words
):
    monkeypatch.chdir(tmp_path)
    Path("columns.csv").write_text("id,story\n1,Some words.\n")
    Path("header.csv").write_text("id,text\n")
    Path("blank.csv").write_text("id,text\n1,\n2,<br>\n")
    pq.write_table(pa.table({"text": ["Some words."]}), "truncated.parquet")
    os.truncate("truncated.parquet", 100)
    before = summaries(corpus, out)
    outcome = gistmill("run", "-o", out, *args)
    assert outcome.status == status
    assert outcome.stderr.count("Error: ") == 1
    message = outcome.stderr.partition("Error: ")[2]
    assert words in message
    assert message.count("\n") <= 3
    assert pq.read_table(out).to_pylist() == before


def test_runs_lists_and_latest_names_the_runs(gistmill, summaries, corpus, out):
    assert "no finished run" in gistmill("runs", out).stderr
    assert gistmill("latest", out).status == 1
    summaries(corpus, out)
    corpus.write("e")
    summaries(corpus, out)
    header, *lines = (line.split() for line in gistmill("runs", out).stdout.splitlines())
    runs = [dict(zip(header, line, strict=True)) for line in lines]
    assert [(run["ROWS"], run["REUSED"]) for run in runs] == [("25", "20"), ("20", "0")]
    assert gistmill("latest", out).stdout == f"{out}/_runs/{runs[0]['RUN']}\n"


def test_a_terminal_gets_a_bar(spawn, out):
    ours, theirs = pty.openpty()
    job = spawn("-m", "pipeline", "run", EXAMPLES, "-o", out, stderr=theirs)
    assert job.wait() == 0
    assert b"0 of 12 records" in os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)


def test_a_default_run_uses_no_network_and_says_nothing_else(spawn, out):
    script = """if True:
        import sys
        from pipeline.cli import main
        import urllib3  # As it is imported, it binds a socket to ::1 to see if there is IPv6.
        network = ("socket.bind", "socket.connect", "socket.getaddrinfo", "subprocess.Popen")
        sys.addaudithook(lambda event, args: event in network and print(event, args))
        main()"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    stdout, stderr = spawn("-c", script, "run", EXAMPLES, "-o", out, **pipes).communicate()
    assert stdout == ""
    labels = [line.split()[0] for line in stderr.splitlines() if not line.startswith("Compiling")]
    assert labels == ["Input", "Summarizing", "Columns", "Rows", "Rejects", "Time", "Output"]


def test_help_imports_nothing_slow(spawn):
    process = spawn("-X", "importtime", "-m", "pipeline", "--help", stderr=subprocess.PIPE)
    imported = {line.split()[-1] for line in process.communicate()[1].splitlines()}
    assert "click" in imported
    assert not imported & {"apache_beam", "fsspec", "numba", "numpy", "pyarrow", "rich"}
