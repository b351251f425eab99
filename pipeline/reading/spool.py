"""Bounded copies of what cannot be read in slices: a .gz, say, or one huge row group."""

import threading
from collections.abc import Container
from concurrent.futures import CancelledError
from pathlib import Path

import pyarrow as pa

from pipeline.messages import describe_cause
from pipeline.reading.files import InputFile, Stamp
from pipeline.reading.units import Piece
from pipeline.store.folder import Folder, LocalFolder
from transforms.errors import GistmillError

_SPOOL = "spool"


class Spool:
    """A copy is named by its file's key, its piece's start and its number among those there."""

    def __init__(self, folder: Folder, *, dry_run: bool) -> None:
        self.folder, self.dry_run = folder, dry_run
        # Spooling one file may take minutes, and a thread cannot be interrupted from outside.
        self.stopping = threading.Event()

    def write(self, key: str, start: int, number: int, data: memoryview | pa.Buffer) -> None:
        if self.stopping.is_set():
            raise CancelledError
        if self.dry_run:
            return
        name = _name(key, start, number)
        if not isinstance(self.folder, LocalFolder):
            self.folder.write(name, bytes(data))
            return
        # Folder.write would wait for the disk, and most copies are deleted before they reach it.
        path = Path(self.folder.path(name))
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        except OSError as error:
            raise GistmillError(f"Cannot write {path}: {describe_cause(error)}") from error

    def copy_of(self, file: InputFile, key: str, piece: Piece, number: int) -> InputFile:
        name = _name(key, piece.start, number)
        fs, path, shown = self.folder.fs, self.folder.path(name), self.folder.shown(name)
        return InputFile(
            fs, path, shown, name, file.format, None, "utf-8", Stamp(piece.spooled, "")
        )

    def sizes(self) -> dict[str, int | None]:
        """The size of each copy, by its name. A crash can leave one too short."""
        return {f"{_SPOOL}/{name}": size for name, size in self.folder.sizes(_SPOOL).items()}

    def discard(self, keep: Container[str] = ()) -> None:
        """Delete the copies of all files but those whose keys are kept."""
        if not self.dry_run:
            self.folder.remove_tree(_SPOOL, lambda name: name.partition("-")[0] not in keep)


def _name(key: str, start: int, number: int) -> str:
    return f"{_SPOOL}/{key}-{start}-{number}"
