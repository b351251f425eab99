"""Text and HTML files: one document each, with its path as its id."""

from collections.abc import Iterator

import pyarrow as pa

from pipeline.reading.rejects import MAX_TEXT_BYTES
from pipeline.reading.slicing import after_mark
from pipeline.reading.surveying import Survey
from pipeline.reading.units import Layout, Piece, Portion, Records

# Enough of a file to tell that it is too long, even after a byte order mark.
_LIMIT = MAX_TEXT_BYTES + 4


def survey_file(survey: Survey) -> Layout:
    file = survey.file
    size = min(file.stamp.size, _LIMIT) if file.can_be_sliced else len(file.read(0, _LIMIT))
    return Layout(("id", "text"), {}, None, [Piece(0, size, 1, size)])


def read_parts(parts: list[Portion], kept: dict[str, pa.DataType]) -> Iterator[Records]:
    texts = []
    for part in parts:
        with part.file.reading():
            data = part.file.read(0, part.piece.stop + 1)
        texts.append(data[after_mark(data) :])
    columns = {"id": pa.array([part.file.name for part in parts]), "text": pa.array(texts)}
    yield Records(len(parts), columns, {}, texts.__getitem__)
