"""NLTK's own downloader runs, with a stand-in for the network."""

import hashlib
import io
import zipfile
from urllib.error import URLError

import nltk
import pytest
from nltk import downloader

PACKAGES = {
    "averaged_perceptron_tagger_eng": ("taggers", "weights.json"),
    "maxent_ne_chunker_tab": ("chunkers", "english_ace_multiclass/labels.txt"),
    "words": ("corpora", "en-basic"),
    "punkt_tab": ("tokenizers", "english/abbrev_types.txt"),
}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """What can be fetched, by URL."""
    files, index = {}, ""
    for name, (kind, member) in PACKAGES.items():
        url, packed = f"https://data.invalid/{name}.zip", io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(f"{name}/{member}", "data")
        files[url] = body = packed.getvalue()
        index += (
            f'<package id="{name}" url="{url}" subdir="{kind}" unzip="1" size="{len(body)}" '
            f'unzipped_size="4" checksum="{hashlib.md5(body).hexdigest()}" '
            f'sha256_checksum="{hashlib.sha256(body).hexdigest()}"/>'
        )
    files[downloader.Downloader.DEFAULT_URL] = (
        f"<nltk_data><packages>{index}</packages></nltk_data>".encode()
    )

    def urlopen(url, **_):
        if url not in files:
            raise URLError("no route")
        return io.BytesIO(files[url])

    monkeypatch.setattr(downloader, "urlopen", urlopen)
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "new"))
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "new")])
    return files


def test_the_data_is_fetched_once(gistmill, server, tmp_path):
    assert gistmill("download").status == 0
    for name, (kind, member) in PACKAGES.items():
        assert (tmp_path / "new" / kind / name / member).read_text() == "data"
    server.clear()
    again = gistmill("download")
    assert (again.status, again.stderr.count("already installed")) == (0, len(PACKAGES))


def test_a_failure_gives_its_cause_and_a_way_round(gistmill, server):
    del server["https://data.invalid/words.zip"]
    status, _, stderr = gistmill("download")
    assert status == 1
    assert "no route" in stderr and "NLTK_DATA" in stderr
