"""What the user is told about a plan and a finished run."""

from collections.abc import Collection, Sequence

from pipeline.reading.planning import Plan
from pipeline.reading.rejects import REMEDIES
from pipeline.reading.units import Unit
from pipeline.store import Counts, Output, Part, Run

_MOST_LISTED = 5


def describe_input(plan: Plan) -> str:
    rows = [("Input", f"{_some(len(plan.files), 'file')}, {_some(plan.records, 'record')}")]
    if plan.skipped:
        rows += [("Passed over", f"{_some(len(plan.skipped), 'file')}, such as {plan.skipped[0]}")]
    return _table(rows)


def describe_plan(plan: Plan, to_do: Collection[Unit], out: str) -> str:
    """For --dry-run: each file, and whether it would be read."""
    to_read = {part.file.shown for unit in to_do for part in unit.parts}
    work = _some(sum(unit.records for unit in to_do), "record")
    rows = [
        *(("read" if file.shown in to_read else "reuse", file.shown) for file in plan.files),
        *(("pass over", name) for name in plan.skipped),
        ("Input", f"{_some(len(plan.files), 'file')}, {_some(plan.records, 'record')}"),
        *_columns(plan),
        ("Units", f"{len(plan.units):,}, of which {len(plan.units) - len(to_do):,} reused"),
        ("To summarize", f"{work}, {sum(unit.size for unit in to_do) / 1e6:,.1f} MB"),
        ("Output", f"{out} (a dry run: nothing was written)"),
    ]
    return _table(rows)


def describe_run(run: Run, plan: Plan, output: Output) -> str:
    counts = run.counts
    notes = {
        "reused": run.reused_rows,
        "with no text": counts.empty,
        "with the id of an earlier row": run.duplicates,
    }
    remarks = ", ".join(f"{number:,} {note}" for note, number in notes.items() if number)
    rows = [
        *_columns(plan),
        ("Rows", f"{counts.rows:,}" + (f" ({remarks})" if remarks else "")),
        ("Rejects", f"{counts.rejected:,}"),
    ]
    if counts.rejected:
        folder = run.files(Part.REJECTS)[0].rpartition("/")[0]
        rows += [("", line) for line in explain_rejects(counts)]
        rows += [("", f"They are in {output.folder.shown(folder)}")]
    rows += [("Time", f"{run.seconds:,.1f} s"), ("Output", output.folder.shown(run.folder))]
    return _table(rows)


def explain_rejects(counts: Counts) -> list[str]:
    return [f"{number:,} {reason}. {REMEDIES[reason]}" for reason, number in counts.rejects.items()]


def _columns(plan: Plan) -> list[tuple[str, str]]:
    lines = [
        f"id: {choice.id or '(file and record number)'}, "
        f"title: {choice.title or '(first line, if a headline)'}, text: {choice.text}"
        + (f", language: {choice.language}" if choice.language else "")
        for choice in plan.columns
    ]
    lines = list(dict.fromkeys(lines))
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"and {len(lines) - _MOST_LISTED:,} more"]
    if plan.kept.names:
        lines.append(f"kept: {', '.join(plan.kept.names)}")
    return [("" if place else "Columns", line) for place, line in enumerate(lines)]


def _some(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _table(rows: Sequence[tuple[str, str]]) -> str:
    return "\n".join(f"{label:13}{value}" for label, value in rows)
