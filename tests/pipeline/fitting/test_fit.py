import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from transforms import Summarizer
from transforms.salience.model import load_model
from transforms.text.hashing import hash_words

SYLLABLES = [a + b for a in "bdfgklmnprstv" for b in "aeiou"]


def article(rng):
    """What matters here is the sentence that says "verdict", wherever it stands."""

    def sentence(*cue):
        words = ["".join(rng.choices(SYLLABLES, k=3)) for _ in range(7)]
        return " ".join(["The", *cue, *words[:4], "of the", *words[4:]]) + "."

    key = sentence("verdict")
    body = [sentence("witness") for _ in range(6)] + [sentence("dkt.", "12")]
    body.insert(rng.randrange(2, 8), key)
    return {"text": " ".join(body), "gist": key, "title": key[:-1]}


@pytest.fixture
def cases(tmp_path):
    rng = random.Random(0)
    rows = [article(rng) for _ in range(120)]
    for row in rows[-4:]:
        row["text"] += " Xyzzy Xyzzy Xyzzy."
    pq.write_table(pa.Table.from_pylist(rows).drop_columns("title"), tmp_path / "cases.parquet")
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "titled.parquet")
    return tmp_path / "cases.parquet"


def finds_the_verdict(model):
    fresh = [article(random.Random(n)) for n in range(1, 21)]
    found = Summarizer(model=model, sentences=1)([row["text"] for row in fresh])
    return sum(summary == row["gist"] for summary, row in zip(found, fresh, strict=True)) >= 18


def test_it_learns_what_matters_in_a_corpus(gistmill, summaries, cases, tmp_path, out):
    model = tmp_path / "models" / "cases.npz"
    command = "fit", cases, "-o", model, "--reference-column", "gist", "--sentences", 1
    status, stdout, stderr = gistmill(*command)
    assert status == 0, stderr
    assert "is better than the built-in" in stdout and "lead" in stdout
    assert finds_the_verdict(model) and not finds_the_verdict(None)
    rows = summaries(cases, out, "--model", model, "--sentences", 1)
    assert sum("verdict" in row["summary"] for row in rows) > 110

    fitted = load_model(str(model))
    assert fitted.abbreviations == (("en", "dkt"),)
    (english,), (common, rare) = hash_words(["en:"]), hash_words(["witnes", "xyzzy"])
    assert common ^ english in fitted.stems.keys and rare ^ english not in fitted.stems.keys

    assert gistmill(*command).status == 0
    assert model.read_bytes() == fitted.data


def test_titles_serve_as_references_and_no_gain_is_said_plainly(gistmill, cases, tmp_path):
    # With room for every sentence, no model can be better than another.
    titled, model = cases.with_name("titled.parquet"), tmp_path / "model"
    status, stdout, stderr = gistmill("fit", titled, "-o", model, "--ratio", 1)
    assert status == 0 and "the titles are the references" in stderr
    assert "is no better" in stdout
    assert finds_the_verdict(model)


def test_too_few_articles(gistmill, corpus, tmp_path):
    status, _, stderr = gistmill("fit", corpus, "-o", tmp_path / "model")
    assert status == 1 and "fitting needs 50" in stderr


def test_it_overwrites_nothing_but_a_model(gistmill, cases):
    before = cases.read_bytes()
    for target in (cases, cases.parent):
        status, _, stderr = gistmill("fit", cases, "-o", target, "--reference-column", "gist")
        assert status == 2 and "is not a model" in stderr
    assert cases.read_bytes() == before
