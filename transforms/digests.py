"""A digest of code, so that no stored result outlives a change to what made it."""

import hashlib
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path


def code_digest(files: Iterable[Path], libraries: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for path in sorted(files):
        if path.suffix in (".py", ".toml"):
            digest.update(path.read_bytes())
    for library in libraries:
        digest.update(version(library).encode())
    return digest.hexdigest()
