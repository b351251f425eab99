"""Running the graph: in this process, on Dask, or on any other Beam runner."""

import contextlib
import logging
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.runner import PipelineRunner, PipelineState, create_runner

from pipeline.job.graph import ALARMS
from pipeline.job.options import DASK, DIRECT, JobOptions, NotSubmitted
from transforms.errors import GistmillError, UsageError, import_extra

_WATCH_SECONDS = 0.1
_WIND_DOWN_SECONDS = 2
_CONNECT_SECONDS = 15
# Beam adds the step's name to a worker's error, and a portable runner a traceback or two.
_OUR_ERROR = re.compile(r".*(?:Gistmill|Usage)Error: (.*?) \[while running", re.DOTALL)


def execute(
    build: Callable[[beam.Pipeline], None],
    options: JobOptions,
    units: int,
    run_id: str,
    watch: Callable[[], None],
) -> None:
    """Run the graph that `build` makes to its end, calling `watch` now and then."""
    with _runner(options, min(units, options.worker_count)) as (runner, flags):
        settings = _pipeline_options([*flags, *options.beam_options])
        pipeline = beam.Pipeline(runner, settings)
        build(pipeline)
        if settings.get_all_options().get("dry_run"):
            pipeline.run()
            raise NotSubmitted
        _supervise(pipeline, run_id, watch)


def _supervise(pipeline: beam.Pipeline, run_id: str, watch: Callable[[], None]) -> None:
    """Beam blocks its thread, so it gets another, and this one stays free for signals."""
    alarms = ALARMS[run_id] = []
    results: list[Any] = []

    def drive() -> None:
        try:
            results.append(pipeline.run())
            if (state := results[0].wait_until_finish()) != PipelineState.DONE:
                raise RuntimeError(f"The job ended as {state}")
        except Exception as error:
            alarms.append(_plain(error))

    driver = threading.Thread(target=drive, name="beam", daemon=True)
    driver.start()
    try:
        while driver.is_alive() and not alarms:
            watch()
            driver.join(_WATCH_SECONDS)
        if alarms:
            raise alarms[0]
    except BaseException as error:
        alarms.append(error)
        for result in results:
            with contextlib.suppress(Exception):  # Not every runner can cancel.
                result.cancel()
        driver.join(_WIND_DOWN_SECONDS)
        raise
    else:
        del ALARMS[run_id]
    finally:
        for client in (result.client for result in results if hasattr(result, "client")):
            client.close()


def _plain(error: Exception) -> GistmillError:
    """A worker's own message, out of what the runner wrapped around it."""
    text = f"{type(error).__name__}: {error}"
    if ours := _OUR_ERROR.match(text):
        plain = GistmillError(ours[1])
    elif isinstance(error, GistmillError):
        return error
    else:
        plain = GistmillError(
            f"The runner failed: {text.strip().splitlines()[-1].strip()}\n"
            "See its logs, or set GISTMILL_DEBUG=1. The same command continues where it stopped."
        )
    plain.__cause__ = error
    return plain


@contextlib.contextmanager
def _runner(options: JobOptions, workers: int) -> Iterator[tuple[PipelineRunner, list[str]]]:
    if options.runner_kind == DIRECT:
        # Beam's own DirectRunner would first download Prism. In this mode no port is opened.
        yield FnApiRunner(), ["--direct_running_mode=in_memory", f"--direct_num_workers={workers}"]
    elif options.runner_kind == DASK:
        with _dask_scheduler(options.scheduler, workers) as address:
            from apache_beam.runners.dask.dask_runner import DaskRunner

            yield (
                DaskRunner(),
                [
                    f"--dask_client_address={address}",
                    f"--dask_connection_timeout={_CONNECT_SECONDS}",
                    "--dask_partition_size=1",
                ],
            )
    else:
        yield _named_runner(str(options.runner)), ["--no_save_main_session"]


@contextlib.contextmanager
def _dask_scheduler(address: str | None, workers: int) -> Iterator[str]:
    distributed = import_extra("distributed", "dask")
    # Dask logs tracebacks through a handler of its own. Ours decides what is shown.
    logger = logging.getLogger("distributed")
    logger.handlers, logger.propagate = [], True
    if address:
        yield address
        return
    with distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        # Left to itself, Dask serves its dashboards to the whole network.
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
        preload=["pipeline.job.dask_worker"],
    ) as cluster:
        yield cluster.scheduler_address


def _named_runner(name: str) -> PipelineRunner:
    if "dataflow" in name.lower():
        import_extra("google.cloud.storage", "dataflow")
    try:
        return create_runner(name)
    except (ValueError, ImportError, AttributeError):
        raise UsageError(
            f"Beam has no runner {name!r}.\nGive --runner DirectRunner, dask, PortableRunner, "
            "DataflowRunner, FlinkRunner or SparkRunner."
        ) from None


def _pipeline_options(flags: Sequence[str]) -> PipelineOptions:
    return PipelineOptions(list(flags))
