"""Bounded copies of what cannot be read in slices: a .gz, say, or one huge row group."""

import posixpath
import threading
from concurrent.futures import CancelledError

import fsspec
import pyarrow as pa

from pipeline.messages import describe, redact
from pipeline.reading.files import InputFile, Stamp
from pipeline.reading.units import Piece
from transforms.errors import GistmillError


class Spool:
    def __init__(self, work_url: str, *, dry_run: bool) -> None:
        self.fs, root = fsspec.core.url_to_fs(work_url)
        self.folder = posixpath.join(root, "spool")
        self.dry_run = dry_run
        # Spooling one file may take minutes, and a thread cannot be interrupted from outside.
        self.stopping = threading.Event()

    def write(self, name: str, data: bytes | memoryview | pa.Buffer) -> None:
        if self.stopping.is_set():
            raise CancelledError
        if self.dry_run:
            return
        try:
            self.fs.makedirs(self.folder, exist_ok=True)
            with self.fs.open(f"{self.folder}/{name}", "wb") as copy:
                copy.write(memoryview(data))
        except OSError as error:
            message = f"Cannot write a working copy in {self.folder}: {describe(error)}"
            raise GistmillError(redact(message)) from error

    def copy_of(self, file: InputFile, name: str, piece: Piece) -> InputFile:
        path = f"{self.folder}/{name}"
        stamp = Stamp(piece.spooled, "")
        return file._replace(fs=self.fs, path=path, compression=None, encoding="utf-8", stamp=stamp)

    def sizes(self) -> dict[str, int]:
        """The size of each copy, by its path. A crash can leave one too short."""
        self.fs.invalidate_cache()
        return {path: info["size"] for path, info in self.fs.find(self.folder, detail=True).items()}

    def discard(self) -> None:
        if not self.dry_run and self.fs.exists(self.folder):
            self.fs.rm(self.folder, recursive=True)
