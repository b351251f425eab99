"""`gistmill summarize`"""

import codecs
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.flags import flags
from pipeline.messages import printable
from pipeline.reading.options import ReadOptions
from transforms.errors import GistmillError, UsageError
from transforms.options import SummaryOptions

if TYPE_CHECKING:
    from transforms.summarizer import Explanation

_NOT_ONE_TEXT = {".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".gz", ".bz2", ".zst"}


@click.command(short_help="Summarize one text.")
@click.argument("file", default="-")
@click.option("--title", help="The text's title. Default: its headline, if it has one.")
@click.option("--explain", is_flag=True, help="Show every sentence with its score.")
@flags(SummaryOptions, ReadOptions, omit=set(ReadOptions.names()) - {"encoding"})
def summarize(file: str, title: str | None, explain: bool, options: dict[str, Any]) -> None:
    """Print the summary of FILE, or of standard input. With --details, print JSON."""
    from pipeline.compiling import sharing_compilation
    from transforms import Summarizer

    if Path(file).suffix.lower() in _NOT_ONE_TEXT:
        raise UsageError(
            f"{file} is a table or is compressed, and this command takes one plain text.\n"
            "Use `gistmill run`, or pipe the text in."
        )
    encoding = ReadOptions.among(options).encoding
    options.pop("encoding", None)
    with sharing_compilation(SummaryOptions.among(options).method):
        summarizer = Summarizer(**options)
        text = _read(file, encoding)
        if explain:
            _show(summarizer.explain(text, title))
        elif summarizer.options.details:
            print(json.dumps(summarizer([text], [title])[0], ensure_ascii=False, indent=2))
        else:
            print(summarizer([text], [title])[0])


def _read(file: str, encoding: str) -> str:
    content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    try:
        return codecs.decode(content, encoding)
    except UnicodeError as error:
        source = "Standard input" if file == "-" else file
        raise GistmillError(
            f"{source} is not {encoding} text: {error}.\nName its encoding with --encoding."
        ) from None


def _show(explanation: "Explanation") -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table("", "SCORE", box=None, header_style="dim", pad_edge=False)
    table.add_column(f"SENTENCE ({explanation.language})", overflow="fold")
    for text, score, chosen in explanation.sentences:
        cells = "*" if chosen else "", f"{score:.4f}", Text(printable(text))
        table.add_row(*cells, style="bold green" if chosen else None)
    console = Console(highlight=False)
    if explanation.title:
        console.print(Text(printable(explanation.title), "bold"), end="\n\n")
    console.print(table)
    console.print(Text(f"\n{printable(explanation.summary)}"))
