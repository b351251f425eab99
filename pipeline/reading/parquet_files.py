"""Parquet files."""

import contextlib
import functools
import itertools
import json
import shutil
import tempfile
from collections.abc import Container, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.reading import units
from pipeline.reading.columns import Columns, choose_columns
from pipeline.reading.files import InputFile
from pipeline.reading.surveying import Survey
from pipeline.reading.units import Layout, Piece, Portion, Records
from pipeline.serializing import to_ipc
from transforms.errors import GistmillError

# A row group is read by one worker, unless it is spooled. In units: the size up to which that is
# never worth the copy, and the size above which a runner could not hold the group.
_MIN_SPOOLED_UNITS, _MAX_GROUP_UNITS = 3, 32
# What a row costs besides its bytes, so that millions of tiny rows do not make one unit.
_ROW_BYTES = 32
_SAMPLE_ROWS = 32
_SMALL_BYTES = 1 << 20
_UNVIEWED = {pa.string_view().id: pa.string(), pa.binary_view().id: pa.binary()}


def survey_file(survey: Survey) -> Layout:
    with _open(survey.file) as (parquet, in_place):
        metadata = parquet.metadata
        if not metadata.num_rows:
            return Layout((), {}, None, [])
        schema = parquet.schema_arrow
        stored = tuple(schema.names)
        columns = choose_columns(stored, survey.file, survey.options)
        types = {name: _plain(schema.field(name).type) for name in columns.used if name in stored}
        _check_types(types, columns, survey.file)
        leaves = _leaves(parquet, types)
        pieces: list[Piece] = []
        for piece in _row_groups(parquet, leaves):
            if not in_place or _is_too_large(survey, piece, metadata.num_rows):
                pieces += _spool_group(survey, parquet, piece.start, leaves)
            elif pieces and _can_join(pieces[-1], piece):
                last = pieces.pop()
                records, size = last.records + piece.records, last.size + piece.size
                pieces.append(Piece(last.start, piece.stop, records, size))
            elif piece.records:
                pieces.append(piece)
    return Layout(
        stored, {name: types[name] for name in types if name in columns.kept}, None, pieces
    )


def _can_join(piece: Piece, following: Piece) -> bool:
    return not piece.spooled and piece.size + following.size <= units.UNIT_BYTES


def _is_too_large(survey: Survey, group: Piece, file_records: int) -> bool:
    """Whether a row group is unbounded, or would leave other workers waiting for it."""
    stored = survey.file.stamp.size * group.records // file_records
    limit = _MIN_SPOOLED_UNITS if 3 * stored >= survey.fair_share else _MAX_GROUP_UNITS
    return group.size > limit * units.UNIT_BYTES


def read_parts(parts: list[Portion], kept: dict[str, pa.DataType]) -> Iterator[Records]:
    used = parts[0].columns.used
    batches = (batch for part in parts for batch in _read_part(part, used))
    for batch in _joined(batches):
        columns = dict(zip(batch.schema.names, batch.columns, strict=True))
        yield Records(len(batch), columns, {}, functools.partial(_content, batch))


def _read_part(part: Portion, used: list[str]) -> Iterator[pa.RecordBatch]:
    with (part.copy or part.file).reading():
        if part.copy:
            yield from pa.ipc.open_stream(part.copy.read(0, part.piece.spooled))
        else:
            with _open(part.file) as (parquet, _):
                groups = range(part.piece.start, part.piece.stop)
                yield from _batches(parquet, groups, _leaves(parquet, used))


@contextlib.contextmanager
def _open(file: InputFile) -> Iterator[tuple[pq.ParquetReader, bool]]:
    """The file, and whether it is read in place rather than from a temporary copy."""
    with contextlib.ExitStack() as stack:
        source = stack.enter_context(file.open())
        if not file.can_seek:
            source = stack.enter_context(_on_disk(source))
        elif not file.is_local and file.stamp.size <= _SMALL_BYTES:
            source = pa.BufferReader(source.read())
        # pandas suggests the name x.parquet.gzip for a file that is compressed only inside.
        is_packed = file.compression and source.read_at(4, 0) != b"PAR1"
        if is_packed:
            source.seek(0)
            source = stack.enter_context(_on_disk(pa.input_stream(source, file.compression)))
        # Without a buffer, Arrow would load each column of a row group whole.
        buffer_size = (1 if file.is_local else 8) << 20 if source.size() > _SMALL_BYTES else 0
        # ParquetFile wraps this reader, costs more for each file and cannot resize its batches.
        parquet = pq.ParquetReader()
        parquet.open(
            source,
            buffer_size=buffer_size,
            pre_buffer=False,
            page_checksum_verification=True,
            arrow_extensions_enabled=True,
        )
        yield parquet, file.can_seek and not is_packed


@contextlib.contextmanager
def _on_disk(stream: pa.NativeFile) -> Iterator[pa.NativeFile]:
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield pa.PythonFile(copy, mode="r")


def _leaves(parquet: pq.ParquetReader, names: Container[str]) -> list[int]:
    """Parquet stores a nested column as several."""
    return [leaf for leaf, path in enumerate(parquet.column_paths) if path[0] in names]


def _check_types(types: dict[str, pa.DataType], columns: Columns, file: InputFile) -> None:
    for name in columns.roles:
        if name in types and pa.types.is_nested(type := types[name]):
            raise GistmillError(
                f"The column {name!r} of {file.shown} holds {type}, not text.\n"
                "Name another with --text-column, --title-column or --id-column."
            )


def _row_groups(parquet: pq.ParquetReader, leaves: list[int]) -> Iterator[Piece]:
    """Each row group, with about the size that these columns have once decoded."""
    metadata = parquet.metadata
    row_bytes = None
    for number in range(metadata.num_row_groups):
        group = metadata.row_group(number)
        size = sum(group.column(leaf).total_uncompressed_size for leaf in leaves)
        # The metadata counts a repeated value once, so rows that look short may not be.
        if group.num_rows > 1024 and size < 1024 * group.num_rows:
            if row_bytes is None:
                sample = next(_batches(parquet, range(number, number + 1), leaves))
                row_bytes = sample.nbytes // len(sample)
            size = max(size, row_bytes * group.num_rows)
        yield Piece(number, number + 1, group.num_rows, size + _ROW_BYTES * group.num_rows)


def _batches(
    parquet: pq.ParquetReader, groups: range, leaves: list[int]
) -> Iterator[pa.RecordBatch]:
    """Batches of bounded size. Arrow counts in rows, so each is sized by the one before."""
    rows = _SAMPLE_ROWS
    for batch in parquet.iter_batches(rows, groups, leaves, use_threads=False):
        if any(_plain(type) is not type for type in batch.schema.types):
            plain = [column.cast(_plain(column.type)) for column in batch.columns]
            batch = pa.record_batch(plain, names=batch.schema.names)
        yield batch
        fitting = len(batch) * units.UNIT_BYTES // (batch.get_total_buffer_size() + 1)
        rows = max(1, min(fitting, 2048))
        parquet.set_batch_size(rows)


def _plain(type: pa.DataType) -> pa.DataType:
    """A type without the ways of storing it that differ from file to file."""
    if pa.types.is_dictionary(type):
        return type.value_type
    return _UNVIEWED.get(type.id, type)


def _joined(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Join neighbours of one schema until they reach about the size of a unit."""
    for _, alike in itertools.groupby(batches, key=lambda batch: batch.schema):
        held, size = [], 0
        for batch in alike:
            held.append(batch)
            size += batch.get_total_buffer_size() + _ROW_BYTES * len(batch)
            if size >= units.UNIT_BYTES * 3 // 4:
                yield pa.concat_batches(held) if len(held) > 1 else batch
                held, size = [], 0
        if held:
            yield pa.concat_batches(held)


def _spool_group(
    survey: Survey, parquet: pq.ParquetReader, group: int, leaves: list[int]
) -> Iterator[Piece]:
    batches = _joined(_batches(parquet, range(group, group + 1), leaves))
    for number, batch in enumerate(batches):
        data = to_ipc(batch)
        survey.spool.write(survey.key, group, number, data)
        yield Piece(group, group + 1, len(batch), len(data), spooled=len(data))


def _content(batch: pa.RecordBatch, row: int) -> bytes:
    """A row's columns in use, as a JSON object."""

    def shown(cell: pa.Scalar) -> object:
        if isinstance(cell, pa.BinaryScalar) and cell.is_valid:
            return cell.as_buffer().to_pybytes().decode(errors="backslashreplace")
        return cell.as_py()

    values = {name: shown(batch[name][row]) for name in batch.schema.names}
    return json.dumps(values, ensure_ascii=False, default=str).encode()
