"""The descriptions that planning hands to reading, and how pieces are packed into units."""

import dataclasses
import hashlib
import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

import transforms.columns
from pipeline.reading.columns import Columns
from pipeline.reading.files import InputFile
from pipeline.reading.options import ReadOptions
from transforms.digests import code_digest

# Changes with anything that decides what a file is read as, so that no stored result is reused.
READER_VERSION = code_digest(
    [*Path(__file__).parent.iterdir(), Path(transforms.columns.__file__)], ["pyarrow"]
)

# Large enough that a unit's overhead is lost in its work, and small enough that 500 MB occupy
# 64 workers.
UNIT_BYTES = 8 << 20
# What it costs to open a file, as the bytes that could be summarized in that time.
_FILE_BYTES = 8 << 10


class Dialect(NamedTuple):
    """How a CSV file is written."""

    delimiter: str
    quote: str
    padded: bool  # A space follows each delimiter.
    header: str  # Its bytes in hexadecimal. A row that repeats them is not a record.
    names: tuple[str, ...]


class Piece(NamedTuple):
    """Consecutive records of one file."""

    start: int  # A range of bytes of the content or, in Parquet, of row groups.
    stop: int
    records: int
    size: int  # In bytes, decoded.
    spooled: int = 0  # The size of its copy in the spool, if it cannot be read in place.


class Layout(NamedTuple):
    """What a survey learns of a file."""

    names: tuple[str, ...]
    kept_types: dict[str, pa.DataType]  # Text, where a kept column is not listed.
    dialect: Dialect | None
    pieces: list[Piece]


class Portion(NamedTuple):
    """A piece, with all that is needed to read it."""

    file: InputFile
    columns: Columns
    dialect: Dialect | None
    piece: Piece
    first: int  # The number of its first record in the file, from 1.
    key: str  # Changes with the file's content and the options.
    copy: InputFile | None


class Records(NamedTuple):
    """What a format's reader gives: the columns in use, under the file's own names."""

    length: int
    columns: dict[str, pa.Array]
    faults: dict[str, np.ndarray]  # For a reject reason, a flag on each record.
    content: Callable[[int], bytes]  # A record as the file has it.


@dataclasses.dataclass(frozen=True)
class Unit:
    """A bounded amount of input: a slice of a large file, or a pack of small ones."""

    parts: tuple[Portion, ...] = dataclasses.field(repr=False)
    kept: pa.Schema = dataclasses.field(repr=False)
    fingerprint: str

    @property
    def size(self) -> int:
        return sum(part.piece.size for part in self.parts)

    @property
    def records(self) -> int:
        return sum(part.piece.records for part in self.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        # Beam puts every unit through bz2 several times, which for 10,000 paths takes seconds.
        fields = pickle.dumps((self.parts, self.kept, self.fingerprint))
        return _unpack, (zlib.compress(fields),)


def _unpack(packed: bytes) -> Unit:
    return Unit(*pickle.loads(zlib.decompress(packed)))


def digest(*values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=16).hexdigest()


def options_key(options: ReadOptions) -> str:
    return digest(READER_VERSION, UNIT_BYTES, options)


def make_units(files: Iterable[list[Portion]], kept: pa.Schema) -> list[Unit]:
    """Units in input order, from each file's parts."""
    types = [(field.name, str(field.type)) for field in kept]
    return [
        Unit(
            tuple(pack),
            kept,
            digest(types, [(part.key, part.first, part.piece.records) for part in pack]),
        )
        for pack in _packs(files)
        if pack
    ]


def _packs(files: Iterable[list[Portion]]) -> Iterator[list[Portion]]:
    """A pack ends where a hash of a file's name says, so that a new file disturbs one pack."""
    average = UNIT_BYTES // 2
    pack: list[Portion] = []
    weight = 0
    for parts in files:
        cost = sum(part.piece.size for part in parts) + _FILE_BYTES
        if len(parts) > 1 or cost >= average:
            yield pack
            # A file of gigabytes has units to spare, and each unit becomes an output file.
            each = max(1, min(len(parts) // 128, 4 * UNIT_BYTES * len(parts) // cost, 4))
            yield from (parts[start : start + each] for start in range(0, len(parts), each))
            pack, weight = [], 0
        elif parts:
            pack += parts
            weight += cost
            lot = int(digest(parts[0].file.name), 16) % average
            if lot < cost or weight >= UNIT_BYTES:
                yield pack
                pack, weight = [], 0
    yield pack
