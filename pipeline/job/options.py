"""How the job runs and publishes. None of these options changes a summary."""

import dataclasses
import math
import os
from pathlib import Path
from typing import Any

from transforms.errors import UsageError
from transforms.options import Options, count, non_negative, option, switch, text, texts

DIRECT, DASK = "direct", "dask"
_CPU_QUOTAS = (
    ["/sys/fs/cgroup/cpu.max"],
    ["/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"],
)


class NotSubmitted(Exception):
    """The runner was asked only to build the job, as by Dataflow's --dry_run."""


def zero_to_one(value: Any) -> float:
    try:
        if non_negative(value) <= 1:
            return float(value)
    except ValueError:
        pass
    raise ValueError("a share from 0 to 1")


@dataclasses.dataclass(frozen=True, kw_only=True)
class JobOptions(Options):
    max_rejects: float = option(
        0.01, zero_to_one, "Publish nothing if more than this share of the records is rejected."
    )
    replace: bool = option(
        False, switch, "Publish although over half of the last run's summaries would be lost."
    )
    force: bool = option(False, switch, "Read and summarize everything again.")
    dry_run: bool = option(False, switch, "Show the plan, and write nothing.")
    keep_runs: int = option(7, count, "How many runs to keep, the current one included.")
    workers: int | None = option(None, count, "Default: one for each core that may be used.")
    runner: str | None = option(
        None, text, "DirectRunner (the default), dask, or any Beam runner.", metavar="NAME"
    )
    scheduler: str | None = option(
        None, text, "Run on the Dask cluster with this scheduler.", metavar="ADDRESS"
    )
    beam_options: tuple[str, ...] = option(
        (), texts, "An option for Beam. Whatever follows -- is one too.", metavar="OPTION"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scheduler and self.runner_kind != DASK:
            raise UsageError(f"--scheduler is for --runner dask, not for {self.runner}.")

    @property
    def runner_kind(self) -> str:
        """DIRECT, DASK or another name. As in Beam, case and a closing "Runner" do not count."""
        if self.runner is None:
            return DASK if self.scheduler else DIRECT
        return self.runner.lower().removesuffix("runner")

    @property
    def worker_count(self) -> int:
        return self.workers or usable_cores()


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in _CPU_QUOTAS:
        try:
            quota, period = map(int, " ".join(Path(file).read_text() for file in files).split())
        except (OSError, ValueError):  # No such control group, or its quota is "max".
            continue
        if quota > 0:
            return min(cores or 1, math.ceil(quota / period))
    return cores or 1
