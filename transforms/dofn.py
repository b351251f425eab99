"""The Beam interface."""

from collections.abc import Iterator, Mapping
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.utils.windowed_value import WindowedValue

from transforms.arrays import as_strings
from transforms.engine import SLICE_BYTES
from transforms.errors import UsageError
from transforms.summarizer import Summarizer

_MOST_ROWS_WAITING = 2000


class Summarize(beam.PTransform):
    """Replaces each article's text with its `summary`, and cleans its title.

    Elements may be dicts, Beam rows, or Arrow tables and record batches. Other fields, timestamps
    and windows are kept. Takes a `Summarizer`, or the options for one.
    """

    def __init__(self, summarizer: Summarizer | None = None, **options: Any) -> None:
        super().__init__()
        if summarizer is not None and options:
            raise UsageError("Give Summarize a Summarizer or options, not both.")
        self.summarizer = summarizer or Summarizer(**options)

    def expand(self, articles: beam.PCollection) -> beam.PCollection:
        return articles | beam.ParDo(SummarizeFn(self.summarizer))


class SummarizeFn(beam.DoFn):
    """Single rows wait until there are enough for a batch, or the bundle ends."""

    def __init__(self, summarizer: Summarizer) -> None:
        self.summarizer = summarizer

    def start_bundle(self) -> None:
        # Rows with the same fields are batched together.
        self.waiting: dict[tuple[str, ...], list[tuple[Mapping[str, Any], WindowedValue]]] = {}
        self.columns: dict[tuple[str, ...], tuple[str, str | None, str | None]] = {}
        self.rows = self.size = 0

    def process(
        self,
        element: Any,
        timestamp: Any = beam.DoFn.TimestampParam,
        window: Any = beam.DoFn.WindowParam,
    ) -> Iterator[Any]:
        if isinstance(element, pa.Table | pa.RecordBatch):
            yield self.summarizer.table(element)
            return
        fields = _fields_of(element)
        names = tuple(fields)
        if names not in self.columns:
            self.columns[names] = self.summarizer.find_columns(names)
        waiting = self.waiting.setdefault(names, [])
        waiting.append((fields, WindowedValue(element, timestamp, (window,))))
        text = fields[self.columns[names][0]]
        self.rows += 1
        self.size += len(text) if isinstance(text, str | bytes) else 0
        if self.size >= SLICE_BYTES or self.rows >= _MOST_ROWS_WAITING:
            yield from self.finish_bundle()

    def finish_bundle(self) -> Iterator[WindowedValue]:
        groups, self.waiting, self.rows, self.size = self.waiting, {}, 0, 0
        for names, rows in groups.items():
            text = self.columns[names][0]
            used = {
                name: as_strings([fields[name] for fields, _ in rows])
                for name in self.columns[names]
                if name
            }
            results = self.summarizer.table(pa.table(used)).to_pylist()
            for (fields, source), result in zip(rows, results, strict=True):
                row = dict(fields)
                del row[text]
                row.update(result)
                is_dict = fields is source.value
                yield source.with_value(row if is_dict else beam.Row(**row))


def _fields_of(element: Any) -> Mapping[str, Any]:
    if isinstance(element, Mapping):
        return element
    if hasattr(element, "_asdict"):
        return element._asdict()
    raise UsageError(
        f"Summarize takes dicts, Beam rows or Arrow batches, not {type(element).__name__}."
    )
