"""Every method through every interface, beside the peers. Needs the extra `bench`, and Linux.

    python benchmarks/speed.py CORPUS... [-o FOLDER] [--only PART]... [--method NAME]...

A CORPUS is any input of `gistmill run`. Writes speed.md and speed.png. The parts:

  documents   the job on every core: each corpus, and the first in other shapes and as CSV
  interfaces  every method through every interface, on one core, with the first corpus
  sizes       whole processes on small and large inputs
  start-up    the small commands, and the first run's compiling

A rate is the extra text over the extra time between an input that takes about --seconds and an
eighth of it, once the code is loaded. A rate that noise has swallowed shows as "?".
Summaries have 300 characters.
"""

import argparse
import functools
import math
import multiprocessing
import os
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import results
from inputs import FILES, Documents
from interfaces import INTERFACES, Interface, peer_job, peer_loop, peer_process, process, run
from methods import GISTMILL
from peers import PEERS, load

from pipeline.job.dask_cluster import scheduler_address
from pipeline.job.options import usable_cores
from pipeline.messages import say
from transforms import GistmillError, Summarizer
from transforms.methods.registry import METHODS

MAIN_METHODS = ["salience", "tfidf", "textrank"]
REPEATS = 3
SPAWN = multiprocessing.get_context("spawn")


class Meter:
    """Takes rates on one kind of documents."""

    def __init__(self, documents: Documents, args: argparse.Namespace) -> None:
        self.documents, self.seconds = documents, args.seconds
        self.most = max(2 * FILES, count_for(args.megabytes, documents))
        self.scratch = tempfile.TemporaryDirectory()

    def folder(self, count: int) -> Path:
        return self.documents.write(count, Path(self.scratch.name))

    def rate(self, interface: Interface, method: str) -> float:
        """Megabytes a second. Counts grow by powers of two, so that cases share their inputs."""
        start_up = min(interface(method, self.folder(FILES)) for _ in range(2))
        count, growth = FILES, 8.0
        while True:
            count = min(self.most, count << max(1, round(math.log2(growth))))
            whole = interface(method, self.folder(count))
            if whole - start_up > self.seconds * 2 / 3 or count == self.most:
                break
            growth = self.seconds / max(whole - start_up, self.seconds / 64)
        # Some fixed costs, such as the report's sample, do not show on a handful of documents.
        eighth = FILES * math.ceil(count / 8 / FILES)
        work = whole - interface(method, self.folder(eighth))
        rate = (count - eighth) * self.documents.megabytes_each / work if work > 0 else math.nan
        say(
            f"  {method}: {count - eighth:,} documents in {work:.2f} s, {results.figure(rate)} MB/s"
        )
        return rate


def count_for(megabytes: float, documents: Documents) -> int:
    return FILES * math.ceil(megabytes / documents.megabytes_each / FILES)


def documents(corpora: list[Documents], args: argparse.Namespace) -> str:
    rates, methods = {}, args.method or MAIN_METHODS
    with SPAWN.Pool(usable_cores(), load) as pool:
        theirs = functools.partial(peer_job, pool)
        for each in [*corpora, *corpora[0].variants()]:
            say(each.name)
            meter = Meter(each, args)
            rates[each.name] = {peer: meter.rate(theirs, peer) for peer in PEERS}
            rates[each.name] |= {method: meter.rate(run, method) for method in methods}
    results.plot(rates, args.output / "speed.png")
    return results.documents_table(rates, usable_cores())


def interfaces(corpora: list[Documents], args: argparse.Namespace) -> str:
    # Threads keep the cores that they started with, so this takes a process of its own.
    core = (0, [min(os.sched_getaffinity(0))])
    with ProcessPoolExecutor(1, SPAWN, os.sched_setaffinity, core) as pinned:
        return pinned.submit(_interfaces, corpora[0], args).result()


def _interfaces(corpus: Documents, args: argparse.Namespace) -> str:
    pa.set_cpu_count(1)
    meter, methods, notes = Meter(corpus, args), [], ""
    for method in args.method or METHODS:
        try:
            Summarizer(method=method).warm_up()
            methods.append(method)
        except GistmillError as error:
            notes += f"`{method}` was left out: {str(error).splitlines()[0]}\n"
    peers = {peer: meter.rate(peer_loop, peer) for peer in PEERS}
    rates: results.Rates = {method: {} for method in methods}

    def measure(name: str, interface: Interface) -> None:
        say(name)
        for method in methods:
            rates[method][name] = meter.rate(interface, method)

    for name, interface in INTERFACES.items():
        measure(name, interface)
    with scheduler_address(None, 1) as address:
        measure("Dask", functools.partial(run, options=(f"--scheduler={address}",)))
    return results.interfaces_table(rates, peers) + notes


def sizes(corpora: list[Documents], args: argparse.Namespace) -> str:
    meter, rows = Meter(corpora[0], args), {}
    _job(meter.folder(FILES))
    for share in (0.005, 0.05, 0.5):
        count = count_for(args.megabytes * share, corpora[0])
        times = {peer: peer_process(peer, meter.folder(count)) for peer in PEERS}
        fastest = min(times.values())
        ours = times["`gistmill run`"] = _job(meter.folder(count))
        size = f"{count:,} documents, {results.figure(count * corpora[0].megabytes_each)} MB"
        rows[size] = {name: f"{seconds:.1f} s" for name, seconds in times.items()}
        rows[size]["Times as fast"] = f"{results.figure(fastest / ours)}×"
    return results.markdown("Whole processes, start-up included", "Input", rows)


def start_up(corpora: list[Documents], _: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        text, ten = Path(scratch, "article.txt"), Path(scratch, "ten.parquet")
        text.write_text(corpora[0].texts[0], "utf-8")
        pq.write_table(pa.table({"text": (corpora[0].texts * 10)[:10]}), ten)
        empty_cache = os.environ | {"NUMBA_CACHE_DIR": scratch}
        first = _job(ten, empty_cache)
        commands = {
            "`gistmill --help`": lambda: process(*GISTMILL, "--help"),
            "`gistmill summarize`": lambda: process(*GISTMILL, "summarize", text, env=empty_cache),
            "`gistmill run`, ten rows": lambda: _job(ten, empty_cache),
        }
        times = {
            name: statistics.median(command() for _ in range(REPEATS))
            for name, command in commands.items()
        }
    times["Compiling, added to the first run"] = first - times["`gistmill run`, ten rows"]
    rows = {name: {"Seconds": f"{seconds:.2f}"} for name, seconds in times.items()}
    return results.markdown("Start-up", "Command", rows)


def _job(source: Path, env: dict[str, str] | None = None) -> float:
    with tempfile.TemporaryDirectory() as out:
        return process(*GISTMILL, "run", source, "-o", out, env=env)


PARTS = {"documents": documents, "interfaces": interfaces, "sizes": sizes, "start-up": start_up}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    add = parser.add_argument
    add("corpora", nargs="+", metavar="CORPUS")
    add("-o", "--output", type=Path, default=Path("out"), help="default: out")
    add("--only", action="append", choices=PARTS, help="default: every part")
    add("--method", action="append", help="default: all for interfaces, three for documents")
    add("--seconds", type=float, default=1.2, help="the work behind each rate; default: 1.2")
    add("--megabytes", type=float, default=200, help="the largest input; default: 200")
    args = parser.parse_args()
    corpora = list(map(Documents.read, args.corpora))
    args.output.mkdir(parents=True, exist_ok=True)
    with (args.output / "speed.md").open("w", encoding="utf-8") as page:
        for part in args.only or PARTS:
            table = PARTS[part](corpora, args)
            print(table, flush=True)
            print(table, file=page, flush=True)


if __name__ == "__main__":
    main()
