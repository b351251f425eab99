"""Each way to summarize, as a function from a method and a folder of input to the seconds taken."""

import functools
import logging
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from multiprocessing.pool import Pool
from pathlib import Path

import apache_beam as beam
import peers
import pyarrow.parquet as pq
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from nightly import timed

from transforms import Summarize, Summarizer, summarize

logging.disable()  # Beam's and Dask's messages would bury the figures.

Interface = Callable[[str, Path], float]

# The transform's rows. Given to Create, they would be encoded, and that is no cost of ours.
_ROWS: list[dict] = []


def stopwatch(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def process(*command: object, env: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start


def run(method: str, folder: Path, options: tuple[str, ...] = ()) -> float:
    with tempfile.TemporaryDirectory() as out:
        return timed("run", folder, "-o", out, "--method", method, *options).wall


def peer_job(pool: Pool, peer: str, folder: Path) -> float:
    with tempfile.TemporaryDirectory() as out:
        return stopwatch(lambda: peers.job(pool, peer, folder, Path(out, "out.parquet")))


def peer_process(peer: str, folder: Path) -> float:
    with tempfile.TemporaryDirectory() as out:
        return process(sys.executable, peers.__file__, peer, folder, Path(out, "out.parquet"))


def peer_loop(peer: str, folder: Path) -> float:
    return _loop(peers.PEERS[peer], folder)


def one_text(method: str, folder: Path) -> float:
    return _loop(functools.partial(summarize, method=method), folder)


def _loop(function: Callable[[str], str], folder: Path) -> float:
    texts = pq.read_table(folder)["text"].to_pylist()
    return stopwatch(lambda: list(map(function, texts)))


def on_arrow(method: str, folder: Path) -> float:
    articles = pq.read_table(folder).combine_chunks()
    return stopwatch(lambda: Summarizer(method=method)(articles["text"], articles["title"]))


def on_list(method: str, folder: Path) -> float:
    articles = pq.read_table(folder).to_pydict()
    return stopwatch(lambda: Summarizer(method=method)(articles["text"], articles["title"]))


def on_dict_rows(method: str, folder: Path) -> float:
    _ROWS[:] = pq.read_table(folder).to_pylist()
    pipeline = beam.Pipeline(FnApiRunner(), argv=[])
    _ = pipeline | beam.Impulse() | beam.FlatMap(_rows) | Summarize(method=method)
    return stopwatch(lambda: pipeline.run().wait_until_finish())


def _rows(_: bytes) -> Iterator[dict]:
    yield from _ROWS


# The first is the batch engine, which the others are held against. Dask needs a cluster first.
INTERFACES: dict[str, Interface] = {
    "`Summarizer`, Arrow": on_arrow,
    "`Summarizer`, list": on_list,
    "`summarize`": one_text,
    "`Summarize`, dict rows": on_dict_rows,
    "`gistmill run`": functools.partial(run, options=("--workers=1",)),
}
