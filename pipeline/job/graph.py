"""The Beam graph: Create(units) | ReadArticles | Summarize | WriteSummaries.

Elements are Arrow tables, each a batch of one unit. The batch's place in its unit, its rejects and
its sample travel in the schema's metadata, because not every runner has tagged outputs.
"""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import apache_beam as beam
import pyarrow as pa

from pipeline.messages import describe
from pipeline.reading.articles import read_unit
from pipeline.reading.units import Unit
from pipeline.report.sample import summarize_and_sample
from pipeline.retries import resuming
from pipeline.serializing import from_ipc, to_ipc
from pipeline.store import Part
from pipeline.store.folder import Folder
from pipeline.store.shards import write_shard
from transforms import Summarizer
from transforms.columns import DETAILS, LANGUAGE, OUTPUT
from transforms.dofn import SummarizeFn
from transforms.errors import GistmillError

# Kept columns pass through Summarize under this prefix, so that it takes none for a text or title.
_KEPT = "_kept:"

# By run id, the errors that end a run whose workers are threads of this process. Beam itself
# reports one only when every other worker has finished, and has no way to stop them.
ALARMS: dict[str, list[BaseException]] = {}


def build(
    pipeline: beam.Pipeline,
    units: Mapping[str, Unit],
    summarizer: Summarizer,
    folder: Folder,
    run_id: str,
) -> None:
    """`units` are given by the keys of the shards to make from them."""
    # Beam deals elements round-robin, so going from large to small evens out the workers' loads.
    tasks = sorted(units.items(), key=lambda task: -task[1].size)
    _ = (
        pipeline
        | "Units" >> beam.Create(tasks)
        | beam.ParDo(ReadArticles(run_id)).with_output_types(pa.Table)
        | "Summarize" >> beam.ParDo(SummarizeAndSample(summarizer)).with_output_types(pa.Table)
        | beam.ParDo(WriteSummaries(folder, run_id))
    )


class ReadArticles(beam.DoFn):
    def __init__(self, run_id: str) -> None:
        self.run_id = run_id

    def process(self, task: tuple[str, Unit]) -> Iterator[pa.Table]:
        key, unit = task
        with _raising_alarm(self.run_id):
            for number, (articles, rejects) in enumerate(resuming(lambda: read_unit(unit))):
                if ALARMS.get(self.run_id):
                    raise GistmillError("The run has been stopped.")
                label = json.dumps([key, number, unit.records])
                metadata = {"label": label, Part.REJECTS: bytes(to_ipc(rejects))}
                yield _for_summarizer(articles, unit.kept).replace_schema_metadata(metadata)


class SummarizeAndSample(SummarizeFn):
    """Sends a sample for the report along with each table."""

    def summarize_table(self, articles: pa.Table) -> pa.Table:
        summarized, sample = summarize_and_sample(self.summarizer, articles)
        metadata = summarized.schema.metadata | {Part.SAMPLE: bytes(to_ipc(sample))}
        return summarized.replace_schema_metadata(metadata)


class WriteSummaries(beam.DoFn):
    """Writes a unit's shard as soon as every one of its records has arrived."""

    def __init__(self, folder: Folder, run_id: str) -> None:
        self.folder, self.run_id = folder, run_id

    def start_bundle(self) -> None:
        self.waiting: dict[str, dict[int, dict[Part, pa.Table]]] = defaultdict(dict)

    def process(self, summarized: pa.Table) -> None:
        metadata = summarized.schema.metadata
        key, number, records = json.loads(metadata[b"label"])
        batches = self.waiting[key]
        batches[number] = {
            Part.SUMMARIES: summarized.replace_schema_metadata(),
            Part.REJECTS: from_ipc(metadata[Part.REJECTS.encode()]),
            Part.SAMPLE: from_ipc(metadata[Part.SAMPLE.encode()]),
        }
        if sum(len(b[Part.SUMMARIES]) + len(b[Part.REJECTS]) for b in batches.values()) == records:
            with _raising_alarm(self.run_id):
                self._write(key, [batches[n] for n in sorted(self.waiting.pop(key))])

    def _write(self, key: str, batches: list[dict[Part, pa.Table]]) -> None:
        tables = {part: pa.concat_tables(batch[part] for batch in batches) for part in batches[0]}
        languages = tables[Part.SUMMARIES][LANGUAGE]
        tables[Part.SUMMARIES] = _for_store(tables[Part.SUMMARIES])
        write_shard(self.folder, key, tables, languages)


class TableCoder(beam.coders.Coder):
    """Fused steps never encode a table, but Beam samples sizes, and by default pickles to do so."""

    def encode(self, value: pa.Table) -> bytes:
        return bytes(to_ipc(value))

    def decode(self, encoded: bytes) -> pa.Table:
        return from_ipc(encoded)

    def estimate_size(self, value: pa.Table) -> int:
        return value.get_total_buffer_size()

    def to_type_hint(self) -> Any:
        return pa.Table


beam.coders.registry.register_coder(pa.Table, TableCoder)


def _for_summarizer(articles: pa.Table, kept: pa.Schema) -> pa.Table:
    names = articles.column_names
    columns = {name: articles[name] for name in ("id", "title", "text") if name in names}
    columns[LANGUAGE] = (
        articles[LANGUAGE] if LANGUAGE in names else pa.nulls(len(articles), pa.string())
    )
    for field in kept:
        if field.name not in OUTPUT:
            columns[_KEPT + field.name] = articles[field.name].cast(field.type)
    return pa.table(columns)


def _for_store(summarized: pa.Table) -> pa.Table:
    kept = [name for name in summarized.column_names if name.startswith(_KEPT)]
    details = [name for name in DETAILS if name in summarized.column_names]
    names = OUTPUT + kept + details
    return summarized.select(names).rename_columns([name.removeprefix(_KEPT) for name in names])


@contextlib.contextmanager
def _raising_alarm(run_id: str) -> Iterator[None]:
    """Tell a driver in this process of an error at once, and any other in plain words."""
    try:
        yield
    except Exception as error:
        if run_id in ALARMS:
            ALARMS[run_id].append(error)
        raise GistmillError(describe(error)) from error
