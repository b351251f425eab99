"""Which of a file's columns are read, and the types that kept columns share across files."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from pipeline.reading.files import InputFile
from pipeline.reading.options import ReadOptions
from transforms.columns import LANGUAGE, column_named, find_column
from transforms.errors import GistmillError, UsageError

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class Columns(NamedTuple):
    """A file's own name for each column in use, or None where it has no such column."""

    id: str | None
    title: str | None
    text: str
    language: str | None
    kept: tuple[str | None, ...]

    @property
    def roles(self) -> list[str]:
        """The columns that must hold text."""
        return [name for name in self[:4] if isinstance(name, str)]

    @property
    def used(self) -> list[str]:
        return list(dict.fromkeys([*self.roles, *(name for name in self.kept if name is not None)]))


def partition_values(file: InputFile) -> dict[str, str | None]:
    """The columns that Hive's folders, such as `lang=de/`, add to a file."""
    if "=" not in file.path:
        return {}
    pairs = (folder.split("=", 1) for folder in file.path.split("/")[:-1] if "=" in folder)
    return {unquote(key): None if value == _HIVE_NULL else unquote(value) for key, value in pairs}


def choose_columns(names: Sequence[str], file: InputFile, options: ReadOptions) -> Columns:
    stored, partitions = tuple(names), tuple(partition_values(file))
    try:
        return _choose(stored, partitions, options, "")
    except GistmillError:
        # Files with the same columns share one choice. Only a failure needs the file's name.
        return _choose(stored, partitions, options, file.shown)


@functools.lru_cache(maxsize=256)
def _choose(
    stored: tuple[str, ...], partitions: tuple[str, ...], options: ReadOptions, source: str
) -> Columns:
    every = [*stored, *(name for name in partitions if name not in stored)]

    def find(role: str, given: str | None) -> str | None:
        # A folder that happens to be called id=7 is not taken for a column unless it is named.
        return find_column(stored if given is None else every, role, given, source)

    text = find_column(stored, "text", options.text_column, source)
    assert text is not None
    columns = Columns(
        find("id", options.id_column),
        find("title", options.title_column),
        text,
        find("language", options.language_column),
        tuple(column_named(every, name, source, "--keep-columns") for name in options.keep_columns),
    )
    taken = {"id": columns.id, "title": columns.title, "text": text, LANGUAGE: columns.language}
    for name, column in zip(options.keep_columns, columns.kept, strict=True):
        if column is not None and taken.get(name, column) != column:
            raise UsageError(
                f"The column {name!r} of {source} cannot be kept: another one takes that name.\n"
                "Rename it, or leave it out of --keep-columns."
            )
    return columns


def common_type(types: Iterable[pa.DataType]) -> pa.DataType:
    """A type that holds values of all these types: text, if nothing narrower does."""
    schemas = [pa.schema({"": type}) for type in dict.fromkeys(types)] or [
        pa.schema({"": pa.null()})
    ]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.string()
