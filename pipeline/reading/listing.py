"""Listing the files in a folder, or those that a glob matches, with their stamps."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from pipeline.locations import locate
from pipeline.reading.files import Stamp, stamp_of
from transforms.errors import GistmillError


class Listing(NamedTuple):
    root: str  # Ends in a slash.
    stamps: dict[str, Stamp]  # By path.
    named: frozenset[str] = frozenset()  # The paths that were asked for, whatever their kind.


class Lister:
    """Lists one file system, passing over hidden files and the folder `exclude`."""

    def __init__(self, fs: AbstractFileSystem, exclude: str | None) -> None:
        self.fs, self.is_local = fs, isinstance(fs, LocalFileSystem)
        self.excluded = None
        if exclude is not None:
            other, path = locate(exclude)
            if type(other) is type(fs):
                self.excluded = self._real(path)
        fs.invalidate_cache()

    def list(self, path: str) -> Listing | None:
        """What a file, folder or glob stands for, or None if there is no such thing."""
        # A name is taken as it stands first, since "news [old].csv" is also a glob.
        try:
            kind = self.fs.info(self._real(path))["type"]
        except FileNotFoundError:
            return self._match(path) if glob.has_magic(path) and "://" not in path else None
        if kind == "directory":
            return Listing(path.rstrip("/") + "/", self._below(path))
        if kind != "file":
            raise GistmillError(f"{path} is a pipe or a device.\nSave its content to a file.")
        root = path.partition("?")[0] if "://" in path else path
        stamps = {path: stamp_of(self.fs, path)}
        return Listing(root[: root.rfind("/") + 1], stamps, frozenset(stamps))

    def _match(self, path: str) -> Listing:
        parts = path.split("/")
        fixed = 1
        while fixed < len(parts) - 1 and (
            not glob.has_magic(parts[fixed]) or self.fs.isdir("/".join(parts[: fixed + 1]))
        ):
            fixed += 1
        root, pattern = "/".join(parts[:fixed]) + "/", "/".join(parts[fixed:])
        stamps, named = {}, set()
        for match, stamp in self._glob(root, pattern):
            if _is_hidden(match.removeprefix(root), pattern) or self._is_excluded(match):
                continue
            if stamp is not None:
                stamps[match] = stamp
                named.add(match)
            elif not pattern.endswith("**"):
                stamps |= self._below(match)
        # A pattern that spells an ending, such as *.xml, asks for each of its files.
        return Listing(root, stamps, frozenset(() if pattern.endswith("*") else named))

    def _glob(self, root: str, pattern: str) -> Iterator[tuple[str, Stamp | None]]:
        """Each match, with None for the stamp of a folder."""
        if self.is_local:
            for name in glob.glob(pattern, root_dir=root, recursive=True):  # noqa: PTH207
                path = root + name
                yield path, None if Path(path).is_dir() else stamp_of(self.fs, path)
        else:
            for path, info in self.fs.glob(glob.escape(root) + pattern, detail=True).items():
                yield path, None if info["type"] == "directory" else Stamp.of_remote(info)

    def _below(self, folder: str) -> dict[str, Stamp]:
        if self.is_local:
            return dict(self._walk(folder, ()))
        stamps = {}
        for path, info in self.fs.find(folder, detail=True).items():
            name = path.removeprefix(folder.rstrip("/") + "/")
            _refuse_table_log(name, folder)
            if not (path.endswith("/") or _is_hidden(name) or self._is_excluded(path)):
                stamps[path] = Stamp.of_remote(info)
        return stamps

    def _walk(self, folder: str, above: tuple[str, ...]) -> Iterator[tuple[str, Stamp]]:
        """Unlike fsspec's walk, this follows links and fails at what it cannot open."""
        real = self._real(folder)
        if real in above or (above and real == self.excluded):
            return
        for entry in tuple(os.scandir(folder)):
            if _is_hidden(entry.name):
                _refuse_table_log(entry.name, folder)
            elif entry.is_dir():
                yield from self._walk(entry.path, (*above, real))
            else:
                stamp = Stamp.of_local(entry.stat())
                if entry.is_file():
                    yield entry.path, stamp

    def _real(self, path: str) -> str:
        return os.path.realpath(path) if self.is_local else path

    def _is_excluded(self, path: str) -> bool:
        return self.excluded is not None and f"{self._real(path)}/".startswith(f"{self.excluded}/")


def _is_hidden(name: str, pattern: str = "") -> bool:
    """Hadoop's rule, under which `_date=2027` is a partition, and Office's lock files.

    A pattern that spells such a beginning asks for these files.
    """
    return any(
        (part.startswith((".", "~$")) or (part.startswith("_") and "=" not in part))
        and f"/{part[0]}" not in f"/{pattern}"
        for part in name.split("/")
    )


def _refuse_table_log(name: str, folder: str) -> None:
    if "_delta_log" in name.split("/"):
        raise GistmillError(
            f"{folder} holds a Delta Lake table, whose files still hold its deleted rows.\n"
            "Export the table to plain Parquet."
        )
