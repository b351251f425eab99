"""Runs jobs and kills them, for test_crashes.py. It forks, so that it starts up only once.

Each line of input is JSON: the arguments, and the change to OUT before which the job dies or the
seconds after which it does. Each answer is its exit code, its changes and its seconds.
"""

import importlib
import itertools
import json
import os
import signal
import sys
import time

import pipeline.job.driver
import pipeline.job.runners
import pipeline.reading.units
from pipeline.cli import main
from pipeline.messages import quiet_libraries
from transforms import Summarizer

CHANGES = {"os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink", "open"}


def run_job(args, die_at, tally):
    out, steps = args[args.index("-o") + 1], itertools.count()

    def step():
        os.write(tally, b".")
        if next(steps) == die_at:
            os.kill(os.getpid(), signal.SIGKILL)

    if out.startswith("s3://"):
        assert "127.0.0.1" in os.environ["AWS_ENDPOINT_URL"]
        from s3fs import S3FileSystem

        call = S3FileSystem._call_s3

        def counted(self, method, *args, **kwargs):
            if not method.startswith(("get", "head", "list")):
                step()
            return call(self, method, *args, **kwargs)

        S3FileSystem._call_s3 = counted
    else:
        sys.addaudithook(lambda event, details: event in CHANGES and out in str(details) and step())
    try:
        main(args)
    except SystemExit as end:
        os._exit(end.code)


quiet_libraries()
pipeline.reading.units.UNIT_BYTES = 16_384  # As the `corpus` fixture sets it.
if "AWS_ENDPOINT_URL" in os.environ:
    importlib.import_module("s3fs")
Summarizer().warm_up()  # Not by a run: Beam's idle threads would be missing after a fork.
for line in sys.stdin:
    order, start = json.loads(line), time.monotonic()
    steps_taken, tally = os.pipe()
    if not (child := os.fork()):
        try:
            run_job(order["args"], order.get("step"), tally)
        finally:
            os._exit(99)
    os.close(tally)
    if "seconds" in order:
        time.sleep(order["seconds"])
        os.kill(child, signal.SIGKILL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with os.fdopen(steps_taken) as dots:
        print(json.dumps([code, len(dots.read()), time.monotonic() - start]), flush=True)
