"""One run from start to end: plan, make the missing shards, check, publish, prune."""

import dataclasses
import functools
import platform
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from pipeline import __version__
from pipeline.job import account, guards
from pipeline.job.options import DIRECT, JobOptions
from pipeline.job.progress import showing_progress
from pipeline.messages import describe, redact, say
from pipeline.reading.options import ReadOptions
from pipeline.reading.planning import Plan, plan
from pipeline.reading.units import Unit, digest
from pipeline.retries import retrying
from pipeline.store import Counts, Output, Part, Run
from pipeline.store.ids import count_duplicates
from pipeline.store.lock import Confirm, locked
from pipeline.store.manifest import FORMAT, new_run_id
from pipeline.store.publishing import claim, prune, publish, refuse_foreign
from pipeline.store.shards import (
    WORK,
    StoredShard,
    discard_unpublished,
    published_shards,
    unpublished_shards,
)
from transforms import Summarizer
from transforms.columns import DETAILS
from transforms.errors import GistmillError, UsageError
from transforms.options import SummaryOptions

_LIBRARIES = ("apache-beam", "pyarrow", "numba", "numpy")


class Job:
    def __init__(self, inputs: Sequence[str], out: str, options: Mapping[str, Any]) -> None:
        self.clock, self.started = time.monotonic(), datetime.now(UTC)
        self.id = new_run_id(self.started)
        self.inputs = inputs
        self.options, self.reading = JobOptions.among(options), ReadOptions.among(options)
        self.summarizer = Summarizer(**dataclasses.asdict(SummaryOptions.among(options)))
        made = ["summary", *(DETAILS if self.summarizer.options.details else [])]
        for name in set(made) & set(self.reading.keep_columns):
            raise UsageError(
                f"The output has a column {name!r} of its own.\nLeave it out of --keep-columns."
            )
        if self.options.beam_options or self.options.runner_kind != DIRECT:
            from pipeline.job import runners

            runners.check(self.options)
        self.output = Output(out)
        self.folder = self.output.folder
        refuse_foreign(self.folder)

    def preview(self) -> str:
        """What `run` would do. Nothing is written."""
        plan = self._plan()
        units = self._keyed(plan)
        ready = self._reusable(units, next(self.output.history(), None))
        to_do = [unit for key, unit in units.items() if key not in ready]
        return account.describe_plan(plan, to_do, self.folder.shown())

    def run(self) -> str:
        """Do the job, and return the closing account."""
        claim(self.folder)
        with locked(self.folder, self.id) as confirm_lock:
            last = next(self.output.history(), None)
            plan = self._plan()
            say(account.describe_input(plan))
            units = self._keyed(plan)
            reused = self._reusable(units, last)
            discard_unpublished(self.folder, keep=reused)
            to_do = {key: unit for key, unit in units.items() if key not in reused}
            ready = reused | (self._summarize(plan, to_do) if to_do else {})
            shards = {key: ready[key] for key in units}
            run = self._record(plan, list(shards.values()), reused, last)
            self._check(plan, run, shards, last)
            self._publish(plan, run, shards, confirm_lock)
        return account.describe_run(run, plan, self.output)

    def _plan(self) -> Plan:
        return retrying(
            lambda: plan(
                self.inputs,
                self.reading,
                self.folder.url(f"{WORK}/input"),
                exclude=self.folder.url(),
                workers=self.options.worker_count,
                force=self.options.force,
                dry_run=self.options.dry_run,
            )
        )

    def _keyed(self, plan: Plan) -> dict[str, Unit]:
        """The units in input order, by a key that changes with anything that their shards would."""
        settings = (FORMAT, __version__, self.summarizer.fingerprint)
        return {digest(*settings, unit.fingerprint): unit for unit in plan.units}

    def _reusable(self, units: Mapping[str, Unit], last: Run | None) -> dict[str, StoredShard]:
        if self.options.force:
            return {}
        published = published_shards(self.folder, last) if last else {}
        found = unpublished_shards(self.folder, units) | published
        return {key: stored for key, stored in found.items() if key in units}

    def _summarize(self, plan: Plan, units: Mapping[str, Unit]) -> dict[str, StoredShard]:
        # Beam takes over a second to import, and a night with no changes does not need it.
        from pipeline.job import graph, runners

        retrying(lambda: plan.stage(units.values()))
        self.summarizer.warm_up()
        if self.summarizer.holds_gil and self.options.runner_kind == DIRECT and len(units) > 1:
            say("These options keep one core busy. With --runner dask they would use all.")
        build = functools.partial(
            graph.build, units=units, summarizer=self.summarizer, folder=self.folder, run_id=self.id
        )
        with showing_progress(self.folder, units) as look:
            runners.execute(build, self.options, len(units), self.id, look)
        made = unpublished_shards(self.folder, units)
        whole = sum(made[key].shard.counts.records == units[key].records for key in made)
        if whole < len(units):
            raise GistmillError(
                f"The workers left {len(units) - whole:,} of {len(units):,} shards unwritten in "
                f"{self.folder.shown()}. Nothing was published.\n"
                "Every worker must reach the output at this same path or URL."
            )
        return made

    def _record(
        self,
        plan: Plan,
        shards: Sequence[StoredShard],
        reused: Mapping[str, StoredShard],
        last: Run | None,
    ) -> Run:
        counts = Counts.total(each.shard.counts for each in shards)
        id_files = [each.files[Part.IDS] for each in shards]
        roles = ("id", "title", "text", "language")
        return Run(
            id=self.id,
            previous=last.id if last else None,
            started=self.started.isoformat(timespec="seconds"),
            inputs=[redact(given) for given in self.inputs],
            columns=[{role: getattr(choice, role) for role in roles} for choice in plan.columns],
            positional_ids=plan.positional_ids,
            options=_without_secrets(self.summarizer.options, self.reading, self.options),
            versions=_versions(),
            counts=counts,
            duplicates=count_duplicates(self.folder, id_files, counts.rows),
            reused_rows=sum(each.shard.counts.rows for each in reused.values()),
            shards=[each.shard for each in shards],
            seconds=round(time.monotonic() - self.clock, 3),
        )

    def _check(
        self, plan: Plan, run: Run, shards: Mapping[str, StoredShard], last: Run | None
    ) -> None:
        retrying(plan.check_unchanged)
        guards.check_rejects(
            self.folder, list(shards.values()), run.counts, self.options.max_rejects
        )
        guards.check_text(run.counts, plan)
        if last and not self.options.replace:
            guards.check_losses(self.folder, last, shards, run.counts)

    def _publish(
        self, plan: Plan, run: Run, shards: Mapping[str, StoredShard], confirm_lock: Confirm
    ) -> None:
        publish(self.folder, run, list(shards.values()), confirm_lock)
        try:
            discard_unpublished(self.folder)
            plan.discard_spool()
            prune(self.output, self.options.keep_runs)
        except (GistmillError, OSError) as error:
            say(f"The run is published, but old files are left over. {describe(error)}")


def _without_secrets(*groups: Any) -> dict[str, Any]:
    options = {name: value for group in groups for name, value in vars(group).items()}
    # Any value given to Beam may be a credential, so only the names are kept.
    flags = options["beam_options"]
    options["beam_options"] = [flag.partition("=")[0] for flag in flags if flag.startswith("--")]
    return {name: redact(v) if isinstance(v, str) else v for name, v in options.items()}


@functools.cache
def _versions() -> dict[str, str]:
    ours = {"gistmill": __version__, "python": platform.python_version()}
    return ours | {name: version(name) for name in _LIBRARIES}
