"""What `sync` remembers of one target, under OUT/_sync/.

The target equals one run, except for the ids that are owed: those may be in any state. An id is
entered as owed before it is sent, and struck off when the server has confirmed it, so that the
ledger is true after a failure at any point. The run's shards are linked or copied here, where
pruning does not reach them.
"""

import dataclasses
import hashlib
import json
import re
import secrets
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from pipeline.delivery.difference import Baseline, IdFile, Kind
from pipeline.delivery.snapshots import Snapshot
from pipeline.serializing import to_parquet
from pipeline.store import Run
from pipeline.store.folder import Folder, LocalFolder
from pipeline.store.manifest import to_json
from transforms.errors import GistmillError

FORMAT = 1
_ENTRY = re.compile(r".*/(owed|absent)-(\d+)-[0-9a-f]+\.parquet")


@dataclasses.dataclass(frozen=True, kw_only=True)
class State:
    run: Run
    fields: dict[str, str]
    safe_ids: bool
    indexes: list[str]  # The server's UUIDs, which change when an index is made anew.
    known: int  # How many ids the target may have from us.


class Ledger:
    def __init__(self, folder: Folder, url: str, index: str) -> None:
        self.folder, self.target = folder, {"url": url, "index": index}
        self.home = f"_sync/{hashlib.sha256(to_json(self.target)).hexdigest()[:16]}"
        folder.write(f"{self.home}/target.json", to_json(self.target))

    def load(self) -> State | None:
        name = f"{self.home}/state.json"
        if (content := self.folder.read(name)) is None:
            return None
        try:
            fields: dict[str, Any] = json.loads(content)
            if (found := fields.pop("format")) != FORMAT:
                raise self._unusable(f"is in format {found}, and this Gistmill reads {FORMAT}")
            fields["run"] = Run.from_json(to_json(fields["run"]), self.folder.shown(name))
            state = State(**fields)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self._unusable("is damaged") from None
        if {shard.name for shard in self.snapshot(state.run).shards} - set(self._files("shards")):
            raise self._unusable("lacks some of its files")
        return state

    def snapshot(self, run: Run) -> Snapshot:
        return Snapshot.of(run, lambda digest: f"{self.home}/shards/{digest}.parquet")

    def baseline(self, state: State | None) -> Baseline:
        if state is None:  # Nothing has been sent, whatever was about to be.
            self.settle(self._entries())
            return Baseline()
        return Baseline(self.snapshot(state.run), self._entries())

    def enter(self, ids: pa.Array | pa.ChunkedArray, kind: Kind = Kind.OWED) -> list[IdFile]:
        """Returns what `settle` takes to strike the ids off."""
        if not len(ids):
            return []
        name = f"{self.home}/ids/{kind.name.lower()}-{len(ids)}-{secrets.token_hex(8)}.parquet"
        self.folder.write(name, to_parquet(pa.table({"id": ids})))
        return [IdFile(name, kind, len(ids))]

    def settle(self, entries: Iterable[IdFile]) -> None:
        self.folder.remove(entry.name for entry in entries)

    def keep(self, run: Run) -> None:
        """Put a run's shards where `snapshot` finds them."""
        pairs = zip(self.snapshot(run).shards, Snapshot.of(run).shards, strict=True)
        sources = {kept.name: original.name for kept, original in pairs}
        wanted = sources.keys() - set(self._files("shards"))
        self.folder.map(lambda name: self.folder.copy(sources[name], name), wanted)

    def advance(self, state: State) -> None:
        """Move on to a run that is kept. Every id in which it differs must be owed by now."""
        if isinstance(self.folder, LocalFolder):
            for subfolder in ("shards", "ids"):
                self.folder.flush(f"{self.home}/{subfolder}")
        record = {"format": FORMAT, **vars(state), "run": json.loads(state.run.to_json())}
        self.folder.write(f"{self.home}/state.json", to_json(record))
        needed = {shard.name for shard in self.snapshot(state.run).shards}
        self.folder.remove(set(self._files("shards")) - needed)

    def _entries(self) -> list[IdFile]:
        found = filter(None, map(_ENTRY.fullmatch, self._files("ids")))
        return [IdFile(each[0], Kind[each[1].upper()], int(each[2])) for each in found]

    def _files(self, subfolder: str) -> list[str]:
        names = self.folder.sizes(f"{self.home}/{subfolder}")
        return [f"{self.home}/{subfolder}/{n}" for n in sorted(names) if not n.startswith(".")]

    def _unusable(self, cause: str) -> GistmillError:
        return GistmillError(
            f"The record of what was delivered, {self.folder.shown(self.home)}, {cause}.\n"
            "Restore it, or delete that folder: the next sync then sends everything, and "
            "cannot delete what had gone before."
        )
