"""kill -9 at any moment leaves a whole run, and the same command then finishes the job."""

import itertools
import json
import random
import signal
import subprocess
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from pipeline.store import Output, open_latest


@pytest.fixture
def nights(summaries, spawn, corpus, tmp_path):
    """Play night after night on one OUT, killing each job at a moment that `choose` gives."""

    def edit(night):
        for name in "ac":
            corpus.write(name, edition=night % 2)

    corpus.write_rows("e", [("", "", "A reject.")])
    options = ["--keep-runs", "2", "--max-rejects", "0.1"]
    wholes = []
    for night in range(2):
        edit(night)
        wholes.append(summaries(corpus, tmp_path / f"undisturbed{night}", *options))

    def play(out, choose):
        # Started only now, so that it inherits the S3 server's settings.
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        killer = spawn(Path(__file__).with_name("killer.py"), **pipes)

        def ask(order):
            print(json.dumps(order), file=killer.stdin, flush=True)
            return json.loads(killer.stdout.readline())

        args = ["run", str(corpus), "-o", str(out), *options]
        for night in (1, 2, 3):
            edit(night)
            code, steps, seconds = ask({"args": args})
            assert code == 0
        for night, moment in enumerate(choose(steps, seconds)):
            edit(night)
            code, *_ = ask({"args": args, **moment})
            old, new = wholes[1 - night % 2], wholes[night % 2]
            seen = open_latest(out).to_table().to_pylist()
            assert seen in (old, new), moment
            if isinstance(out, Path):
                assert pq.read_table(out).to_pylist() == seen
            output = Output(out)
            assert all(output.dataset(run).count_rows() == 20 for run in output.history())
            assert summaries(corpus, out, *options) == new, moment
            assert_no_leftovers(output)
            if code == -signal.SIGKILL:
                yield "new" if seen == new else "old"

    return play


def assert_no_leftovers(output):
    folder = output.folder
    folder.fs.invalidate_cache()
    names = {path.removeprefix(f"{folder.root}/") for path in folder.fs.find(folder.root)}
    kept = (*(run.folder for run in output.history()), "current", "_work/input/catalog.json")
    assert len(kept) == 4
    top = {"_gistmill.json", "_latest.json", "_lock"}
    assert {name for name in names if not name.startswith(kept)} <= top


def every_step(steps, _):
    return ({"step": step} for step in range(steps))


def some_steps(steps, _):
    rng = random.Random(1)
    return ({"step": rng.randrange(steps * n // 8, steps * (n + 1) // 8)} for n in range(8))


def random_times(_, seconds):
    rng = random.Random(2)
    return ({"seconds": rng.uniform(0, seconds)} for _ in range(1000))


def test_kills_at_some_steps(nights, out):
    assert set(nights(out, some_steps)) == {"old", "new"}


@pytest.mark.service
@pytest.mark.parametrize("place", ["out", "bucket"])
def test_kills_at_every_step(nights, request, place):
    assert set(nights(request.getfixturevalue(place), every_step)) == {"old", "new"}


@pytest.mark.service
@pytest.mark.parametrize(("place", "count"), [("out", 100), ("bucket", 15)])
def test_a_soak_of_kills_at_random_times(nights, request, place, count):
    kills = nights(request.getfixturevalue(place), random_times)
    assert len(list(itertools.islice(kills, count))) == count
