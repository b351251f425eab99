import pytest

from pipeline.messages import printable, redact


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("ftp://me:hunter2@host/a.csv", "ftp://***@host/a.csv"),
        ("s3://KEY:se/cr+et@bucket/a", "s3://***@bucket/a"),
        ("sftp://me:p@ss@host:22/a", "sftp://***@host:22/a"),
        ("https://token@host/a.csv?sig=abc&se=1 failed", "https://***@host/a.csv?*** failed"),
        ("zip://a.csv::https://me:pw@host/a.zip", "zip://a.csv::https://***@host/a.zip"),
        ("https://host:8080/@writer/a.csv", "https://host:8080/@writer/a.csv"),
        ("https://host/a.csv?SECRET", "https://host/a.csv?***"),
        ("ftp://me:123/abc@host/a.csv", "ftp://***@host/a.csv"),
        ("s3://bucket/day-?.csv", "s3://bucket/day-?.csv"),
        ("/data/me@host/a.csv", "/data/me@host/a.csv"),
    ],
)
def test_credentials_are_hidden_and_the_rest_is_kept(given, shown):
    assert redact(given) == shown


def test_text_cannot_steer_a_terminal():
    assert printable("a\x1b[2J\rb\n\u202ec é") == "a\\x1b[2J\\rb\n\\u202ec é"
