import pyarrow.parquet as pq
import pytest


@pytest.fixture
def config(tmp_path, corpus, out):
    def write(options):
        path = tmp_path / "job.toml"
        path.write_text(f'inputs = ["{corpus}"]\noutput = "{out}"\n{options}', encoding="utf-8-sig")
        return path

    return write


def test_a_config_file_holds_the_whole_job(gistmill, summaries, config, corpus, out, tmp_path):
    job = config('method = "tfidf"\nsentences = 2\nkeep-first = true\nmax_rejects = 0')
    assert gistmill("run", "--config", job).status == 0
    flags = ["--method", "tfidf", "--sentences", 2, "--keep-first"]
    assert pq.read_table(out).to_pylist() == summaries(corpus, tmp_path / "flags", *flags)
    assert gistmill("latest", "--config", job).stdout.startswith(str(out))


def test_a_flag_wins_over_the_file(summaries, config, corpus, out, tmp_path):
    rows = summaries(
        corpus, tmp_path / "other", "--config", config("sentences = 3"), "--sentences", 1
    )
    assert {row["summary"].count(".") for row in rows} == {1}
    assert not out.exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("sentenses = 2", "Did you mean sentences?"),
        ("sentences = 2.5", "whole number"),
        ('force = "no"', "true or false"),
        ("sentences = ", "not valid TOML"),
    ],
)
def test_a_wrong_config_file_is_wrong_usage(gistmill, config, options, words):
    outcome = gistmill("run", "--config", config(options))
    assert outcome.status == 2
    assert words in outcome.stderr
