"""Grouping more rows by id than fit in memory."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from pipeline.store.ids import hashes_of

ROWS_IN_MEMORY = 400_000


class Spill:
    """Takes tables with an `id`, and gives them back in groups that share no id."""

    def __init__(self, scratch: Path, name: str, schema: pa.Schema, most_rows: int) -> None:
        count = max(1, math.ceil(most_rows / ROWS_IN_MEMORY))
        self.files = [scratch / f"{name}-{n}" for n in range(count)]
        self.schema = schema
        self.waiting = [schema.empty_table()]
        self.rows = self.spilled = 0

    def __len__(self) -> int:
        return self.rows

    def add(self, table: pa.Table) -> None:
        self.waiting.append(table)
        self.rows += len(table)
        if self.rows - self.spilled > ROWS_IN_MEMORY:
            self._flush()

    def __iter__(self) -> Iterator[pa.Table]:
        if not self.spilled:
            yield pa.concat_tables(self.waiting)
            return
        self._flush()
        for path in self.files:
            with pa.OSFile(str(path)) as file:
                messages = pa.ipc.MessageReader.open_stream(file)
                batches = [pa.ipc.read_record_batch(each, self.schema) for each in messages]
            yield pa.Table.from_batches(batches, self.schema)

    def _flush(self) -> None:
        table = pa.concat_tables(self.waiting).combine_chunks()
        self.waiting, self.spilled = [self.schema.empty_table()], self.rows
        groups = (hashes_of(table["id"]) >> 1) % len(self.files)
        groups = groups.astype(np.min_scalar_type(len(self.files)))  # These sort in linear time.
        order = groups.argsort(kind="stable")
        edges = groups[order].searchsorted(np.arange(len(self.files) + 1))
        for path, (start, stop) in zip(self.files, itertools.pairwise(edges), strict=True):
            with path.open("ab") as file:
                for batch in table.take(order[start:stop]).to_batches():
                    file.write(batch.serialize())
