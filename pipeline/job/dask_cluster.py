"""Starting a Dask cluster on this machine, quiet and closed to the network."""

import asyncio
import contextlib
import logging
import os
import signal
from collections.abc import Iterator

import distributed

from pipeline.messages import quiet_libraries

_CLOSING_SECONDS = 0.5


@contextlib.contextmanager
def scheduler_address(given: str | None, workers: int) -> Iterator[str]:
    """The given address, or that of a local cluster which lasts as long as the block."""
    _quiet_dask()
    if given:
        yield given
        return
    # Python's helper process would add a warning to the one line of a stopped run.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    with distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        # Left to itself, Dask serves its dashboards to the whole network.
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
        preload=[__name__],
    ) as cluster:
        try:
            yield cluster.scheduler_address
        finally:
            cluster.sync(_end_workers, cluster)


async def _end_workers(cluster: distributed.LocalCluster) -> None:
    """Dask would wait for each worker to finish its unit, which is safe to cut short."""
    closing = [nanny.close(timeout=_CLOSING_SECONDS) for nanny in cluster.workers.values()]
    await asyncio.gather(*closing, return_exceptions=True)


def dask_setup(worker: object) -> None:
    """Dask calls this first in each worker process, as `preload` asks."""
    quiet_libraries()
    _quiet_dask()
    # Ctrl-C reaches the whole process group. The driver says so, and closes the cluster.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _quiet_dask() -> None:
    """Dask logs tracebacks through a handler of its own. Ours decides what is shown."""
    logger = logging.getLogger("distributed")
    logger.handlers, logger.propagate = [], True
