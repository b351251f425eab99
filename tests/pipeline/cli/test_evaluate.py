import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from transforms.methods.registry import METHODS

FIRST, KEY = "Owls hoot at dusk.", "The council voted to repair the bridge."
TEXT = f"{FIRST} Bees hum. {KEY} Snow fell on the hills."


@pytest.fixture
def corpus(tmp_path):
    def write(**columns):
        pq.write_table(pa.table(columns), tmp_path / "corpus.parquet")
        return tmp_path / "corpus.parquet"

    return write


@pytest.fixture
def evaluate(gistmill):
    """The JSON, with each method's row also under its name."""

    def call(*args):
        status, stdout, stderr = gistmill("evaluate", "--json", *args)
        assert status == 0, stderr
        result = json.loads(stdout)
        return result | {row["method"]: row for row in result["methods"]}

    return call


def test_the_table_has_lead_every_quick_method_and_the_oracle(gistmill, corpus):
    source = corpus(text=[TEXT, TEXT], summary=[KEY, FIRST])
    status, stdout, _ = gistmill("evaluate", source, "--reference-column", "summary")
    heading, *rows = map(str.split, stdout.splitlines())
    assert (status, heading[1:4]) == (0, ["ROUGE-1", "ROUGE-2", "ROUGE-Lsum"])
    assert {row[0] for row in rows} == METHODS.keys() - {"entities"} | {"oracle"}
    assert rows[-1][:4] == ["oracle", "100.00", "100.00", "100.00"]


def test_methods_and_blends_are_held_to_one_budget(evaluate, corpus):
    source = corpus(text=[TEXT] * 3, gist=[KEY] * 3)
    options = "--reference-column gist --sentences 1 --boost council --method luhn+tfidf"
    result = evaluate(source, *options.split())
    assert (result["lead"]["mean_chars"], result["lead"]["rouge1"]) == (len(FIRST), 0)
    blend = result["luhn+tfidf"]
    assert blend["gain_over_lead"] == {"mean": 100, "low": 100, "high": 100}
    assert blend["mean_chars"] == len(KEY)
    assert blend["documents_per_second"] > 0


@pytest.mark.parametrize(
    ("budget", "chars"),
    [
        ("--chars 300", len(f"{FIRST} {KEY}")),
        ("--sentences 1", len(KEY)),
        ("--sentences 1 --keep-first", len(FIRST)),
        ("--chars 34", len("The council voted to repair the…")),
        ("--words 6", len("The council voted to repair the…")),
    ],
)
def test_the_oracle_takes_what_helps_and_fits(evaluate, corpus, budget, chars):
    source = corpus(text=[TEXT], highlights=[[KEY, FIRST]])
    result = evaluate(source, "--reference-column=highlights", "--method=lead", *budget.split())
    assert result["oracle"]["mean_chars"] == chars
    assert result["oracle"]["gain_over_lead"]["low"] is None


@pytest.mark.parametrize(
    "columns",
    [
        {"title": ["Council repairs bridge"], "text": [TEXT]},
        {"title": ["Council repairs bridge"], "text": [f"Council Repairs Bridge\n\n{TEXT}"]},
        {"text": [f"Council repairs bridge\n\n{TEXT}"]},
    ],
)
def test_titles_serve_as_references_and_are_kept_from_the_methods(gistmill, corpus, columns):
    args = "--json --sentences 1 --method lead"
    _, stdout, stderr = gistmill("evaluate", corpus(**columns), *args.split())
    lead, oracle = json.loads(stdout)["methods"]
    assert (lead["mean_chars"], oracle["mean_chars"]) == (len(FIRST), len(KEY))
    assert "the titles are the references" in stderr


def test_the_sample_comes_from_the_whole_input_and_is_the_same_each_time(evaluate, corpus):
    gists = [FIRST] * 200 + [KEY] * 200 + [None, " "]
    source = corpus(text=[TEXT] * len(gists), gist=gists)
    options = "--reference-column gist --sentences 1 --method lead --sample 100"
    one, two = (evaluate(source, *options.split()) for _ in range(2))
    assert (one["documents"], one["records"], one["without_text_or_reference"]) == (100, 402, 2)
    assert 35 < one["lead"]["rouge1"] == two["lead"]["rouge1"] < 65


@pytest.mark.parametrize("method", ['"luhn"', '["luhn"]'])
def test_the_jobs_config_serves(evaluate, corpus, tmp_path, method):
    source = corpus(title=["Bridge"], text=[TEXT])
    (tmp_path / "job.toml").write_text(f'inputs = "{source}"\noutput = "out"\nmethod = {method}\n')
    result = evaluate("--config", tmp_path / "job.toml")
    assert [row["method"] for row in result["methods"]] == ["lead", "luhn", "oracle"]


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        ("", 1, "has both a text and a title"),
        ("--reference-column gist", 1, "The columns of"),
        ("--reference-column blank", 1, "a reference in blank"),
        ("--reference-column meta", 1, "not text"),
        ("--method lead+nope", 2, "no method 'nope'"),
    ],
)
def test_what_cannot_be_judged_is_explained(gistmill, corpus, args, status, message):
    source = corpus(text=[TEXT], blank=[""], meta=[{"a": 1}])
    outcome = gistmill("evaluate", source, *args.split())
    assert (outcome.status, outcome.stdout) == (status, "")
    assert message in outcome.stderr
