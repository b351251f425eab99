"""What earlier runs learned of the files, so that an unchanged file is not opened again."""

import base64
import json
from typing import Any

import pyarrow as pa

from pipeline.reading.units import READER_VERSION, Dialect, Layout, Piece
from pipeline.store.folder import Folder

_CATALOG = "catalog.json"


def load_catalog(folder: Folder) -> dict[str, Layout]:
    """Layouts by their files' keys. It only saves time, so a damaged catalog counts as empty."""
    try:
        stored = json.loads(folder.read(_CATALOG) or b"")
        if stored["version"] != READER_VERSION:
            return {}
        return {key: _from_json(*layout) for key, layout in stored["files"].items()}
    except (ValueError, KeyError, TypeError):
        return {}


def save_catalog(folder: Folder, layouts: dict[str, Layout]) -> None:
    files = {key: _to_json(layout) for key, layout in layouts.items()}
    folder.write(_CATALOG, json.dumps({"version": READER_VERSION, "files": files}).encode())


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
