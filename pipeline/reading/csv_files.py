"""CSV and TSV files."""

from collections.abc import Iterator

import pyarrow as pa

from pipeline.reading import rejects
from pipeline.reading.columns import choose_columns
from pipeline.reading.csv_cells import split_csv
from pipeline.reading.dialects import HEAD_BYTES, find_dialect
from pipeline.reading.rows import FILLED, FIRST_CELL, MALFORMED, Rows
from pipeline.reading.slicing import MAX_RECORD_BYTES, Syntax, after_mark, cut, read_bytes
from pipeline.reading.surveying import Survey
from pipeline.reading.units import Dialect, Layout, Portion, Records

_OPEN_QUOTE = (
    f"has a quote that never closes, or is longer than {MAX_RECORD_BYTES >> 20} MB.\n"
    "If the file is truncated, export it again. Otherwise close the quote and double those inside "
    "it or, if quotes are just text in this file, give --quote-char none."
)


def survey_file(survey: Survey) -> Layout:
    head = survey.file.read(0, HEAD_BYTES)
    found = find_dialect(head, after_mark(head), survey.file, survey.options)
    if found is None:
        return Layout((), {}, None, [])
    dialect, start = found
    names = tuple(filter(None, dialect.names))
    # A wrong column is reported before a large file is scanned.
    choose_columns(names, survey.file, survey.options)
    syntax = Syntax(
        split=lambda data, final: split_csv(data, dialect, final),
        is_cut_short=lambda rows: _is_cut_short(rows, dialect),
        unfinished=_OPEN_QUOTE,
    )
    return Layout(names, {}, dialect, cut(survey, syntax, start)[0])


def read_parts(parts: list[Portion], kept: dict[str, pa.DataType]) -> Iterator[Records]:
    dialect, columns = parts[0].dialect, parts[0].columns
    assert dialect is not None
    rows = split_csv(read_bytes(parts), dialect, True)
    widths, first_cells = rows.widths, rows.records[:, FIRST_CELL]
    places = {name: dialect.names.index(name) for name in columns.used if name in dialect.names}
    cells = {name: rows.take(first_cells + place, place < widths) for name, place in places.items()}
    faults = {
        rejects.STRAY_QUOTE: rows.records[:, MALFORMED] != 0,
        rejects.TOO_MANY_CELLS: rows.records[:, FILLED] > _named_width(dialect),
        rejects.ONE_CELL: (widths == 1) & (places[columns.text] > 0),
    }
    yield Records(len(widths), cells, faults, rows.content)


def _named_width(dialect: Dialect) -> int:
    """The header's width without the delimiters at its end."""
    return max(place for place, name in enumerate(dialect.names) if name) + 1


def _is_cut_short(rows: Rows, dialect: Dialect) -> bool:
    """A short last row is a sign of truncation, unless the rows before it are ragged too."""
    short = rows.widths < _named_width(dialect)
    return bool(short[-1] and not short[:-1].any())
