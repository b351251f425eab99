"""Progress on standard error: a bar on a terminal, and now and then a line in a log."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Mapping

from pipeline.messages import say
from pipeline.reading.units import Unit
from pipeline.store.folder import Folder
from pipeline.store.shards import finished_keys

LOG_SECONDS = 10
# Looking costs a listing, which grows with the run. It may take at most this share of the time.
_SHARE_SPENT_LOOKING = 0.01

Show = Callable[[int, float], None]  # The records done, and the share of the bytes.


@contextlib.contextmanager
def showing_progress(folder: Folder, units: Mapping[str, Unit]) -> Iterator[Callable[[], None]]:
    """Gives a function to call often. It counts shards, as Beam's counters come only at the end."""
    work = {key: (unit.records, unit.size + 1) for key, unit in units.items()}
    records, size = map(sum, zip(*work.values(), strict=True))
    display, interval = (_bar, 0.2) if sys.stderr.isatty() else (_log, LOG_SECONDS)
    due = time.monotonic() + interval

    def look() -> None:
        nonlocal due
        if (start := time.monotonic()) >= due:
            done = [work[key] for key in finished_keys(folder) & work.keys()]
            show(sum(each[0] for each in done), sum(each[1] for each in done) / size)
            due = start + max(interval, (time.monotonic() - start) / _SHARE_SPENT_LOOKING)

    with display(records) as show:
        yield look


@contextlib.contextmanager
def _log(records: int) -> Iterator[Show]:
    say(f"Summarizing {records:,} record{'s' * (records != 1)}.")
    yield lambda done, share: say(f"{share:4.0%}  {done:,} of {records:,} records")


@contextlib.contextmanager
def _bar(records: int) -> Iterator[Show]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        "Summarizing",
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        f"{{task.fields[done]:,}} of {records:,} records",
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("", total=1, done=0)
        yield lambda done, share: bar.update(task, completed=share, done=done)
