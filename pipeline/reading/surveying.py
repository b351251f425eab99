"""What a format is given in order to survey one file."""

import dataclasses
from concurrent.futures import Executor

from pipeline.reading.files import InputFile
from pipeline.reading.options import ReadOptions
from pipeline.reading.spool import Spool


@dataclasses.dataclass(frozen=True)
class Survey:
    file: InputFile
    options: ReadOptions
    key: str
    spool: Spool
    fair_share: int  # The stored bytes that each worker would get, of all the files surveyed.
    threads: Executor  # For parts of the file that can be surveyed side by side.
