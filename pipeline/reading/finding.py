"""From the INPUT arguments to an ordered list of files."""

import glob
import os
import posixpath
import re
import stat
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

import fsspec
from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import glob_translate

from pipeline.messages import describe, redact
from pipeline.reading.files import InputFile, Stamp
from pipeline.reading.options import ReadOptions
from transforms.errors import GistmillError, UsageError

# A folder is read as the first of these kinds that it holds. A .json beside tables or documents
# is more often a manifest than a corpus.
_KINDS = (
    {
        **dict.fromkeys([".csv", ".psv"], "csv"),
        **dict.fromkeys([".tsv", ".tab"], "tsv"),
        **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
        **dict.fromkeys([".parquet", ".parq", ".pq"], "parquet"),
    },
    dict.fromkeys([".txt", ".html", ".htm"], "document"),
    {".json": "jsonl"},
)
_FORMATS = {ending: format for kind in _KINDS for ending, format in kind.items()}
_COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd"}
_READABLE = (
    "Gistmill reads .csv, .tsv, .jsonl, .parquet, .txt and .html, also as .gz, .bz2 or .zst."
)

Listing = dict[str, Stamp]


def find_files(
    inputs: Sequence[str | os.PathLike[str]], options: ReadOptions, exclude: str | None = None
) -> tuple[list[InputFile], list[str]]:
    """The files to read, each once, and the other files that lie among them."""
    files: dict[str, InputFile] = {}
    others: list[str] = []
    for given in map(str, inputs):
        try:
            found, passed_over = _Input(given, options, exclude).files()
        except OSError as error:
            raise GistmillError(redact(f"Cannot read {given}: {describe(error)}")) from error
        for file in found:
            files.setdefault(f"{file.fs.protocol} {file.path} {file.shown}", file)
        others += passed_over
    shown = {file.shown for file in files.values()}
    return list(files.values()), [other for other in others if other not in shown]


class _Input:
    """One INPUT argument: a file, a folder or a glob."""

    def __init__(self, given: str, options: ReadOptions, exclude: str | None) -> None:
        self.given, self.options = given, options
        self.fs, self.path = _locate(given)
        self.is_local = isinstance(self.fs, LocalFileSystem)
        self.excluded = None
        if exclude is not None:
            fs, path = _locate(exclude)
            if type(fs) is type(self.fs):
                self.excluded = os.path.realpath(path) if self.is_local else path.rstrip("/")
        self.fs.invalidate_cache()

    def files(self) -> tuple[list[InputFile], list[str]]:
        # A name is taken as it stands first, since "news [old].csv" is also a glob.
        try:
            info = self.fs.info(os.path.realpath(self.path) if self.is_local else self.path)
        except FileNotFoundError:
            if not glob.has_magic(self.path) or self.path.startswith(("http://", "https://")):
                raise GistmillError(
                    redact(f"{self.given} does not exist.\nCheck the path.")
                ) from None
            return self._choose(*self._match())
        if info["type"] == "directory":
            return self._choose(self.path, self._list(self.path))
        if info["type"] != "file":
            raise GistmillError(f"{self.given} is a pipe or a device.\nSave its content to a file.")
        stamp = Stamp.of_local(os.stat(self.path)) if self.is_local else Stamp.of_remote(info)  # noqa: PTH116
        return [self._file(self.path, _base_name(self.path), stamp)], []

    def _match(self) -> tuple[str, Listing, set[str]]:
        """A glob's fixed folder, the files that it matches or that lie in folders that it does,
        and the former alone."""
        parts = self.path.split("/")
        fixed = 1
        while fixed < len(parts) - 1 and (
            not glob.has_magic(parts[fixed]) or self.fs.isdir("/".join(parts[: fixed + 1]))
        ):
            fixed += 1
        root, pattern = "/".join(parts[:fixed]) + "/", "/".join(parts[fixed:])
        matches = re.compile(glob_translate(pattern)).match
        if self.is_local:
            names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
            found = {root + name: None for name in sorted(names)}
        else:
            found = self.fs.glob(root + pattern, detail=True)
        listing: Listing = {}
        named = set()
        for path, info in found.items():
            name = path.removeprefix(root)
            if not matches(name) or self._is_excluded(path) or _is_hidden(name, spelled=pattern):
                continue
            if self.fs.isdir(path) if info is None else info["type"] == "directory":
                listing |= {} if pattern.endswith("**") else self._list(path)
            else:
                listing[path] = Stamp.of_remote(info) if info else Stamp.of_local(os.stat(path))  # noqa: PTH116
                named.add(path)
        # A pattern that spells an ending, such as *.xml, asks for each of its files.
        return root, listing, set() if pattern.endswith("*") else named

    def _list(self, folder: str) -> Listing:
        if self.is_local:
            return dict(self._walk(folder, ()))
        prefix = folder.rstrip("/") + "/"
        return {
            path: Stamp.of_remote(info)
            for path, info in self.fs.find(folder, detail=True).items()
            if not (path.endswith("/") or _is_hidden(path.removeprefix(prefix)))
            and not self._is_excluded(path)
        }

    def _walk(self, folder: str, above: tuple[str, ...]) -> Iterator[tuple[str, Stamp]]:
        """Unlike fsspec's walk, this follows links and fails at a folder that it cannot open."""
        real = os.path.realpath(folder)
        if real in above or (above and real == self.excluded):
            return
        for entry in list(os.scandir(folder)):
            if _is_hidden(entry.name):
                continue
            if entry.is_dir():
                yield from self._walk(entry.path, (*above, real))
            elif entry.is_file() or _endings(entry.name)[0] in _FORMATS:
                status = entry.stat()  # A broken link to a table fails here.
                if stat.S_ISREG(status.st_mode):
                    yield entry.path, Stamp.of_local(status)

    def _is_excluded(self, path: str) -> bool:
        """Whether a path was found by straying into the output folder."""
        real = os.path.realpath(path) if self.is_local else path
        return self.excluded is not None and f"{real}/".startswith(f"{self.excluded}/")

    def _choose(
        self, root: str, listing: Listing, named: set[str] | None = None
    ) -> tuple[list[InputFile], list[str]]:
        endings = {path: _endings(path)[0] for path in sorted(listing)}
        kind = next((kind for kind in _KINDS if not kind.keys().isdisjoint(endings.values())), {})
        prefix = root.rstrip("/") + "/"
        files, others = [], []
        for path, ending in endings.items():
            if ending in kind or path in (named or ()):
                files.append(self._file(path, path.removeprefix(prefix), listing[path]))
            else:
                others.append(self._shown(path))
        if not files:
            instead = f", only others such as {others[0]}" if others else ""
            raise GistmillError(redact(f"{self.given} has no files to read{instead}.\n{_READABLE}"))
        return files, others

    def _file(self, path: str, name: str, stamp: Stamp) -> InputFile:
        ending, compression = _endings(name)
        format = _FORMATS.get(ending)
        options = self.options
        # Spreadsheets export tables as .txt, and these options make sense only for a table.
        if format is None or ending == ".txt":
            is_table = options.delimiter or options.no_header
            format = "csv" if is_table or (format and options.text_column) else format
        shown = self._shown(path)
        if format is None:
            raise GistmillError(
                f"{shown} is not a kind of file that can be read. {_READABLE}\n"
                "Convert or rename it or, if it is CSV, give its --delimiter."
            )
        encoding = "utf-8" if format == "parquet" else options.encoding
        return InputFile(self.fs, path, shown, _valid(name), format, compression, encoding, stamp)

    def _shown(self, path: str) -> str:
        return _valid(path if self.is_local else redact(self.fs.unstrip_protocol(path)))


def _locate(url: str) -> tuple[AbstractFileSystem, str]:
    if "://" not in url:
        # fsspec would take a "::" in a file's name for a chain of file systems.
        fs = LocalFileSystem()
        return fs, posixpath.normpath(fs._strip_protocol(url))
    try:
        return fsspec.core.url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise UsageError(redact(f"Cannot open {url}: {error}")) from error


def _base_name(path: str) -> str:
    return posixpath.basename(urlsplit(path).path if "://" in path else path)


def _endings(path: str) -> tuple[str, str | None]:
    """A name's ending, and the compression that a further ending stands for."""
    stem, ending = posixpath.splitext(path.lower())
    if ending in _COMPRESSIONS:
        return posixpath.splitext(stem)[1], _COMPRESSIONS[ending]
    return ending, None


def _is_hidden(name: str, spelled: str = "") -> bool:
    """Hadoop's rule, under which `_date=2027` is a partition, and Office's lock files."""
    return any(
        (part.startswith((".", "~$")) or (part.startswith("_") and "=" not in part))
        and f"/{part[0]}" not in f"/{spelled}"
        for part in name.split("/")
    )


def _valid(path: str) -> str:
    """A path as text that can be stored, whatever its bytes and the locale."""
    return path.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
