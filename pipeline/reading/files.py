"""One input file: its identity, and its bytes with compression and encoding undone."""

import codecs
import contextlib
import os
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import pyarrow as pa
from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from pipeline.messages import redact
from transforms.errors import GistmillError

# Where file systems put what changes with a file's content, by the names that fsspec gives them.
_VERSION_KEYS = (
    *("ETag", "etag", "generation", "md5Hash", "Content-MD5", "CRC", "sha"),
    *("LastModified", "Last-Modified", "last_modified", "updated", "mtime", "modify", "created"),
)
_REQUEST_BYTES = 8 << 20

# Undecodable bytes become lone surrogates, which stay invalid in UTF-8, so that only the record
# that holds them is rejected. Python's own "surrogateescape" cannot do this for UTF-16.
_MARK_BYTES = "gistmill.mark"


def _mark_bytes(error: Any) -> tuple[str, int]:
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_MARK_BYTES, _mark_bytes)


class Stamp(NamedTuple):
    size: int
    version: str  # Empty where the file system cannot tell whether the content has changed.

    @classmethod
    def of_local(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_size, f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}")

    @classmethod
    def of_remote(cls, info: Mapping[str, Any]) -> "Stamp":
        # One key only: a listing and a look-up may round the same time differently.
        version = next((info[key] for key in _VERSION_KEYS if info.get(key)), "")
        if isinstance(version, datetime):
            version = version.timestamp()
        return cls(-1 if info.get("size") is None else int(info["size"]), str(version))


def stamp_of(fs: AbstractFileSystem, path: str) -> Stamp:
    if isinstance(fs, LocalFileSystem):
        return Stamp.of_local(os.stat(path))  # noqa: PTH116 (a Path costs more than the call)
    fs.invalidate_cache(path)
    return Stamp.of_remote(fs.info(path))


class InputFile(NamedTuple):
    fs: AbstractFileSystem
    path: str
    shown: str  # The full path or URL without credentials, for messages and stored files.
    name: str  # The path below the INPUT that found it.
    format: str
    compression: str | None
    encoding: str
    stamp: Stamp

    @property
    def is_local(self) -> bool:
        return isinstance(self.fs, LocalFileSystem)

    @property
    def can_seek(self) -> bool:
        """A web server may answer a request for a range with the whole file."""
        return self.stamp.size >= 0 and "http" not in self.fs.protocol

    @property
    def can_be_sliced(self) -> bool:
        return self.can_seek and not self.compression and self.encoding == "utf-8"

    def open(self, *, in_order: bool = False) -> pa.NativeFile:
        """The bytes as stored. Arrow reads a local file without the GIL."""
        if self.is_local:
            return pa.OSFile(os.fsencode(self.path))
        if not self.can_seek:
            return pa.PythonFile(self.fs.open(self.path, "rb", block_size=0), mode="r")
        cache = "readahead" if in_order else "none"
        file = self.fs.open(self.path, "rb", cache_type=cache, block_size=_REQUEST_BYTES)
        return pa.PythonFile(file, mode="r")

    def blocks(self, size: int) -> Iterator[bytes]:
        """The content from its start, as UTF-8, in blocks of about `size` bytes."""
        if self.compression and self.stamp.size == 0:
            raise OSError("it is empty")
        decoder = codecs.getincrementaldecoder(self.encoding)(_MARK_BYTES)
        with self.open(in_order=True) as stored:
            stream = pa.input_stream(stored, self.compression)
            while block := _read_fully(stream, size):
                yield block if self.encoding == "utf-8" else _utf8(decoder.decode(block))
        if rest := decoder.decode(b"", final=True):
            yield _utf8(rest)

    def read(self, start: int, stop: int) -> bytes:
        """A range of the content. A file that cannot be sliced is read from its start."""
        if not self.can_be_sliced:
            data = b""
            for block in self.blocks(stop):
                data += block
                if len(data) >= stop:
                    break
            return data[start:stop]
        stop = min(stop, self.stamp.size)
        if start >= stop:
            return b""
        if not self.is_local:
            return self.fs.cat_file(self.path, start=start, end=stop)
        with self.open() as file:
            return file.read_at(stop - start, start)

    def check_unchanged(self) -> None:
        if not self.stamp.version:
            return
        try:
            stamp = stamp_of(self.fs, self.path)
        except FileNotFoundError:
            stamp = None
        if stamp != self.stamp:
            raise self.changed()

    def changed(self) -> GistmillError:
        return GistmillError(
            f"{self.shown} changed while it was being read.\n"
            "Run the same command again once it is completely written."
        )

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Name this file in any failure, and make sure that what was read is what was listed."""
        try:
            yield
        except GistmillError:
            self.check_unchanged()
            raise
        except MemoryError:
            raise
        except Exception as error:  # Each file system's client has error classes of its own.
            if self.is_local and not isinstance(error, OSError | UnicodeError | pa.ArrowException):
                raise
            self.check_unchanged()
            raise self._unreadable(error) from error
        self.check_unchanged()

    def _unreadable(self, error: Exception) -> GistmillError:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split()).rstrip(".")
        if isinstance(error, PermissionError):
            remedy = "Check its owner and permissions."
        elif isinstance(error, UnicodeError):
            remedy = "Check --encoding."
        else:
            remedy = "If it is truncated or damaged, copy or export it again."
        return GistmillError(redact(f"Cannot read {self.shown}: {cause}.\n{remedy}"))


def _read_fully(stream: pa.NativeFile, size: int) -> bytes:
    """A socket gives what has arrived. Pieces must be cut at the same places on every reading."""
    chunks = []
    while size and (chunk := stream.read(size)):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
