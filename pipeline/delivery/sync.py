"""`gistmill sync`: bringing an OpenSearch index up to the latest run."""

import contextlib
import dataclasses
import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.delivery.difference import (
    Baseline,
    Difference,
    IdFile,
    Kind,
    comparing,
    refuse_positional_ids,
)
from pipeline.delivery.documents import ID_RULES, Documents
from pipeline.delivery.ledger import Ledger, State
from pipeline.delivery.opensearch import ABSENT, Index
from pipeline.delivery.options import OPENSEARCH, SyncOptions
from pipeline.delivery.snapshots import ShardFile, columns_of, read_table
from pipeline.job.progress import LOG_SECONDS
from pipeline.messages import say
from pipeline.store import Output, Run
from pipeline.store.folder import open_folder
from pipeline.store.lock import locked
from pipeline.store.manifest import new_run_id
from pipeline.threads import ahead
from transforms.arrays import Strings, as_strings
from transforms.errors import GistmillError

# After a failure, at most about so many rows are sent a second time.
LEG_ROWS = 50_000
_PROBES, _FAILURES_SHOWN, _MOST_STALLS = 20, 5, 3
_SENT, _DELETED, _SKIPPED, _FAILED = "sent", "deleted", "not in the index", "failed"


def sync_run(output: Output, options: SyncOptions) -> str:
    """Returns the closing account. Each id that failed is printed as a line of JSON."""
    run = output.latest()
    refuse_positional_ids("sync", run)
    with contextlib.closing(Index(options)) as index:
        ledger = Ledger(output.folder, options.url, options.index)
        with locked(open_folder(output.folder.url(ledger.home)), new_run_id(datetime.now(UTC))):
            return _Sync(run, index, ledger, options).deliver()


class _Sync:
    def __init__(self, run: Run, index: Index, ledger: Ledger, options: SyncOptions) -> None:
        self.folder, self.run = ledger.folder, run
        self.index, self.ledger, self.options = index, ledger, options
        self.documents = Documents.chosen(OPENSEARCH, options, *columns_of(self.folder, self.run))
        self.tally = Counter[str]()
        self.failures: list[str] = []
        self.stalls = 0  # Requests in a row that the server was too busy to finish.
        self.spoke = time.monotonic()

    def deliver(self) -> str:
        ledger, options, documents = self.ledger, self.options, self.documents
        last, indexes = ledger.load(), self._find_index()
        baseline = ledger.baseline(last)
        resend = last is not None and self._must_resend(last, baseline, indexes)
        with comparing(self.folder, baseline, self.run, documents, resend=resend) as difference:
            gone, held = len(difference.gone), len(difference.held)
            if last and options.delete_missing:
                self._check_deletions(gone, last.known)
            state = State(
                run=self.run,
                fields=documents.fields,
                safe_ids=options.safe_ids,
                indexes=indexes,
                known=self.run.counts.rows - self.run.duplicates + gone + held,
            )

            # The ledger is written before the index is touched.
            ledger.keep(self.run)
            legs = list(_legs(difference, difference.shards(ledger.snapshot(self.run))))
            owed_rows = [ledger.enter(self._ids(difference, leg)) for leg in legs]
            owed_gone = [ledger.enter(group["id"]) for group in difference.gone]
            for group in difference.held:
                ledger.enter(group["id"])
            ledger.advance(state)
            ledger.settle(baseline.id_files)

            for leg, owed in zip(legs, owed_rows, strict=True):
                self._send(ahead(lambda shard: self._updates(difference, shard), leg), owed, _SENT)
            if options.delete_missing and gone:
                for group, owed in zip(difference.gone, owed_gone, strict=True):
                    ids = as_strings(group["id"].filter(documents.accepts(group["id"])))
                    self._send([(ids, documents.deletions(ids))], owed, _DELETED)
        if fewer := self.tally[_DELETED] + self.tally[_SKIPPED]:
            ledger.advance(dataclasses.replace(state, known=state.known - fewer))
        return self._account(gone, held)

    def _find_index(self) -> list[str]:
        if indexes := self.index.uuids():
            return indexes
        if self.options.no_upsert:
            raise GistmillError(f"There is no index {self.index.shown}.\nCheck --index.")
        self.index.create()
        say(f"Created the index {self.index.shown}.")
        return self.index.uuids()

    def _must_resend(self, last: State, baseline: Baseline, indexes: list[str]) -> bool:
        if last.indexes != indexes or self._is_emptied(last, baseline):
            say("The index has been rebuilt since the last sync, so every row is sent.")
        elif last.safe_ids != self.options.safe_ids:
            raise GistmillError(
                f"{self.index.shown} was filled {'with' if last.safe_ids else 'without'} "
                "--safe-ids, so every document would be there twice.\n"
                "Sync it as before, or rebuild the index first."
            )
        elif not self.documents.fields.items() <= last.fields.items():
            say("The fields have changed since the last sync, so every row is sent.")
        else:
            return self.options.full
        return True

    def _is_emptied(self, last: State, baseline: Baseline) -> bool:
        """Deleting every document leaves the UUID as it was, so look for a few of them."""
        shards = [shard for shard in baseline.snapshot.shards if shard.rows]
        ends = (read_table(self.folder, each.name, ["id"]) for each in {shards[0], shards[-1]})
        ids = as_strings(pa.concat_tables(ends)["id"])
        ids = ids.take(np.arange(0, len(ids), max(1, len(ids) // _PROBES)))
        for file in baseline.id_files:
            undelivered = as_strings(read_table(self.folder, file.name)["id"])
            ids = ids.filter(pc.invert(pc.is_in(ids, undelivered)))
        keys = dataclasses.replace(self.documents, safe_ids=last.safe_ids).keys(ids)
        return len(keys) > 0 and self.index.lacks_all(keys.to_pylist())

    def _check_deletions(self, gone: int, known: int) -> None:
        if 2 * gone > known and not self.options.allow_mass_delete:
            raise GistmillError(
                f"--delete-missing would delete {gone:,} of the {known:,} documents delivered to "
                f"{self.index.shown}. Nothing was sent.\nIf that is meant, add --allow-mass-delete."
            )

    def _ids(self, difference: Difference, leg: Sequence[ShardFile]) -> pa.ChunkedArray:
        tables = ahead(lambda shard: difference.read(self.folder, shard, ["id"]), leg)
        return pa.concat_tables(tables)["id"]

    def _updates(self, difference: Difference, shard: ShardFile) -> tuple[Strings, Strings]:
        rows = difference.read(self.folder, shard, self.documents.columns)
        return as_strings(rows["id"]), self.documents.lines(rows, upsert=not self.options.no_upsert)

    def _send(
        self, parts: Iterable[tuple[Strings, Strings]], owed: list[IdFile], verb: str
    ) -> None:
        """Send each part's lines, and leave only those of its ids owed that did not get through."""
        left: dict[Kind, list[str]] = {Kind.OWED: [], Kind.ABSENT: []}
        for ids, lines in parts:
            # The server would refuse a whole request for one such id.
            is_accepted = self.documents.accepts(ids)
            for id in ids.filter(~is_accepted).to_pylist():
                self._fail(id, f"{ID_RULES[OPENSEARCH]}: use --safe-ids")
                left[Kind.ABSENT].append(id)
            ids, lines = ids.filter(is_accepted), lines.filter(is_accepted)
            while len(lines):
                count = self.index.fitting(lines)
                for kind, id in self._request(ids[:count], lines[:count], verb):
                    left[kind].append(id)
                ids, lines = ids[count:], lines[count:]
        for kind, its_ids in left.items():
            self.ledger.enter(as_strings(its_ids), kind)
        self.ledger.settle(owed)

    def _request(self, ids: Strings, lines: Strings, verb: str) -> list[tuple[Kind, str]]:
        """Returns the ids that did not get through."""
        try:
            refusals = self.index.bulk(lines)
        except GistmillError as error:
            for id in ids.to_pylist():
                self._fail(id, str(error).partition("\n")[0].rstrip("."))
            raise self._stopped(str(error)) from error
        self.tally[verb] += len(lines) - len(refusals)
        left = []
        for place, reason, _ in refusals:
            id, is_skipped = ids[place].as_py(), reason == ABSENT and self.options.no_upsert
            left.append((Kind.ABSENT if is_skipped else Kind.OWED, id))
            if is_skipped:
                self.tally[_SKIPPED] += 1
            else:
                self._fail(id, reason)
        self.stalls = self.stalls + 1 if sum(r.is_passing for r in refusals) > len(ids) / 2 else 0
        if self.stalls == _MOST_STALLS:
            raise self._stopped(f"{self.index.shown} keeps turning documents away.")
        if time.monotonic() > self.spoke + LOG_SECONDS:
            self.spoke = time.monotonic()
            say(f"So far: {self._progress()}")
        return left

    def _fail(self, id: str, reason: str) -> None:
        print(json.dumps({"id": id, "reason": reason}))
        self.tally[_FAILED] += 1
        if len(self.failures) < _FAILURES_SHOWN:
            self.failures.append(f"  {id[:100]!r}: {reason}\n")

    def _progress(self) -> str:
        kinds = (_SENT, _DELETED, _SKIPPED, _FAILED)
        return ", ".join(f"{self.tally[k]:,} {k}" for k in kinds if self.tally[k] or k == _SENT)

    def _stopped(self, cause: str) -> GistmillError:
        return GistmillError(
            f"{cause}\n{self._progress()}:\n{''.join(self.failures)}"
            "Standard output lists every failed id. The next sync sends all that is left."
        )

    def _account(self, gone: int, held: int) -> str:
        if self.tally[_FAILED]:
            raise self._stopped(f"{self.index.shown} did not take every document.")
        lines = [f"Synced run {self.run.id} to {self.index.shown}: {self._progress()}."]
        if gone and not self.options.delete_missing:
            lines.append(f"Gone from the corpus but not deleted: {gone:,}. See --delete-missing.")
        if held:
            lines.append(f"Left as they were, because their records were rejected: {held:,}.")
        return "\n".join(lines)


def _legs(difference: Difference, shards: Iterable[ShardFile]) -> Iterator[list[ShardFile]]:
    """Stretches of the work, each of which is struck off the ledger when it is done."""
    leg: list[ShardFile] = []
    rows = 0
    for shard in shards:
        leg.append(shard)
        rows += int(difference.among(shard).sum())
        if rows >= LEG_ROWS:
            yield leg
            leg, rows = [], 0
    if leg:
        yield leg
