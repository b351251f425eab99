"""The options of `export` and `sync`."""

import dataclasses
from typing import Any
from urllib.parse import urlsplit

from transforms.errors import UsageError
from transforms.options import Options, count, names, non_negative, one_of, option, switch, text

JSONL, OPENSEARCH = "jsonl", "opensearch"
PREVIOUS = "previous"
USERNAME, PASSWORD = "OPENSEARCH_USERNAME", "OPENSEARCH_PASSWORD"


def _megabytes(value: Any) -> float:
    if not 0 < non_negative(value) <= 100:
        raise ValueError("above 0 and at most 100, which is all that the search engines take")
    return float(value)


def _server(value: Any) -> str:
    """In one spelling, since it names the target."""
    try:
        parts = urlsplit(text(value))
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
    except (KeyError, ValueError):
        port = None
    if not port or parts.scheme not in ("http", "https") or not parts.hostname or parts.query:
        raise ValueError("an address such as https://localhost:9200")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}"


def _index(value: Any) -> str:
    if not text(value).strip(".") or value[0] in "_-+" or set(value) & set(' "*,/:<>?\\|#'):
        raise ValueError("the name of one index or alias")
    return str(value)


@dataclasses.dataclass(frozen=True, kw_only=True)
class FieldOptions(Options):
    field: tuple[str, ...] = option(
        (),
        names,
        "Send this column, under another name if one is given. Repeat it for each. "
        "Default: title, summary and the kept columns.",
        metavar="COLUMN[=NAME]",
    )
    safe_ids: bool = option(
        False, switch, "Key each document by safe_id, a hash of its id that every engine accepts."
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class ExportOptions(FieldOptions):
    format: str = option(
        JSONL, one_of(JSONL, OPENSEARCH), "What the files are for.", metavar="jsonl|opensearch"
    )
    since: str | None = option(
        None, text, f"Only what changed after this run: its id, or {PREVIOUS}.", metavar="RUN"
    )
    file_size: float = option(10, _megabytes, "The most that a file holds.", metavar="MB")


@dataclasses.dataclass(frozen=True, kw_only=True)
class SyncOptions(FieldOptions):
    url: str = option(None, _server, "The OpenSearch server. Required.", metavar="URL")
    index: str = option(None, _index, "An index or an alias. Required.", metavar="NAME")
    full: bool = option(False, switch, "Send every row again.")
    no_upsert: bool = option(False, switch, "Touch only documents that the index has.")
    delete_missing: bool = option(False, switch, "Delete the documents whose rows are gone.")
    allow_mass_delete: bool = option(
        False, switch, "Let --delete-missing delete over half of what was delivered."
    )
    attempts: int = option(7, count, "How often to try a busy or failing server.")
    ca_certs: str | None = option(
        None, text, "The certificates to trust, as PEM. Default: the system's.", metavar="FILE"
    )

    def __post_init__(self) -> None:
        if "@" in str(self.url):
            raise UsageError(f"--url may not hold credentials.\nSet {USERNAME} and {PASSWORD}.")
        super().__post_init__()
        if not (self.url and self.index):
            raise UsageError("Name the server with --url and the index with --index.")
