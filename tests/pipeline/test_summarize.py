import io
import json
import sys

import pytest

TEXT = "Bridge to close\n\nThe café by the [bold]bridge[/bold] is shut. It opens in May."
FIRST = "The café by the [bold]bridge[/bold] is shut."
LEAD = "--method", "lead", "--sentences", 1


@pytest.fixture
def file(tmp_path):
    (tmp_path / "article.txt").write_text(TEXT, encoding="utf-8-sig")
    return tmp_path / "article.txt"


def test_a_file_or_standard_input(gistmill, file, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert gistmill("summarize", file, *LEAD).stdout == FIRST + "\n"
    assert gistmill("summarize", *LEAD).stdout == FIRST + "\n"


def test_explain_marks_the_chosen_sentences(gistmill, file):
    lines = [
        line.split() for line in gistmill("summarize", file, "--explain", *LEAD).stdout.splitlines()
    ]
    assert ["*", "1.0000", *FIRST.split()] in lines
    assert ["0.5000", "It", "opens", "in", "May."] in lines


def test_details(gistmill, file):
    assert json.loads(gistmill("summarize", file, "--details", *LEAD).stdout) == {
        "summary": FIRST,
        "language": "en",
        "sentences": [{"index": 0, "score": 1, "text": FIRST}],
    }


def test_another_encoding_must_be_named(gistmill, file):
    file.write_text(TEXT, encoding="cp1252")
    status, _, stderr = gistmill("summarize", file)
    assert status == 1 and "--encoding" in stderr
    assert gistmill("summarize", file, "--encoding", "cp1252", *LEAD).stdout == FIRST + "\n"


def test_the_textbook_example_on_bbc_news(summaries, shared, out):
    rows = summaries(
        shared / "bbc_text_cls.csv", out, "--method", "tfidf", "--sentences", 5, "--details"
    )
    assert len(rows) == 2225 and all(row["title"] for row in rows)
    (row,) = (row for row in rows if row["title"] == "Christmas sales worst since 1981")
    openings = [
        "The ONS revised",
        "A number of",
        "However, reports from",
        "And a British",
        '"Our view is',
    ]
    assert [" ".join(pick["text"].split()[:3]) for pick in row["sentences"]] == openings


def test_a_table_is_not_taken_for_one_text(gistmill, corpus):
    status, _, stderr = gistmill("summarize", corpus.write("a"))
    assert status == 2 and "gistmill run" in stderr


@pytest.mark.parametrize(
    ("url", "module", "extra"),
    [("s3://b/m", "s3fs", "s3"), ("http://127.0.0.1:1/m", "aiohttp", "http")],
)
def test_a_url_names_its_missing_extra(gistmill, file, monkeypatch, url, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f'pip install ".[{extra}]"' in gistmill("summarize", file, "--model", url).stderr
