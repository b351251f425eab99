"""The stored rows of a run, read a few shards at a time."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.store import Run
from pipeline.store.folder import Folder
from transforms.columns import DETAILS
from transforms.errors import GistmillError


class ShardFile(NamedTuple):
    name: str  # Below OUT.
    digest: str
    rows: range  # Their numbers in the whole run.


@dataclasses.dataclass(frozen=True)
class Snapshot:
    shards: Sequence[ShardFile] = ()
    duplicates: int = 0

    @classmethod
    def of(cls, run: Run, name_of: Callable[[str], str] | None = None) -> Self:
        """`name_of` finds a shard by its digest, where it is not in the run's own folder."""
        shards, first = [], 0
        for ordinal, shard in enumerate(run.shards):
            name = name_of(shard.digest) if name_of else run.file(ordinal)
            shards.append(ShardFile(name, shard.digest, range(first, first + shard.counts.rows)))
            first += shard.counts.rows
        return cls(shards, run.duplicates)

    @property
    def rows(self) -> int:
        return self.shards[-1].rows.stop if self.shards else 0


def columns_of(folder: Folder, run: Run) -> tuple[list[str], list[str]]:
    """All of a run's columns, and those that are sent unless --field chooses."""
    columns = read_table(folder, run.file(0)).column_names
    unusual = ("id", *DETAILS) if run.options["details"] else ("id",)
    return columns, [name for name in columns if name not in unusual]


def read_file(folder: Folder, name: str) -> bytes:
    if (content := folder.read(name)) is None:
        raise GistmillError(
            f"{folder.shown(name)} is missing.\n"
            "If its run was pruned just now, try again, or keep more with --keep-runs."
        )
    return content


def read_table(folder: Folder, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    """A Parquet file, or as many of `columns` as it has."""
    content = pa.BufferReader(read_file(folder, name))
    try:
        return pq.ParquetFile(content).read(columns, use_threads=False)
    except (pa.ArrowInvalid, OSError) as error:
        raise GistmillError(
            f"{folder.shown(name)} is damaged: {error}\nRestore it, or run the job with --force."
        ) from error
