"""The Beam interface."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.typehints.row_type import RowTypeConstraint
from apache_beam.typehints.schemas import named_fields_from_element_type
from apache_beam.utils.windowed_value import WindowedValue

from transforms.arrays import as_strings
from transforms.columns import LANGUAGE
from transforms.engine import SLICE_BYTES
from transforms.errors import UsageError
from transforms.summarizer import Summarizer

_MOST_ROWS_WAITING = 2000
_ARROW = (pa.Table, pa.RecordBatch)


class Summarize(beam.PTransform):
    """Replaces each article's text with its `summary`, and cleans its title.

    Dicts, Arrow tables and record batches come back as the same kind. Beam rows, named tuples and
    dataclasses come back as Beam rows, with a schema if they had one. Other fields, timestamps,
    windows and panes are kept. Takes a `Summarizer`, or the options for one.
    """

    def __init__(self, summarizer: Summarizer | None = None, **options: Any) -> None:
        super().__init__()
        if summarizer is not None and not isinstance(summarizer, Summarizer):
            raise UsageError(
                f"Summarize takes a Summarizer, not {summarizer!r}.\n"
                'Give options by name, as in Summarize(method="textrank", chars=300).'
            )
        if summarizer is not None and options:
            raise UsageError("Give Summarize a Summarizer or options, not both.")
        self.summarizer = summarizer or Summarizer(**options)

    def expand(self, articles: beam.PCollection) -> beam.PCollection:
        step = beam.ParDo(SummarizeFn(self.summarizer))
        return articles | step.with_output_types(self._output_type(articles.element_type))

    def _output_type(self, given: Any) -> Any:
        if given in _ARROW:
            return given
        try:
            fields = dict(named_fields_from_element_type(given))
        except TypeError:  # The elements have no schema.
            return Any
        rows = _Rows(self.summarizer, list(fields))
        del fields[rows.text]
        return RowTypeConstraint.from_fields(list((fields | rows.made).items()))


class SummarizeFn(beam.DoFn):
    """Single rows wait until there are enough for a batch, or the bundle ends."""

    def __init__(self, summarizer: Summarizer) -> None:
        self.summarizer = summarizer

    def start_bundle(self) -> None:
        self.waiting: dict[tuple[str, ...], _Rows] = {}
        self.count = self.size = 0

    def process(
        self,
        element: Any,
        source: Any = beam.DoFn.WindowedValueParam,
        # Asking for the window makes Beam call once for each. Otherwise it would repeat the rows
        # that were waiting, once for each window of the row that fills their batch.
        window: Any = beam.DoFn.WindowParam,
    ) -> Iterable[Any]:
        # This holds the GIL for every row, so it is no generator, and does as little as it can.
        if isinstance(element, _ARROW):
            return [self.summarize_table(element)]
        result, fields = _copy(element)
        names = tuple(fields)
        if (rows := self.waiting.get(names)) is None:
            rows = self.waiting[names] = _Rows(self.summarizer, names)
        text = fields.pop(rows.text)
        rows.texts.append(text)
        rows.fields.append(fields)
        rows.results.append(source.with_value(result))
        self.count += 1
        self.size += len(text) if isinstance(text, (str, bytes)) else 0
        if self.size >= SLICE_BYTES or self.count >= _MOST_ROWS_WAITING:
            return self.finish_bundle()
        return ()

    def summarize_table(self, articles: Any) -> Any:
        return self.summarizer.table(articles)

    def finish_bundle(self) -> Iterator[WindowedValue]:
        groups = self.waiting.values()
        self.start_bundle()
        for rows in groups:
            yield from rows.summarize()


class _Rows:
    """Rows with the same fields, which can be summarized as one table."""

    def __init__(self, summarizer: Summarizer, names: Sequence[str]) -> None:
        self.summarizer = summarizer
        self.text, title, language = summarizer.find_columns(names)
        self.read = [name for name in (title, language) if name]
        # In a schema, Beam takes `str | None` for any type at all.
        self.made: dict[str, Any] = {title or "title": beam.typehints.Optional[str], "summary": str}
        if language == LANGUAGE:
            self.made[LANGUAGE] = str
        if summarizer.options.details:
            self.made |= {"language": str, "sentences": Sequence[Mapping[str, Any]]}
        # Each row's text, its other fields, and the result that those fields belong to.
        self.texts: list[Any] = []
        self.fields: list[dict[str, Any]] = []
        self.results: list[WindowedValue] = []

    def summarize(self) -> Sequence[WindowedValue]:
        columns = {name: as_strings([row[name] for row in self.fields]) for name in self.read}
        table = self.summarizer.table(pa.table({self.text: as_strings(self.texts), **columns}))
        for name in self.made:
            for row, value in zip(self.fields, table[name].to_pylist(), strict=True):
                row[name] = value
        return self.results


def _copy(element: Any) -> tuple[Any, dict[str, Any]]:
    """A copy of a row, because Beam forbids changing it, and the dict that holds its fields."""
    if isinstance(element, (dict, Mapping)):  # The test for a dict is the quicker by far.
        fields = dict(element)
        return fields, fields
    if hasattr(element, "_asdict"):
        row = beam.Row(**element._asdict())
    elif dataclasses.is_dataclass(element):
        row = beam.Row(**{f.name: getattr(element, f.name) for f in dataclasses.fields(element)})
    else:
        raise UsageError(
            f"Summarize takes dicts, Beam rows or Arrow batches, not {type(element).__name__}.\n"
            'Give each text a name first, as with beam.Map(lambda text: {"text": text}).'
        )
    return row, vars(row)
