import os
import signal
import subprocess
import time

import pyarrow.parquet as pq
import pytest

# Each unit takes far longer than the test waits, so the signal always finds workers at work.
SLOW_JOB = """if True:
    import pathlib, sys, time
    from pipeline.cli import main
    from transforms import Summarizer

    def table(self, articles, watch):
        pathlib.Path("working").touch()
        time.sleep(600)

    Summarizer.table = table
    main()"""


@pytest.mark.parametrize(
    "number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.service)]
)
def test_a_signal_stops_the_job_with_one_line(
    gistmill, summaries, spawn, wait_for, corpus, out, tmp_path, number
):
    before = summaries(corpus, out)
    args = ["run", corpus, "-o", out, "--force"]
    job = spawn(
        *("-c", SLOW_JOB, *args),
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for((tmp_path / "working").exists)
    assert "Another run is writing" in gistmill(*args).stderr
    start = time.monotonic()
    os.killpg(job.pid, number)
    _, stderr = job.communicate()
    assert time.monotonic() - start < 10
    assert job.returncode == 1
    assert stderr.partition(" records.\n")[2].startswith(f"Stopped by {number.name}.")
    assert stderr.partition(" records.\n")[2].count("\n") == 1
    assert pq.read_table(out).to_pylist() == before
    assert gistmill(*args).status == 0


IN_A_FINALIZER = """if True:
    import signal
    from pipeline.cli.stopping import stopping_on_signals

    class Garbage:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    with stopping_on_signals(1):
        Garbage()
        print("went on")"""


def test_a_signal_that_lands_in_a_finalizer_stops_too(spawn):
    job = spawn("-c", IN_A_FINALIZER, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert job.communicate() == ("", "Stopped by SIGTERM. Run the same command to continue.\n")
    assert job.returncode == 1
