"""The Python interface: one text, a list or array of texts, or a table of articles."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa

from transforms.arrays import as_strings
from transforms.columns import DETAILS, LANGUAGE, find_column
from transforms.engine import Engine, Outcome
from transforms.errors import GistmillError, UsageError
from transforms.options import ColumnOptions, SummaryOptions, refuse_unknown

Table = TypeVar("Table", pa.Table, pa.RecordBatch)


class Sentence(NamedTuple):
    text: str
    score: float
    chosen: bool


@dataclasses.dataclass(frozen=True)
class Explanation:
    """A summary, with every sentence that it was chosen from."""

    summary: str
    title: str | None
    language: str
    sentences: list[Sentence]


class Summarizer:
    """Summarizes many texts with one set of options. docs/options.md lists them."""

    def __init__(self, **options: Any) -> None:
        refuse_unknown(options, SummaryOptions, ColumnOptions)
        self.options = SummaryOptions.among(options)
        self.columns = ColumnOptions.among(options)
        self.engine = Engine(self.options)

    @property
    def fingerprint(self) -> str:
        """Changes with anything that could change a summary: options, model or code."""
        return self.engine.fingerprint

    @property
    def holds_gil(self) -> bool:
        """Whether only processes, not threads, can spread the work over cores."""
        return self.engine.method.holds_gil or self.options.splitter == "punkt"

    def __call__(
        self,
        texts: Iterable[str | None],
        titles: Iterable[str | None] | None = None,
        languages: Iterable[str | None] | None = None,
    ) -> Any:
        """The summaries: an Arrow array for an Arrow array, and otherwise a list.

        With `details`, each is a record of `summary`, `language` and `sentences`.
        """
        if isinstance(texts, str | bytes):
            raise UsageError("A Summarizer takes a list of texts. For one text, use summarize().")
        columns = self._summarize(texts, titles, languages, with_titles=False)
        result = pa.table(columns).to_struct_array() if self.options.details else columns["summary"]
        if not isinstance(texts, pa.Array | pa.ChunkedArray):
            return result.to_pylist()
        if not self.options.details and not pa.types.is_large_string(texts.type):
            result = result.cast(pa.string())
        return result if isinstance(texts, pa.ChunkedArray) else result.combine_chunks()

    def table(self, articles: Table, watch: Callable[[Outcome], None] | None = None) -> Table:
        """The articles with `summary` in place of their text, and with their titles cleaned.

        `watch` is shown what became of each slice of the rows, in order.
        """
        names = articles.schema.names
        text, title, language = self.find_columns(names)
        given = (name and articles[name] for name in (text, title, language))
        made = self._summarize(
            *given, with_titles=True, with_languages=LANGUAGE in names, watch=watch
        )
        columns = {}
        for name in names:
            if name == text:
                if title is None:
                    columns["title"] = made["title"].cast(pa.string())
                columns["summary"] = made["summary"].cast(pa.string())
            elif name == title:
                columns[name] = made["title"].cast(pa.string())
            else:
                columns[name] = made["language"] if name == LANGUAGE else articles[name]
        if self.options.details:
            columns |= {name: made[name] for name in DETAILS}
        if isinstance(articles, pa.RecordBatch):
            whole = {
                name: column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
                for name, column in columns.items()
            }
            return pa.record_batch(whole, metadata=articles.schema.metadata)
        return pa.table(columns, metadata=articles.schema.metadata)

    def find_columns(self, names: Sequence[str]) -> tuple[str, str | None, str | None]:
        """The text, title and language columns among `names`."""
        text = find_column(names, "text", self.columns.text_column, "The input")
        others = [name for name in names if name != text]
        title = find_column(others, "title", self.columns.title_column, "The input")
        language = find_column(names, "language", self.columns.language_column, "The input")
        added = ["summary", *DETAILS] if self.options.details else ["summary"]
        for name in added:
            if name in others and name not in (title, language):
                raise GistmillError(
                    f"The input has a column named {name}, which the result would overwrite.\n"
                    "Rename it or leave it out."
                )
        assert text is not None
        return text, title, LANGUAGE if language is None and LANGUAGE in names else language

    def explain(
        self, text: str | None, title: str | None = None, language: str | None = None
    ) -> Explanation:
        """Summarize one text, and show how each of its sentences scored."""
        titles = None if title is None else as_strings([title])
        (outcome,) = self.engine.run(as_strings([text]), titles, as_strings([language]))
        chosen = set(outcome.picks.sentences.tolist())
        scored = zip(
            outcome.batch.sentence_texts().to_pylist(), outcome.scores.tolist(), strict=True
        )
        return Explanation(
            summary=outcome.summaries()[0].as_py(),
            title=outcome.titles()[0].as_py(),
            language=outcome.languages()[0].as_py(),
            sentences=[Sentence(*pair, index in chosen) for index, pair in enumerate(scored)],
        )

    def warm_up(self) -> None:
        """Load or compile the code now, so that workers do not each wait for it."""
        self(["A few words. And a few more."], ["Words"])

    def _summarize(
        self,
        *parts: Any,
        with_titles: bool,
        with_languages: bool = False,
        watch: Callable[[Outcome], None] | None = None,
    ) -> dict[str, pa.ChunkedArray]:
        texts = as_strings(parts[0])
        titles, codes = (None if part is None else as_strings(part) for part in parts[1:])
        for name, part in (("titles", titles), ("languages", codes)):
            if part is not None and len(part) != len(texts):
                raise UsageError(f"There are {len(texts)} texts but {len(part)} {name}.")
        wanted = {"summary": Outcome.summaries}
        if with_titles:
            wanted["title"] = Outcome.titles
        if with_languages or self.options.details:
            wanted["language"] = Outcome.languages
        if self.options.details:
            wanted["sentences"] = Outcome.details
        rows = []
        for outcome in self.engine.run(texts, titles, codes):
            rows.append([get(outcome) for get in wanted.values()])
            if watch:
                watch(outcome)
        return dict(zip(wanted, map(pa.chunked_array, zip(*rows, strict=True)), strict=True))


def summarize(text: str | None, title: str | None = None, **options: Any) -> str:
    """The summary of one text. docs/options.md lists the options."""
    settings = tuple((k, tuple(v) if isinstance(v, list) else v) for k, v in options.items())
    titles = None if title is None else as_strings([title])
    # A model's file may have changed since the last call.
    summarizer = Summarizer(**options) if options.get("model") else summarizer_for(settings)
    (outcome,) = summarizer.engine.run(as_strings([text]), titles)
    return outcome.summaries()[0].as_py()


@functools.lru_cache(maxsize=16)
def summarizer_for(settings: tuple[tuple[str, Any], ...]) -> Summarizer:
    return Summarizer(**dict(settings))
