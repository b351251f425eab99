"""Running the graph: in this process, on Dask, or on any other Beam runner."""

import contextlib
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, TestOptions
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


def check(options: JobOptions) -> None:
    """Refuse a wrong runner or Beam option before any work. Beam would ignore an unknown option."""

    def refuse(message: str) -> NoReturn:
        raise UsageError(f"After --: {message}.")

    def parse(parser: Any) -> None:
        parser.error = refuse
        known, unknown = parser.parse_known_args(options.beam_options)
        if known.runner:
            refuse("--runner is Gistmill's own option, and goes before it")
        # Other runners have options that only their job servers know.
        if unknown and options.runner_kind in (DIRECT, DASK):
            refuse(f"Beam has no option {unknown[0].partition('=')[0]}")

    _runner(options)
    PipelineOptions([]).get_all_options(add_extra_args_fn=parse)


def execute(
    build: Callable[[beam.Pipeline], None],
    options: JobOptions,
    units: int,
    run_id: str,
    watch: Callable[[], None],
) -> None:
    """Run the graph that `build` makes to its end, calling `watch` now and then."""
    with _flags(options, min(units, options.worker_count)) as flags:
        settings = PipelineOptions([*flags, *options.beam_options])
        try:
            pipeline = beam.Pipeline(_runner(options), settings)
        except ValueError as error:
            raise UsageError(f"{error}\nBeam's options go after --.") from None
        build(pipeline)
        if settings.view_as(TestOptions).dry_run:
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
def _flags(options: JobOptions, workers: int) -> Iterator[list[str]]:
    """Our settings for the runner, and the cluster that they name. The user's come after them."""
    if options.runner_kind == DIRECT:
        # The other modes listen on every interface, without authentication.
        yield ["--direct_running_mode=in_memory", f"--direct_num_workers={workers}"]
    elif options.runner_kind == DASK:
        from pipeline.job.dask_cluster import scheduler_address

        with scheduler_address(options.scheduler, workers) as address:
            yield [
                f"--dask_client_address={address}",
                f"--dask_connection_timeout={_CONNECT_SECONDS}",
                "--dask_partition_size=1",
            ]
    else:
        yield ["--no_save_main_session"]


def _runner(options: JobOptions) -> PipelineRunner:
    if options.runner_kind == DIRECT:
        return FnApiRunner()  # Beam's own DirectRunner would first try to download Prism.
    if options.runner_kind == DASK:
        import_extra("distributed", "dask")
        return create_runner("apache_beam.runners.dask.dask_runner.DaskRunner")
    if options.runner_kind == "dataflow":
        import_extra("google.cloud.storage", "dataflow")
    try:
        return create_runner(str(options.runner))
    except (ValueError, ImportError, AttributeError):
        raise UsageError(
            f"Beam has no runner {options.runner!r}.\nGive --runner DirectRunner, dask, "
            "PortableRunner, DataflowRunner, FlinkRunner or SparkRunner."
        ) from None
