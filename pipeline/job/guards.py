"""The reasons not to publish a run whose shards are all there."""

from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.job.account import explain_rejects
from pipeline.reading.planning import Plan
from pipeline.store import Counts, Part, Run
from pipeline.store.folder import Folder
from pipeline.store.ids import count_lost
from pipeline.store.shards import StoredShard, gather_rejects
from transforms.errors import GistmillError


def check_rejects(
    folder: Folder, shards: Sequence[StoredShard], counts: Counts, max_rejects: float
) -> None:
    if counts.rejected / counts.records <= max_rejects and counts.rows:
        return
    files = [each.files[Part.REJECTS] for each in shards if Part.REJECTS in each.files]
    content = pa.BufferReader(folder.read(files[0]))
    first = pq.ParquetFile(content).read(["file", "record"])[:1].to_pylist()[0]
    limit = f", over the {100 * max_rejects:g}% that --max-rejects allows" if counts.rows else ""
    raise GistmillError(
        f"{counts.rejected:,} of {counts.records:,} records were rejected{limit}. "
        "Nothing was published.\n"
        + "".join(f"  {line}\n" for line in explain_rejects(counts))
        + f"The first is record {first['record']:,} of {first['file']}.\n"
        f"All are in {folder.shown(gather_rejects(folder, files))}."
    )


def check_text(counts: Counts, plan: Plan) -> None:
    if counts.empty == counts.rows:
        columns = ", ".join(dict.fromkeys(choice.text for choice in plan.columns))
        source = plan.files[0].shown if len(plan.files) == 1 else "the input"
        raise GistmillError(
            f"No record of {source} has any text in the column {columns}. Nothing was published.\n"
            "Check the export, or name another column with --text-column."
        )


def check_losses(
    folder: Folder, last: Run, shards: Mapping[str, StoredShard], counts: Counts
) -> None:
    """Refuse a run in which over half of the last run's summaries would vanish or turn empty."""
    at_risk = sum(s.counts.rows - s.counts.empty for s in last.shards if s.key not in shards)
    if 2 * at_risk <= last.counts.rows - last.counts.empty - last.duplicates:
        return  # Most shards are the same, so the ids need not be read.
    files = [each.files[Part.IDS] for each in shards.values()]
    lost, had = count_lost(folder, last.files(Part.IDS), files, max(last.counts.rows, counts.rows))
    if 2 * lost > had:
        raise GistmillError(
            f"{lost:,} of the {had:,} summaries in {folder.shown()} would vanish or turn empty. "
            "Nothing was published.\n"
            "A run replaces the whole output. If these are one day's files, pass the whole corpus: "
            "unchanged files cost nothing.\n"
            "If the loss is meant, add --replace."
        )
