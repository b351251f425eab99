"""From the INPUT arguments to an ordered list of files."""

import os
import posixpath
from collections.abc import Sequence

from fsspec import AbstractFileSystem

from pipeline.locations import locate
from pipeline.messages import describe_cause, redact
from pipeline.reading.files import InputFile
from pipeline.reading.listing import Lister, Listing
from pipeline.reading.options import ReadOptions
from transforms.errors import GistmillError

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


def find_files(
    inputs: Sequence[str | os.PathLike[str]], options: ReadOptions, exclude: str | None = None
) -> tuple[list[InputFile], list[str]]:
    """The files to read, each once, and the other files that lie among them."""
    files: dict[tuple[AbstractFileSystem, str], InputFile] = {}
    others: list[str] = []
    for given in map(str, inputs):
        found, passed_over = _choose(given, *_list(given, exclude), options)
        for file in found:
            files.setdefault((file.fs, file.path), file)
        others += passed_over
    shown = {file.shown for file in files.values()}
    return list(files.values()), [other for other in others if other not in shown]


def _list(given: str, exclude: str | None) -> tuple[Lister, Listing]:
    try:
        fs, path = locate(given)
        lister = Lister(fs, exclude)
        listing = lister.list(path)
    except GistmillError:
        raise
    except Exception as error:  # Each file system's client has error classes of its own.
        place = getattr(error, "filename", None) or given
        raise GistmillError(redact(f"Cannot read {place}: {describe_cause(error)}")) from error
    if listing is None:
        raise GistmillError(redact(f"{given} does not exist.\nCheck the path."))
    return lister, listing


def _choose(
    given: str, lister: Lister, listing: Listing, options: ReadOptions
) -> tuple[list[InputFile], list[str]]:
    names = {path: _name(path, listing.root) for path in sorted(listing.stamps)}
    endings = {path: _endings(name) for path, name in names.items()}
    present = {ending for ending, _ in endings.values()}
    kind = next((kind for kind in _KINDS if present & kind.keys()), {})
    files, others = [], []
    for path, (ending, compression) in endings.items():
        shown = _valid(path if lister.is_local else redact(lister.fs.unstrip_protocol(path)))
        if ending not in kind and path not in listing.named:
            others.append(shown)
            continue
        format = _format(ending, shown, options)
        encoding = "utf-8" if format == "parquet" else options.encoding
        stamp = listing.stamps[path]
        file = InputFile(lister.fs, path, shown, names[path], format, compression, encoding, stamp)
        files.append(file)
    if not files:
        instead = f", only others such as {others[0]}" if others else ""
        raise GistmillError(redact(f"{given} has no files to read{instead}.\n{_READABLE}"))
    return files, others


def _format(ending: str, shown: str, options: ReadOptions) -> str:
    is_csv = options.delimiter or options.no_header
    # Spreadsheets export tables as .txt, and these options make sense only for a table.
    if ending == ".txt" and (is_csv or options.text_column):
        return "csv"
    if ending in _FORMATS or is_csv:
        return _FORMATS.get(ending, "csv")
    raise GistmillError(
        f"{shown} is not a kind of file that can be read. {_READABLE}\n"
        "Convert or rename it or, if it is CSV, give its --delimiter."
    )


def _name(path: str, root: str) -> str:
    """A file's path below its INPUT. The query of a web address may hold a token."""
    name = path.removeprefix(root)
    return _valid(name.partition("?")[0] if "://" in root else name)


def _endings(path: str) -> tuple[str, str | None]:
    """A name's ending, and the compression that a further ending stands for."""
    stem, ending = posixpath.splitext(path.lower())
    if ending in _COMPRESSIONS:
        return posixpath.splitext(stem)[1], _COMPRESSIONS[ending]
    return ending, None


def _valid(path: str) -> str:
    """A path as text that can be stored, whatever its bytes and the locale."""
    return path.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
