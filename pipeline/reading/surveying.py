"""What a format is given in order to survey one file."""

import dataclasses
from concurrent.futures import Executor

import pyarrow as pa

from pipeline.reading.files import InputFile
from pipeline.reading.options import ReadOptions
from pipeline.reading.spool import Spool


@dataclasses.dataclass(frozen=True)
class Survey:
    file: InputFile
    options: ReadOptions
    key: str
    spool: Spool
    threads: Executor  # For parts of the file that can be surveyed side by side.

    def keep(self, start: int, number: int, data: bytes | memoryview | pa.Buffer) -> None:
        """Spool the `number`th of the pieces that begin at `start`."""
        self.spool.write(copy_name(self.key, start, number), data)


def copy_name(key: str, start: int, number: int) -> str:
    return f"{key}-{start}-{number}"
