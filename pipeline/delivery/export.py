"""`gistmill export`: a run, or what changed in it, as files for a search engine."""

import re
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa

from pipeline.delivery.difference import Baseline, Difference, comparing, refuse_positional_ids
from pipeline.delivery.documents import ID_RULES, Documents
from pipeline.delivery.json_text import bytes_of, concat, count_fitting, values
from pipeline.delivery.options import JSONL, PREVIOUS, ExportOptions
from pipeline.delivery.snapshots import ShardFile, Snapshot, columns_of
from pipeline.messages import say
from pipeline.store import Output, Run
from pipeline.store.folder import Folder, folder_beside, is_draft
from pipeline.store.manifest import to_json
from pipeline.threads import ahead
from transforms.arrays import Strings
from transforms.errors import GistmillError

FORMAT = 1
MANIFEST = "_export.json"
_OWN_FILE = re.compile(r"(rows|gone)-\d{6}\.(nd)?json")


def export_run(output: Output, directory: str, options: ExportOptions) -> tuple[Run, str]:
    """Returns the run that was exported, and the closing account."""
    source, run = output.folder, output.latest()
    earlier = _earlier_run(output, run, options.since)
    documents = Documents.chosen(options.format, options, *columns_of(source, run))
    target = folder_beside(source, directory)
    stale = _earlier_export(target)
    baseline = Baseline.between(earlier, run) if earlier else Baseline()
    limit = int(options.file_size * 1e6)
    with comparing(source, baseline, run, documents) as difference:
        shards = difference.shards(Snapshot.of(run))
        _check_ids(source, shards, difference, documents)
        # The manifest goes first and comes last, so that an export which has one is whole.
        target.remove([MANIFEST])
        target.remove(stale)
        lines = ahead(
            lambda shard: documents.lines(difference.read(source, shard, documents.columns)), shards
        )
        rows = _write(target, "rows-{:06}.ndjson", lines, limit)
        gone = _write_gone(target, difference, documents, limit)
    since = earlier.id if earlier else None
    record = {"format": FORMAT, "run": run.id, "since": since, "rows": rows, "gone": gone}
    target.write(MANIFEST, to_json(record))
    account = f"Wrote {difference.count:,} rows"
    if earlier:
        account += (
            f" ({difference.added:,} new, {difference.count - difference.added:,} changed)"
            f" and {len(difference.gone):,} ids that are gone"
        )
    return run, f"{account} to {target.shown()}."


def _earlier_run(output: Output, run: Run, since: str | None) -> Run | None:
    if since is None:
        return None
    refuse_positional_ids("--since", run)
    if since == PREVIOUS and run.previous is None:
        return None
    earlier = output.run(str(run.previous) if since == PREVIOUS else since)
    refuse_positional_ids("--since", earlier)
    return earlier


def _earlier_export(target: Folder) -> list[str]:
    """The files to replace. Loaded together with the new ones, they would undo changes."""
    names = target.sizes().keys() - {MANIFEST, "lost+found"}
    ours = [name for name in names if _OWN_FILE.fullmatch(name) or is_draft(name)]
    if foreign := sorted(name for name in names.difference(ours) if not name.startswith(".")):
        raise GistmillError(
            f"{target.shown()} holds files that are no part of an export, such as {foreign[0]}.\n"
            "Give a new or empty folder with -o."
        )
    return ours


def _check_ids(
    source: Folder, shards: Iterable[ShardFile], difference: Difference, documents: Documents
) -> None:
    def refused(shard: ShardFile) -> pa.ChunkedArray:
        ids = difference.read(source, shard, ["id"])["id"]
        return ids.filter(~documents.accepts(ids))

    count, examples = 0, list[str]()
    for ids in () if documents.safe_ids else ahead(refused, shards):
        count += len(ids)
        examples += ids[: 3 - len(examples)].to_pylist()
    if count:
        raise GistmillError(
            f"{count:,} of {difference.count:,} ids would be refused, such as "
            f"{', '.join(repr(id[:80]) for id in examples)}: {ID_RULES[documents.format]}. "
            "Nothing was written.\nAdd --safe-ids for a key that every engine accepts."
        )


def _write_gone(
    target: Folder, difference: Difference, documents: Documents, limit: int
) -> list[str]:
    def accepted() -> Iterator[Strings]:
        """One id that an engine refuses, and so cannot have, would fail its whole file."""
        for group in difference.gone:
            ids = group["id"].filter(documents.accepts(group["id"]))
            if refused := len(group) - len(ids):
                say(f"Left out {refused:,} ids that are gone: {ID_RULES[documents.format]}.")
            yield ids

    if documents.format != JSONL:
        return _write(target, "gone-{:06}.ndjson", map(documents.deletions, accepted()), limit)
    # Not .ndjson, where a loop over the documents would load each id as an empty one.
    items = (concat(values(documents.keys(ids)), ",") for ids in accepted())
    return _write(target, "gone-{:06}.json", items, limit - 2, lambda b: b"[%b]\n" % b[:-1])


def _write(
    target: Folder,
    pattern: str,
    lines: Iterable[Strings],
    limit: int,
    finish: Callable[[bytes], bytes] = bytes,
) -> list[str]:
    names = []
    for number, batch in enumerate(_files(lines, limit), 1):
        names.append(pattern.format(number))
        target.write(names[-1], finish(batch))
    return names


def _files(arrays: Iterable[Strings], limit: int) -> Iterator[bytes]:
    """The lines, packed up to `limit` bytes. One that is longer stands alone."""
    pieces: list[memoryview] = []
    room = limit
    for lines in arrays:
        while len(lines):
            if taken := max(count_fitting(lines, room), 0 if pieces else 1):
                pieces.append(bytes_of(lines[:taken]))
                room, lines = room - len(pieces[-1]), lines[taken:]
            if len(lines):
                yield b"".join(pieces)
                pieces, room = [], limit
    if pieces:
        yield b"".join(pieces)
