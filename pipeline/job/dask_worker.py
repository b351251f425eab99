"""Loaded first by each worker process of a local Dask cluster."""

import signal

from pipeline.messages import quiet_libraries


def dask_setup(worker: object) -> None:
    if type(worker).__name__ == "Worker":
        quiet_libraries()
        # Ctrl-C reaches the whole process group. The driver says so, and closes the cluster.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
