"""How the job scales: with workers, on a second night, with many rows and with many files.

    python benchmarks/nightly.py CORPUS.parquet [workers night rows files] [-- OPTIONS FOR run]

CORPUS needs a `text` column. Times leave out start-up: each case runs in a fresh process, after a
ten-row job has loaded the libraries there, and the time of a second ten-row job is taken off.
"""

import argparse
import contextlib
import io
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.cli import main as gistmill
from pipeline.messages import quiet_libraries

SHORT_CHARS = 200


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s  CPU {self.cpu:7.2f} s  peak {self.peak_mb:4.0f} MB"


def timed(*args: object) -> Cost:
    quiet_libraries()
    wall, cpu = time.perf_counter(), time.process_time()
    with contextlib.redirect_stderr(io.StringIO()) as log, contextlib.redirect_stdout(log):
        try:
            gistmill(list(map(str, args)))
        except SystemExit as end:
            if end.code:
                raise RuntimeError(log.getvalue()) from None
    # Not getrusage, whose peak a process inherits from its parent.
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return Cost(time.perf_counter() - wall, time.process_time() - cpu, peak)


class Bench:
    def __init__(self, texts: pa.Array, scratch: Path, options: list[str]) -> None:
        self.texts, self.scratch, self.options = texts, scratch, options
        self.write("tiny", range(1), 10)

    def write(self, name: str, files: range, rows: int, *, short: bool = False) -> None:
        (self.scratch / name).mkdir(exist_ok=True)
        texts = pc.utf8_slice_codeunits(self.texts, 0, SHORT_CHARS) if short else self.texts
        for file in files:
            numbers = pa.arange(file * rows, (file + 1) * rows)
            digits = numbers.cast(pa.string())
            chosen = texts.take(numbers.to_numpy() % len(texts))
            table = {
                "id": pc.binary_join_element_wise("https://example.com/article", digits, "/"),
                "title": digits,
                "text": pc.binary_join_element_wise(chosen, digits, " "),
            }
            path = self.scratch / name / f"{file:05}.parquet"
            pq.write_table(pa.table(table), path, row_group_size=20_000 if short else 1000)

    def measure(self, label: str, name: str, *options: object) -> Cost:
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as process:
            costs = []
            for folder, more in (*2 * [("tiny", ["--force"])], (name, options)):
                source = self.scratch / folder
                args = [source, "-o", f"{source}-out", *self.options, *more]
                costs.append(process.submit(timed, "run", *args).result())
        _, tiny, whole = costs
        cost = Cost(whole.wall - tiny.wall, whole.cpu - tiny.cpu, whole.peak_mb)
        shards = len(list(self.scratch.glob(f"{name}-out/current/*.parquet")))
        print(f"{label:36} {cost}  {shards:4} output files", flush=True)
        return cost

    def workers(self) -> None:
        self.write("workers", range(4), 25_000)
        one = self.measure("1 worker", "workers", "--workers", 1)
        two = self.measure("2 workers", "workers", "--workers", 2, "--force")
        print(f"  two workers give {one.wall / two.wall:.2f} times one")

    def night(self) -> None:
        self.write("night", range(100), 1000)
        first = self.measure("first night, 100 files", "night")
        self.write("night", range(50, 51), 999)
        second = self.measure("1 file changed", "night")
        self.write("night", range(100, 101), 1000)
        (self.scratch / "night" / "00020.parquet").unlink()
        third = self.measure("1 file added, 1 removed", "night")
        print(
            f"  shares of the first: {second.wall / first.wall:.3f}, {third.wall / first.wall:.3f}"
        )

    def rows(self) -> None:
        self.write("rows", range(2), 500_000, short=True)
        one = self.measure("1 million short documents", "rows")
        self.write("rows", range(2, 20), 500_000, short=True)
        ten = self.measure("10 million short documents", "rows", "--force")
        print(f"  ten times the rows take {ten.wall / one.wall:.1f} times as long")

    def files(self) -> None:
        for rows in (10, 50):
            self.write("few", range(4), 2500 * rows)
            self.write("many", range(10_000), rows)
            few = self.measure(f"4 files of {2500 * rows:,}", "few")
            many = self.measure(f"10,000 files of {rows}", "many")
            print(f"  small files run at {few.wall / many.wall:.2f} of the rate")


def main() -> None:
    cases = ["workers", "night", "rows", "files"]
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("rest", nargs="*")
    args = parser.parse_args()
    options = [arg for arg in args.rest if arg not in cases]
    texts = pq.read_table(args.corpus)["text"].cast(pa.string()).combine_chunks()
    for case in [arg for arg in args.rest if arg in cases] or cases:
        with tempfile.TemporaryDirectory() as scratch:
            getattr(Bench(texts, Path(scratch), options), case)()


if __name__ == "__main__":
    main()
