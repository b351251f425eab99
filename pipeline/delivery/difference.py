"""What a run has that an earlier one had not, and which ids are gone, in bounded memory.

Every mention of an id becomes an entry. The entries are grouped by id, and each id is judged.
A shard that both runs have is read only if it holds an id that is in question.
"""

import contextlib
import dataclasses
import enum
import itertools
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.delivery.documents import Documents
from pipeline.delivery.snapshots import ShardFile, Snapshot, read_file, read_table
from pipeline.delivery.spill import Spill
from pipeline.reading.rejects import STRAY_QUOTE, TOO_MANY_CELLS
from pipeline.store import Part, Run
from pipeline.store.folder import Folder
from pipeline.store.ids import MARK, MARKS_IN_MEMORY, hashes_of
from pipeline.threads import ahead
from transforms.arrays import Bools, Hashes, Ints, as_strings
from transforms.errors import GistmillError


class Kind(enum.IntEnum):
    OLD = 0  # A row of the earlier run.
    NEW = 1  # A row of this run.
    OWED = 2  # The receiver may have any version of it, or none.
    KNOWN = 3  # It was no row of the earlier run, but the receiver may have it.
    ABSENT = 4  # It was a row of the earlier run, but the receiver has not got it.
    REJECTED = 5  # In this run.


_IDS = pa.schema({"id": pa.large_string()})
_ENTRIES = pa.schema(
    {"id": pa.large_string(), "kind": pa.int8(), "row": pa.int64(), "digest": pa.uint64()}
)
# What may stand around an id in a broken record: with commas and the like in it, and without.
_AROUND_IDS = (r'"', r'"\s*:|[",;|{}\t\r\n]')
_CELLS_IN_A_REJECT = 20  # A guess, which only sizes the groups.


class IdFile(NamedTuple):
    name: str  # Parquet with a column `id`, below OUT.
    kind: Kind
    rows: int


@dataclasses.dataclass(frozen=True)
class Baseline:
    """What the receiver has."""

    snapshot: Snapshot = dataclasses.field(default_factory=Snapshot)
    id_files: Sequence[IdFile] = ()

    @classmethod
    def between(cls, earlier: Run, run: Run) -> "Baseline":
        # An id that was rejected then, and is absent now, may have been a row before that.
        keys = {shard.key for shard in run.shards}
        files = [
            IdFile(earlier.file(ordinal, Part.REJECTS), Kind.KNOWN, shard.counts.rejected)
            for ordinal, shard in enumerate(earlier.shards)
            if earlier.previous and shard.counts.rejected and shard.key not in keys
        ]
        return cls(Snapshot.of(earlier), files)


@dataclasses.dataclass
class Difference:
    wanted: Bools  # For each row of the run, whether to send it.
    gone: Spill
    held: Spill  # Ids that have no row only because their records were rejected.
    added: int = 0  # How many of the wanted rows have an id that the earlier run had not.

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.wanted))

    def shards(self, snapshot: Snapshot) -> list[ShardFile]:
        return [shard for shard in snapshot.shards if self.among(shard).any()]

    def among(self, shard: ShardFile) -> Bools:
        return self.wanted[shard.rows.start : shard.rows.stop]

    def read(self, folder: Folder, shard: ShardFile, columns: Sequence[str]) -> pa.Table:
        """The wanted rows of a shard."""
        rows, wanted = read_table(folder, shard.name, columns), self.among(shard)
        return rows if wanted.all() else rows.filter(wanted)


def refuse_positional_ids(command: str, *runs: Run) -> None:
    for run in runs:
        if run.positional_ids:
            raise GistmillError(
                f"{command} needs ids that last, and those of run {run.id} are positions in a "
                "file, which shift.\nRun the job with --id-column."
            )


@contextlib.contextmanager
def comparing(
    folder: Folder, baseline: Baseline, run: Run, documents: Documents, *, resend: bool = False
) -> Iterator[Difference]:
    """With `resend`, unchanged rows are wanted too. Of rows that share an id, only the last is."""
    old, new = baseline.snapshot, Snapshot.of(run)
    is_first = not (old.shards or baseline.id_files)
    earlier_ids = old.rows + sum(file.rows for file in baseline.id_files)
    with tempfile.TemporaryDirectory(prefix="gistmill-") as name:
        scratch = Path(name)
        gone, held = (Spill(scratch, each, _IDS, earlier_ids) for each in ("gone", "held"))
        if is_first and not new.duplicates:
            yield Difference(np.ones(new.rows, bool), gone, held, new.rows)
            return
        most = earlier_ids + new.rows + _CELLS_IN_A_REJECT * run.counts.rejected
        entries = Spill(scratch, "entries", _ENTRIES, most)
        compared = None if resend or is_first else documents
        for table in _entries(folder, baseline, run, compared):
            entries.add(table)
        for table in () if is_first else _rejected(folder, run):
            entries.add(table)
        difference = Difference(np.zeros(new.rows, bool), gone, held)
        for group in entries:
            _judge(group, difference, resend)
        del entries, group
        yield difference


def _entries(
    folder: Folder, baseline: Baseline, run: Run, documents: Documents | None
) -> Iterator[pa.Table]:
    """With no `documents`, content does not matter, and every shard's ids are read."""
    old, new = baseline.snapshot, Snapshot.of(run)

    def read(places: Sequence[tuple[Kind, ShardFile]]) -> pa.Table:
        rows = read_table(folder, places[0][1].name, documents.columns if documents else ["id"])
        digests = documents.digests(rows) if documents else None
        return pa.concat_tables(
            _table(rows["id"], kind, shard.rows.start, digests) for kind, shard in places
        )

    twins = _twins(old, new) if documents else {}
    paired = set(twins.values())
    changed = [[(Kind.OLD, each)] for n, each in enumerate(old.shards) if n not in paired]
    changed += [[(Kind.NEW, each)] for n, each in enumerate(new.shards) if n not in twins]
    in_question = _HashSet()
    for name, kind, _ in baseline.id_files:
        ids = read_table(folder, name, ["id"])["id"].drop_null()
        in_question.add(ids)
        yield _table(ids, kind)
    for table in ahead(read, changed):
        # Where no id is there twice, none can be in a changed shard and in an unchanged one.
        if twins and (old.duplicates or new.duplicates):
            in_question.add(table["id"])
        yield table
    touched = in_question.among(folder, run, twins)
    yield from ahead(
        read, [[(Kind.NEW, new.shards[n]), (Kind.OLD, old.shards[twins[n]])] for n in touched]
    )


def _twins(old: Snapshot, new: Snapshot) -> dict[int, int]:
    """By its place in `new`, the place in `old` of each shard that is the same, in one order.

    A shard that has moved past another may have changed which of two rows is the last.
    """
    before, after = ([shard.digest for shard in each.shards] for each in (old, new))
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return {block.b + n: block.a + n for block in blocks for n in range(block.size)}


class _HashSet:
    """The hashes of some ids. Past a limit it gives up, and claims to hold every id."""

    def __init__(self) -> None:
        self.parts: list[Hashes] = []
        self.size = 0

    def add(self, ids: pa.ChunkedArray) -> None:
        self.size += len(ids)
        if self.size <= MARKS_IN_MEMORY:
            self.parts.append(hashes_of(ids) >> 1)

    def among(self, folder: Folder, run: Run, ordinals: Iterable[int]) -> list[int]:
        """Those of a run's shards that may hold one of the ids."""
        if not 0 < self.size <= MARKS_IN_MEMORY:
            return list(ordinals) if self.size else []
        hashes, self.parts = np.concatenate(self.parts), []
        hashes.sort()

        def holds_one(ordinal: int) -> bool:
            own = np.frombuffer(read_file(folder, run.file(ordinal, Part.IDS)), MARK) >> 1
            return bool((hashes.take(hashes.searchsorted(own), mode="clip") == own).any())

        return list(itertools.compress(ordinals, folder.map(holds_one, ordinals)))


def _rejected(folder: Folder, run: Run) -> Iterator[pa.Table]:
    """Where a record is too broken to tell its id, any cell of it may be the id."""
    for name in run.files(Part.REJECTS):
        rejects = read_table(folder, name)
        yield _table(rejects["id"].drop_null(), Kind.REJECTED)
        is_broken = pc.field("id").is_null() | pc.field("reason").isin(
            [TOO_MANY_CELLS, STRAY_QUOTE]
        )
        contents = pc.replace_substring(rejects.filter(is_broken)["content"], r"\/", "/")
        for pattern in _AROUND_IDS:
            cells = pc.list_flatten(pc.split_pattern_regex(contents, pattern))
            yield _table(pc.unique(pc.utf8_trim_whitespace(cells)), Kind.REJECTED)


def _table(
    ids: pa.ChunkedArray, kind: Kind, first_row: int = 0, digests: Hashes | None = None
) -> pa.Table:
    count = len(ids)
    columns = [
        as_strings(ids),
        np.full(count, kind, np.int8),
        np.arange(first_row, first_row + count),
        np.zeros(count, np.uint64) if digests is None else digests,
    ]
    return pa.table(columns, schema=_ENTRIES)


def _judge(entries: pa.Table, difference: Difference, resend: bool) -> None:
    """Settle the ids of a group, which holds every entry that they have."""
    encoded = pc.dictionary_encode(as_strings(entries["id"]))
    ids, owners = encoded.dictionary, encoded.indices.to_numpy()
    kinds, rows, digests = (entries[name].to_numpy() for name in ("kind", "row", "digest"))

    def last(kind: Kind) -> Ints:
        """For each id, its entry of this kind with the highest row, or -1."""
        own = np.flatnonzero(kinds == kind)
        highest, found = np.full(len(ids), -1), np.full(len(ids), -1)
        np.maximum.at(highest, owners[own], rows[own])
        own = own[rows[own] == highest[owners[own]]]
        found[owners[own]] = own
        return found

    old, new = last(Kind.OLD), last(Kind.NEW)
    has = {kind: last(kind) >= 0 for kind in Kind if kind not in (Kind.OLD, Kind.NEW)}
    was, is_now = (old >= 0) & ~has[Kind.ABSENT], new >= 0
    wanted = is_now & (~was | (digests[old] != digests[new]) | has[Kind.OWED] | resend)
    missing, rejected = ~is_now & (was | has[Kind.OWED] | has[Kind.KNOWN]), has[Kind.REJECTED]
    difference.wanted[rows[new[wanted]]] = True
    difference.added += int((is_now & ~was).sum())
    difference.gone.add(pa.table([ids.filter(missing & ~rejected)], schema=_IDS))
    difference.held.add(pa.table([ids.filter(missing & rejected)], schema=_IDS))
