"""The model and its file: a NumPy .npz of plain arrays. docs/model.md describes the format."""

import dataclasses
import functools
import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import numpy as np

from transforms.errors import GistmillError, require_file_system
from transforms.salience.network import GROUP, Network
from transforms.salience.vocabulary import Vocabulary
from transforms.text.hashing import MAX_ROWS
from transforms.text.lexicon import Abbreviations, Lexicon, load_lexicon

FORMAT_VERSION = 1
# The networks, and how many features each takes.
FEATURES = {"sentence_network": 32, "stem_network": 32, "pair_network": 8}
_VOCABULARIES = ("stems", "pairs")
_MAX_BYTES = 200 << 20


@dataclasses.dataclass(frozen=True)
class Model:
    abbreviations: Abbreviations
    stems: Vocabulary
    pairs: Vocabulary
    sentence_network: Network
    stem_network: Network
    pair_network: Network
    # The file that it was read from, by which it is identified and sent to workers.
    data: bytes = dataclasses.field(default=b"", repr=False)

    @functools.cached_property
    def lexicon(self) -> Lexicon:
        return load_lexicon(self.abbreviations)

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def __reduce__(self) -> tuple[Any, ...]:
        return (load_model, (None,)) if self is load_model(None) else (from_bytes, (self.data,))

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {
            "format_version": np.array(FORMAT_VERSION),
            "abbreviations": np.array(self.abbreviations, str).reshape(-1, 2),
        }
        for name in _VOCABULARIES:
            vocabulary = getattr(self, name)
            arrays[f"{name}.keys"] = vocabulary.keys
            arrays[f"{name}.values"] = vocabulary.known.astype(np.float16)
        for name in FEATURES:
            arrays |= {f"{name}.{k}": layer for k, layer in getattr(self, name)._asdict().items()}
        file = io.BytesIO()
        np.savez(file, **arrays)
        return file.getvalue()


def load_model(url: str | None) -> Model:
    """The model at a path or fsspec URL, or else the built-in one."""
    if url is None:
        return _built_in()
    import fsspec

    require_file_system(url)
    try:
        with fsspec.open(url, expand=False) as file:
            return from_bytes(file.read(_MAX_BYTES))
    except (OSError, ImportError, ValueError) as error:
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else error
        raise GistmillError(f"Cannot read the model {url}: {cause}.\nCheck --model.") from error
    except _Unusable as error:
        raise GistmillError(f"The model {url} {error}") from error


@functools.cache
def _built_in() -> Model:
    return from_bytes(files("transforms.salience").joinpath("model.npz").read_bytes())


def is_model(data: bytes) -> bool:
    """Whether it is, or was once, a model's file of any format."""
    return b"format_version.npy" in data[:64]


class _Unusable(Exception):
    pass


@functools.lru_cache(maxsize=2)
def from_bytes(data: bytes) -> Model:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _require(sum(member.file_size for member in archive.infolist()) < _MAX_BYTES)
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        if (version := int(arrays["format_version"])) != FORMAT_VERSION:
            raise _Unusable(
                f"has format {version}, and this Gistmill reads format {FORMAT_VERSION}.\n"
                "Upgrade Gistmill, or make the model again with `gistmill fit`."
            )
        parts: list[Any] = [
            tuple((str(code), str(word)) for code, word in arrays["abbreviations"]),
            *(_vocabulary(arrays, name) for name in _VOCABULARIES),
            *(_network(arrays, name) for name in FEATURES),
            data,
        ]
        return Model(*parts)
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise _Unusable(
            "is damaged, or is not a Gistmill model.\nMake it again with `gistmill fit`."
        ) from error


# Kernels do not check their indexes, so every shape is checked here.
def _vocabulary(arrays: Mapping[str, np.ndarray], name: str) -> Vocabulary:
    keys, values = arrays[f"{name}.keys"], arrays[f"{name}.values"]
    _require(keys.dtype == np.uint64 and keys.ndim == 1 and len(keys) <= MAX_ROWS)
    _require(values.shape == (len(keys), 4) and np.isfinite(values).all())
    return Vocabulary(keys, values)


def _network(arrays: Mapping[str, np.ndarray], name: str) -> Network:
    layers = [np.ascontiguousarray(arrays[f"{name}.{k}"], np.float32) for k in Network._fields]
    inputs = FEATURES[name]
    for layer in layers:
        _require(inputs % GROUP == 0 and layer.shape[1:] == (inputs + 1,))
        _require(np.isfinite(layer).all())
        inputs = len(layer)
    _require(inputs == 1)
    return Network(*layers)


def _require(holds: bool | np.bool_) -> None:
    if not holds:
        raise ValueError("an array has the wrong shape or content")
