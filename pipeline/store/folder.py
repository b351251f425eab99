"""A folder on any file system, with the few operations that the store is built on.

Names are relative, with `/` between their parts, and are never taken for patterns.
"""

import contextlib
import os
import posixpath
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from pipeline.locations import locate
from pipeline.messages import describe_cause, redact
from pipeline.retries import retrying
from pipeline.threads import thread_pool
from transforms.errors import GistmillError, UsageError

T = TypeVar("T")
R = TypeVar("R")

REQUESTS_AT_ONCE = 16


def open_folder(url: str | os.PathLike[str]) -> "Folder":
    fs, root = locate(os.fspath(url))
    if isinstance(fs, LocalFileSystem):
        return LocalFolder(fs, root, root)
    # fsspec's asynchronous file systems are the object stores.
    return (Bucket if fs.async_impl else Folder)(fs, root, os.fspath(url))


def folder_beside(out: "Folder", url: str) -> "Folder":
    """A folder for other files than the job's. In OUT they would stop its readers and next run."""
    folder = open_folder(url)
    outer, inner = (
        Path(each.root).resolve() if isinstance(each, LocalFolder) else Path(each.root)
        for each in (out, folder)
    )
    if type(folder.fs) is type(out.fs) and inner.is_relative_to(outer):
        raise UsageError(f"{out.shown()} is for the job alone.\nGive a place outside it with -o.")
    return folder


class Folder:
    """A folder on any file system. The subclasses know more of theirs."""

    def __init__(self, fs: AbstractFileSystem, root: str, url: str) -> None:
        self.fs, self.root, self._url = fs, root.rstrip("/"), url.rstrip("/")

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker connects with its own credentials.
        return open_folder, (self.url(),)

    def path(self, name: str) -> str:
        """What `self.fs` calls a file."""
        return f"{self.root}/{name}" if name else self.root or "/"

    def url(self, name: str = "") -> str:
        """An absolute path or URL. It may hold credentials: people are given `shown`."""
        return f"{self._url}/{name}" if name else self._url or "/"

    def shown(self, name: str = "") -> str:
        return redact(self.url(name))

    def read(self, name: str) -> bytes | None:
        """A file's content, or None if there is no such file."""
        return self._attempt("read", name, lambda: self._read(name), absent_ok=True)

    def sizes(self, name: str = "") -> dict[str, int | None]:
        """What is directly in a subfolder: each file's size, and None for each folder."""
        return self._attempt("list", name, lambda: self._sizes(name), absent_ok=True) or {}

    def write(self, name: str, content: bytes) -> None:
        """Make or replace a file in one step, so that nobody sees a part of it."""
        self._attempt("write", name, lambda: self._write(name, content))

    def copy(self, source: str, name: str) -> None:
        """Give a file a second name, where no reader is looking yet."""
        self._attempt("write", name, lambda: self._copy(source, name))

    def remove(self, names: Iterable[str]) -> None:
        def remove_one(name: str) -> None:
            self._attempt("delete", name, lambda: self.fs.rm_file(self.path(name)), absent_ok=True)

        self.map(remove_one, names)

    def remove_tree(self, name: str, is_ours: Callable[[str], object] = lambda _: True) -> None:
        """Delete the files below a subfolder whose names pass a test, and the emptied folders."""
        entries = self.sizes(name)
        self.remove(f"{name}/{n}" for n, size in entries.items() if size is not None and is_ours(n))
        for inner in (n for n, size in entries.items() if size is None):
            self.remove_tree(f"{name}/{inner}", is_ours)
        self._remove_if_empty(name)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Apply a function that uses this folder to many items, as fast as the folder allows."""
        return [function(item) for item in items]

    def _attempt(
        self, verb: str, name: str, action: Callable[[], T], absent_ok: bool = False
    ) -> Any:
        try:
            return retrying(action)
        except Exception as error:  # Each file system's client has error classes of its own.
            if absent_ok and isinstance(error, FileNotFoundError):
                return None
            raise GistmillError(
                f"Cannot {verb} {self.shown(name)}: {describe_cause(error)}"
            ) from error

    def _read(self, name: str) -> bytes:
        self.fs.invalidate_cache()
        return self.fs.cat_file(self.path(name))

    def _sizes(self, name: str) -> dict[str, int | None]:
        self.fs.invalidate_cache()
        path, sizes = self.path(name), {}
        for entry in self.fs.ls(path, detail=True):
            if entry["name"].rstrip("/") != path:  # An object store may list the folder itself.
                is_folder = entry["type"] == "directory"
                sizes[posixpath.basename(entry["name"].rstrip("/"))] = (
                    None if is_folder else entry["size"]
                )
        return sizes

    def _write(self, name: str, content: bytes) -> None:
        path = self.path(name)
        self.fs.makedirs(posixpath.dirname(path), exist_ok=True)
        if type(self.fs).mv is AbstractFileSystem.mv:
            self.fs.pipe_file(path, content)  # It cannot rename: that `mv` copies, and globs.
        else:
            self.fs.pipe_file(draft := _draft_of(path), content)
            self.fs.mv(draft, path)

    def _copy(self, source: str, name: str) -> None:
        self._write(name, self._read(source))

    def _remove_if_empty(self, name: str) -> None:
        with contextlib.suppress(OSError):
            self.fs.rmdir(self.path(name))


class Bucket(Folder):
    """A prefix in an object store: an object appears whole, and there are no real folders."""

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        with thread_pool(REQUESTS_AT_ONCE) as pool:
            return list(pool.map(function, items))

    def _write(self, name: str, content: bytes) -> None:
        self.fs.pipe_file(self.path(name), content)

    def _copy(self, source: str, name: str) -> None:
        self.fs.cp_file(self.path(source), self.path(name))

    def _remove_if_empty(self, name: str) -> None:
        pass


class LocalFolder(Folder):
    """A folder on a mounted disk, which usually has links too."""

    def point(self, name: str, target: str) -> None:
        """Make or move a symbolic link in one step. Raises OSError where there are no links."""
        draft = Path(_draft_of(self.path(name)))
        draft.symlink_to(target)
        draft.replace(self.path(name))

    def flush(self, name: str = "") -> None:
        """Make a subfolder's entries outlast a power cut, where the file system can."""
        with contextlib.suppress(OSError):
            descriptor = os.open(self.path(name), os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _read(self, name: str) -> bytes:
        return Path(self.path(name)).read_bytes()

    def _sizes(self, name: str) -> dict[str, int | None]:
        sizes: dict[str, int | None] = {}
        for entry in os.scandir(self.path(name)):
            with contextlib.suppress(FileNotFoundError):  # A worker has just renamed it.
                is_folder = entry.is_dir(follow_symlinks=False)
                sizes[entry.name] = None if is_folder else entry.stat(follow_symlinks=False).st_size
        return sizes

    def _write(self, name: str, content: bytes) -> None:
        draft = Path(_draft_of(self.path(name)))
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path(name))
        except BaseException:
            draft.unlink(missing_ok=True)
            raise

    def _copy(self, source: str, name: str) -> None:
        try:
            os.link(self.path(source), self.path(name))
        except OSError:  # The subfolder is new, or the file system has no hard links.
            Path(self.path(name)).parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(self.path(source), self.path(name))
            except OSError:
                super()._copy(source, name)


def is_draft(name: str) -> bool:
    return name.startswith(".gistmill-draft-")


def _draft_of(path: str) -> str:
    """A name beside `path` that Arrow, pandas and `*.parquet` all pass over."""
    return f"{posixpath.dirname(path)}/.gistmill-draft-{secrets.token_hex(8)}"
