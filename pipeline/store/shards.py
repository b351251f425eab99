"""Shards on their way to a run: writing them, and finding those that need not be made again."""

import dataclasses
import hashlib
import json
import posixpath
from collections.abc import Collection, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.serializing import to_parquet
from pipeline.store.folder import Folder
from pipeline.store.ids import marks_of
from pipeline.store.manifest import Counts, Part, Run, Shard, to_json

WORK = "_work"
SHARDS = f"{WORK}/shards"
RECEIPTS = f"{WORK}/receipts"
REJECTS = f"{WORK}/rejects"


@dataclasses.dataclass(frozen=True)
class StoredShard:
    shard: Shard
    files: dict[Part, str]  # Below OUT.


def write_shard(
    folder: Folder, key: str, tables: Mapping[Part, pa.Table], languages: pa.ChunkedArray
) -> None:
    """Write a shard's files and then its receipt. Doing so twice, even at once, is harmless."""
    summaries, rejects = tables[Part.SUMMARIES], tables[Part.REJECTS]
    contents = {
        part: to_parquet(table)
        for part, table in tables.items()
        if table.num_rows or part is Part.SUMMARIES
    }
    contents[Part.IDS] = marks_of(summaries)
    for part, content in contents.items():
        folder.write(f"{SHARDS}/{part.file(key)}", content)
    summarized = pc.sum(pc.binary_length(summaries["summary"]).cast(pa.bool_()), min_count=0)
    counts = Counts(
        records=summaries.num_rows + rejects.num_rows,
        rows=summaries.num_rows,
        empty=summaries.num_rows - summarized.as_py(),
        rejects=_tally(rejects["reason"]),
        languages=_tally(languages),
    )
    sizes = {str(part): len(content) for part, content in contents.items()}
    digest = hashlib.sha256(contents[Part.SUMMARIES]).hexdigest()[:32]
    shard = Shard(key=key, digest=digest, counts=counts, sizes=sizes)
    folder.write(f"{RECEIPTS}/{key}", to_json(shard))


def finished_keys(folder: Folder) -> set[str]:
    return set(folder.sizes(RECEIPTS))


def unpublished_shards(folder: Folder, keys: Collection[str]) -> dict[str, StoredShard]:
    """Those of `keys` that workers have finished, in this run or in one that failed."""
    names = [f"{RECEIPTS}/{key}" for key in finished_keys(folder) if key in keys]
    shards = [Shard.from_dict(json.loads(text)) for text in folder.map(folder.read, names) if text]
    return _intact(
        folder,
        [
            StoredShard(shard, {p: f"{SHARDS}/{p.file(shard.key)}" for p in map(Part, shard.sizes)})
            for shard in shards
        ],
    )


def published_shards(folder: Folder, run: Run) -> dict[str, StoredShard]:
    return _intact(
        folder,
        [
            StoredShard(shard, {part: run.file(ordinal, part) for part in map(Part, shard.sizes)})
            for ordinal, shard in enumerate(run.shards)
        ],
    )


def discard_unpublished(folder: Folder, *, keep: Collection[str] = ()) -> None:
    for subfolder in (RECEIPTS, SHARDS, REJECTS):
        folder.remove_tree(subfolder, lambda name: name.partition(".")[0] not in keep)


def gather_rejects(folder: Folder, files: Sequence[str]) -> str:
    """Put the rejects of a run that will not be published in one subfolder, and name it."""
    copies = [(source, f"{REJECTS}/{n:06}.parquet") for n, source in enumerate(files)]
    folder.map(lambda copy: folder.copy(*copy), copies)
    return REJECTS


def _intact(folder: Folder, shards: Collection[StoredShard]) -> dict[str, StoredShard]:
    """By key, the shards whose files are all there, at their full sizes."""
    subfolders = {posixpath.dirname(name) for each in shards for name in each.files.values()}
    sizes = {
        f"{sub}/{name}": size for sub in subfolders for name, size in folder.sizes(sub).items()
    }
    return {
        each.shard.key: each
        for each in shards
        if all(sizes.get(name) == each.shard.sizes[part] for part, name in each.files.items())
    }


def _tally(values: pa.ChunkedArray) -> dict[str, int]:
    tally = values.drop_null().value_counts().to_pylist()
    return {each["values"]: each["counts"] for each in tally}
