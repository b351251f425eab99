"""What earlier runs learned of the files, so that an unchanged file is not opened again."""

import base64
import json
import posixpath
from typing import Any

import fsspec
import pyarrow as pa

from pipeline.reading.units import READER_VERSION, Dialect, Layout, Piece


class Catalog:
    """Layouts by key. It only saves time: a missing or damaged catalog counts as empty."""

    def __init__(self, work_url: str) -> None:
        self.fs, self.folder = fsspec.core.url_to_fs(work_url)
        self.path = posixpath.join(self.folder, "catalog.json")

    def load(self) -> dict[str, Layout]:
        try:
            stored = json.loads(self.fs.cat_file(self.path))
            if stored["version"] != READER_VERSION:
                return {}
            return {key: _from_json(*layout) for key, layout in stored["files"].items()}
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            return {}

    def save(self, layouts: dict[str, Layout]) -> None:
        files = {key: _to_json(layout) for key, layout in layouts.items()}
        self.fs.makedirs(self.folder, exist_ok=True)
        self.fs.pipe_file(
            self.path, json.dumps({"version": READER_VERSION, "files": files}).encode()
        )


def _to_json(layout: Layout) -> list[Any]:
    types = pa.schema(layout.kept_types).serialize() if layout.kept_types else b""
    return [layout.names, base64.b64encode(types).decode(), layout.dialect, layout.pieces]


def _from_json(names: list[str], types: str, dialect: list | None, pieces: list[list]) -> Layout:
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(types))) if types else []
    return Layout(
        tuple(names),
        {field.name: field.type for field in schema},
        Dialect._make([*dialect[:-1], tuple(dialect[-1])]) if dialect else None,
        [Piece(*piece) for piece in pieces],
    )
