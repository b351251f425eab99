"""Finding a CSV file's header, and with it the delimiter."""

import functools
import re
from typing import NamedTuple

from pipeline.reading.columns import choose_columns
from pipeline.reading.csv_cells import split_csv
from pipeline.reading.files import InputFile
from pipeline.reading.options import ReadOptions
from pipeline.reading.rows import BEGIN, END, FIRST_CELL, MALFORMED
from pipeline.reading.units import Dialect
from transforms.columns import USUAL_NAMES, plain_name
from transforms.errors import GistmillError

HEAD_BYTES = 1 << 20
_HEAD_ROWS = 100
_NAME_CHARS = 1000
_SEP_LINE = re.compile(rb'"?sep=([\t!#-~])"?[,;\t ]*[\r\n]+', re.IGNORECASE)
_NOT_A_NAME = re.compile(r"^\d|[.!?。]$|.{50}", re.DOTALL)
_LINE = re.compile(rb"[^\r\n]*[\r\n]?")


class _Row(NamedTuple):
    begin: int
    end: int
    dialect: Dialect  # The file's, if this row is the header.
    malformed: bool

    @property
    def named(self) -> int:
        return sum(map(bool, self.dialect.names))

    @property
    def is_full(self) -> bool:
        """Unlike a title, it names several columns and leaves none out but an index."""
        return self.named > 1 and all(self.dialect.names[1:])

    @property
    def holds_only_names(self) -> bool:
        """Unlike a record, it has no number, sentence or long text."""
        return not any(map(_NOT_A_NAME.search, self.dialect.names))


def find_dialect(
    head: bytes, start: int, file: InputFile, options: ReadOptions
) -> tuple[Dialect, int] | None:
    """The dialect and the place of the first record, or None if the file is blank."""
    delimiters = "\t,;|" if file.format == "tsv" else ",;\t|"
    if declared := _SEP_LINE.match(head, start):
        delimiters, start = declared[1].decode(), declared.end()
    delimiters = (options.delimiter or delimiters).replace(options.quote_char, "")
    line = _LINE.match(head, start)
    if line and not options.no_header and (plain := _plain_header(line[0], delimiters, options)):
        return plain.dialect, start + plain.end
    rows = _first_rows(head[start:], delimiters, options.quote_char, len(head) < HEAD_BYTES)
    if not rows and not head[start:].strip():
        return None
    if rows and options.no_header:
        return _numbered(rows, delimiters), start
    header = _find_header(rows, options)
    if header is None:
        raise _no_header(head, rows, file, options)
    return header.dialect, start + header.end


@functools.lru_cache(maxsize=64)
def _plain_header(line: bytes, delimiters: str, options: ReadOptions) -> _Row | None:
    """The usual case, which thousands of small files share: the first line is the header."""
    header = _find_header(_first_rows(line, delimiters, options.quote_char, False), options)
    if header is None or not (header.is_full or len(_roles(header, options)) > 1):
        return None
    # Under a wrong delimiter, a quoted name that spans lines would seem to end here.
    return None if line.count(options.quote_char.encode()) % 2 else header


def _first_rows(head: bytes, delimiters: str, quote: str, final: bool) -> list[_Row]:
    """The first rows under each delimiter: in the file's order, and the widest reading first."""
    found = []
    for delimiter in delimiters:
        rows = split_csv(head, Dialect(delimiter, quote, False, "", ()), final)
        for record, width in zip(
            rows.records[:_HEAD_ROWS].tolist(), rows.widths[:_HEAD_ROWS].tolist(), strict=True
        ):
            cells = rows.cells.slice(record[FIRST_CELL], width).to_pylist()
            names = tuple(cell.decode(errors="replace").strip() for cell in cells)
            line = head[record[BEGIN] : record[END]]
            padded = 0 < width - 1 <= line.count(f"{delimiter} ".encode())
            # In a table of one column, a text may well be the same as the column's name.
            dialect = Dialect(delimiter, quote, padded, line.hex() if width > 1 else "", names)
            found.append(_Row(record[BEGIN], record[END], dialect, bool(record[MALFORMED])))
    return sorted(found, key=lambda row: (row.begin, row.malformed, -len(row.dialect.names)))


def _roles(row: _Row, options: ReadOptions) -> set[str]:
    """Which of the id, title and text columns a row names."""
    names = {plain_name(name) for name in row.dialect.names if len(name) < _NAME_CHARS}
    return {role for role, wanted in _wanted(options).items() if wanted & names}


@functools.cache
def _wanted(options: ReadOptions) -> dict[str, set[str]]:
    given = {"text": options.text_column, "title": options.title_column, "id": options.id_column}
    return {
        role: set(map(plain_name, USUAL_NAMES[role] if name is None else [name]))
        for role, name in given.items()
    }


def _find_header(rows: list[_Row], options: ReadOptions) -> _Row | None:
    """The first row that holds the text column, unless it does so only by chance."""
    candidates = [row for row in rows if "text" in _roles(row, options)]
    if not candidates:
        return None
    first = candidates[0]
    # It may be a record with the cell "article", below a header that names no text column.
    above = max((row.named for row in rows if row.begin < first.begin), default=0)
    by_chance = options.text_column is None and above >= max(first.named, 2)
    if len(_roles(first, options)) > 1:
        return None if by_chance and not first.holds_only_names else first
    if not first.is_full:
        # It may be a title, such as "Article", above the real header.
        for row in candidates:
            if len(_roles(row, options)) > 1 and row.dialect.delimiter == first.dialect.delimiter:
                return row
    return None if by_chance else first


def _numbered(rows: list[_Row], delimiters: str) -> Dialect:
    """With no header, the delimiter is the one that gives the most rows as wide as the first."""

    def evenness(delimiter: str) -> float:
        own = [row for row in rows if row.dialect.delimiter == delimiter]
        widths = [0 if row.malformed else len(row.dialect.names) for row in own]
        return widths.count(widths[0]) / len(widths) if widths and widths[0] > 1 else 0

    delimiter = max(delimiters, key=evenness)
    dialect = next((row for row in rows if row.dialect.delimiter == delimiter), rows[0]).dialect
    names = tuple(str(number + 1) for number in range(len(dialect.names)))
    return dialect._replace(names=names, padded=False, header="")


def _no_header(
    head: bytes, rows: list[_Row], file: InputFile, options: ReadOptions
) -> GistmillError:
    if b"\0" in head[:100]:
        return GistmillError(
            f"{file.shown} is not {options.encoding} text.\n"
            "If it is compressed or a spreadsheet, give it the right ending or export it as CSV. "
            "Otherwise give its --encoding, such as utf-16."
        )
    hint = "If it was misread, give --delimiter, --quote-char, --encoding or --no-header."
    if rows:
        # List the row that is most like a header.
        top = rows[0] if rows[0].is_full else max(rows[:20], key=lambda row: row.named)
        try:
            choose_columns([name[:40] for name in top.dialect.names if name], file, options)
        except GistmillError as error:
            return GistmillError(f"{error}\n{hint}")
    return GistmillError(f"{file.shown} has no header: is a quote on line 1 left open?\n{hint}")
