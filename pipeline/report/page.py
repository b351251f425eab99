"""`gistmill report`: one HTML file with no script, which loads nothing."""

import dataclasses
import posixpath
from datetime import datetime

import jinja2

from pipeline.job.options import JobOptions
from pipeline.messages import printable
from pipeline.reading.options import ReadOptions
from pipeline.report import facts
from pipeline.store import Output, Run
from pipeline.store.folder import folder_beside
from transforms.errors import UsageError
from transforms.options import SummaryOptions, flag

_MOST_LANGUAGES = 6


def write_report(output: Output, run: Run, url: str) -> str:
    """Returns where it is."""
    parent, name = posixpath.split(url)
    folder = folder_beside(output.folder, parent or ".")
    if not name or folder.fs.isdir(folder.path(name)):
        raise UsageError(f"{url} is a folder.\nGive the report's file name with -o.")
    folder.write(name, _render(output, run).encode(errors="backslashreplace"))
    return folder.shown(name)


def _render(output: Output, run: Run) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": _percent,
        "duration": _duration,
        "paragraphs": lambda text: text.replace("\f", "\n\n"),
        "printable": printable,
    }
    earlier = facts.earlier_run(output, run)
    return environment.get_template("page.html").render(
        run=run,
        counts=run.counts,
        started=datetime.fromisoformat(run.started),
        earlier=earlier,
        change=earlier and facts.change_between(output.folder, earlier, run),
        reasons=facts.reasons_of(output.folder, run),
        sample=facts.sample_of(output.folder, run),
        languages=_commonest(run.counts.languages),
        flags=_flags(run),
    )


def _percent(part: int, whole: int) -> str:
    """Never 0% for some, nor 100% for less than all."""
    share = 100 * part / (whole or 1)
    if 0 < share < 0.1 or 99.9 < share < 100:
        return "<0.1%" if share < 1 else ">99.9%"
    return f"{share:.1f}".removesuffix(".0") + "%"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def _commonest(languages: dict[str, int]) -> list[tuple[str, int]]:
    pairs = list(languages.items())
    rest = pairs[_MOST_LANGUAGES - 1 :]
    if len(rest) < 2:
        return pairs
    return [*pairs[: _MOST_LANGUAGES - 1], (f"{len(rest)} more", sum(n for _, n in rest))]


def _flags(run: Run) -> list[str]:
    """The method, and the options that differ from their defaults, as they would be typed."""
    flags = []
    for group in (SummaryOptions, ReadOptions, JobOptions):
        for field in dataclasses.fields(group):
            value = run.options.get(field.name, field.default)
            value = tuple(value) if isinstance(value, list) else value
            if value != field.default or field.name == "method":
                values = value if isinstance(value, tuple) else (value,)
                flags += [flag(field.name) + ("" if v is True else f" {v}") for v in values]
    return flags
