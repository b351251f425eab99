"""The options that say how input files are read."""

import codecs
import dataclasses
from typing import Any

from transforms.errors import UsageError
from transforms.options import ColumnOptions, names, option, switch, text

NO_QUOTES = "none"


def _encoding(value: Any) -> str:
    try:
        "".encode(text(value))
    except LookupError:
        raise ValueError("the name of an encoding, such as cp1252 or utf-16") from None
    return codecs.lookup(value).name.removesuffix("-sig")


def _is_mark(value: str) -> bool:
    return len(value) == 1 and value.isascii() and value not in " \r\n"


def _delimiter(value: Any) -> str:
    mark = "\t" if value in ("tab", "\\t") else text(value)
    if not _is_mark(mark):
        raise ValueError("tab, or one ASCII character other than a space")
    return mark


def _quote_char(value: Any) -> str:
    mark = text(value) or NO_QUOTES
    if mark != NO_QUOTES and not _is_mark(mark):
        raise ValueError(f"one ASCII character, or {NO_QUOTES}")
    return mark


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadOptions(ColumnOptions):
    """Everything, besides the files, that the articles depend on."""

    id_column: str | None = option(None, text, "The column of ids.", metavar="NAME")
    keep_columns: tuple[str, ...] = option(
        (), names, "Other columns to carry through to the output.", metavar="A,B"
    )
    encoding: str = option(
        "utf-8", _encoding, "The encoding of every input but Parquet.", metavar="NAME"
    )
    delimiter: str | None = option(
        None, _delimiter, "What separates CSV cells. Default: found in the header.", metavar="CHAR"
    )
    quote_char: str = option('"', _quote_char, "What quotes CSV cells.", metavar="CHAR|none")
    no_header: bool = option(False, switch, "CSV files have no header: columns are 1, 2, 3...")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "keep_columns", tuple(dict.fromkeys(self.keep_columns)))
        if self.delimiter == self.quote_char:
            raise UsageError("--delimiter and --quote-char must differ.")
