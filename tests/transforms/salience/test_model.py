import io
import pickle

import fsspec
import numpy as np
import pytest

from transforms import GistmillError, Summarizer, summarize
from transforms.salience.model import load_model

DATA = load_model(None).data


def changed(**arrays):
    file = io.BytesIO()
    np.savez(file, **(dict(np.load(io.BytesIO(DATA))) | arrays))
    return file.getvalue()


def test_the_built_in_model_is_small():
    assert len(DATA) < 5_000_000


@pytest.mark.parametrize(
    "content",
    [
        b"",
        pickle.dumps({}),
        DATA[: len(DATA) // 2],
        DATA[:9000] + bytes(100) + DATA[9100:],
        changed(abbreviations=np.array([{}], object)),
        changed(**{"stems.values": np.zeros((3, 4))}),
        changed(**{"pair_network.second": np.zeros((8, 17))}),
        changed(**{"pair_network.last": np.full((1, 9), np.nan)}),
    ],
    ids=range(8),
)
def test_a_damaged_model_is_refused(tmp_path, content):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(GistmillError, match=r"model is damaged.*\n.*gistmill fit"):
        Summarizer(model=tmp_path / "model")


def test_a_later_format_and_a_missing_file_are_explained(tmp_path):
    (tmp_path / "model").write_bytes(changed(format_version=np.array(99)))
    with pytest.raises(GistmillError, match="has format 99"):
        Summarizer(model=tmp_path / "model")
    with pytest.raises(GistmillError, match="no such file"):
        Summarizer(model=tmp_path / "absent")


def test_a_model_travels_with_its_summarizer():
    files = fsspec.filesystem("memory")
    files.pipe("/own.npz", changed(abbreviations=np.array([["en", "brdg"]])))
    pickled = pickle.dumps(Summarizer(model="memory://own.npz", method="lead", sentences=1))
    files.rm("/own.npz")
    own, built_in = pickle.loads(pickled), Summarizer(method="lead", sentences=1)
    text = ["The brdg. Works office is shut. It opens in May."]
    assert (own(text), built_in(text)) == (["The brdg. Works office is shut."], ["The brdg."])
    assert own.fingerprint != built_in.fingerprint


def test_summarize_sees_a_model_that_was_fitted_again(tmp_path):
    def first_sentence(content):
        (tmp_path / "model").write_bytes(content)
        return summarize("A brdg. Works end.", method="lead", sentences=1, model=tmp_path / "model")

    assert first_sentence(DATA) != first_sentence(changed(abbreviations=np.array([["en", "brdg"]])))
