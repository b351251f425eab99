"""The same graph on other runners."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.service

ROOT = Path(__file__).parents[3]
# Beam's loopback workers listen on every interface, so these commands get a network that has no
# other. The ioctl is `ip link set lo up`.
ALONE = """if True:
    import fcntl, socket, struct, sys
    fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))
    import pipeline.reading.units
    pipeline.reading.units.UNIT_BYTES = 16_384
    from pipeline.cli import main
    from pipeline.messages import quiet_libraries
    quiet_libraries()
    if "PortableRunner" in sys.argv:
        from apache_beam.runners.portability.local_job_service import LocalJobServicer
        service = LocalJobServicer()
        service.start_grpc_server(8099)
    main()"""


@pytest.fixture
def alone(need):
    def run(*args):
        command = [need("unshare"), "--map-root-user", "--net", sys.executable, "-c", ALONE]
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        return subprocess.run(
            [*command, *args], env=environment, capture_output=True, text=True, timeout=300
        )

    return run


@pytest.fixture
def cluster(spawn, wait_for, tmp_path):
    """The address of a real scheduler, and its two worker processes."""
    from distributed import Client

    loopback = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    card = tmp_path / "scheduler.json"
    spawn("-m", "dask", "scheduler", *loopback, "--port", 0, "--scheduler-file", card)
    wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
    address = json.loads(card.read_text())["address"]
    args = ["-m", "dask", "worker", address, *loopback, "--nthreads", 1, "--no-nanny"]
    workers = [spawn(*args, cwd=tmp_path) for _ in range(2)]
    with Client(address) as client:
        client.wait_for_workers(2, timeout=120)
    return address, workers


def test_a_dask_cluster_equals_the_direct_runner_even_if_a_worker_dies(
    summaries, cluster, wait_for, corpus, out, tmp_path
):
    address, workers = cluster
    for number in range(60):
        corpus.write(f"more-{number}")
    direct = summaries(corpus, tmp_path / "direct")
    assert summaries(corpus, out, "--scheduler", address) == direct

    def kill_midway():
        done = wait_for(lambda: len(list(out.glob("_work/receipts/[!.]*"))))
        workers[0].kill()
        return done

    with ThreadPoolExecutor() as background:
        done_when_killed = background.submit(kill_midway)
        assert summaries(corpus, out, "--scheduler", address, "--force") == direct
    assert done_when_killed.result() < 60
    assert workers[0].wait() == -signal.SIGKILL


def test_a_dask_workers_error_reaches_the_user(gistmill, cluster, corpus, out, monkeypatch):
    monkeypatch.setattr(
        "pipeline.reading.planning.Plan.stage", lambda *_: corpus.write("a", rows=9)
    )
    outcome = gistmill("run", corpus, "-o", out, "--scheduler", cluster[0])
    assert outcome.status == 1
    assert outcome.stderr.partition("Error: ")[2].splitlines() == [
        f"{corpus}/a.csv changed while it was being read.",
        "Run the same command again once it is completely written.",
    ]


def test_a_local_dask_cluster_equals_the_direct_runner(alone, summaries, corpus, out, tmp_path):
    job = alone("run", corpus, "-o", out, "--runner", "dask", "--workers", "2")
    assert job.returncode == 0, job.stderr
    assert pq.read_table(out).to_pylist() == summaries(corpus, tmp_path / "direct")
    labels = {line.split()[0] for line in job.stderr.splitlines() if "%" not in line}
    assert labels <= {
        "Compiling",
        "Input",
        "Summarizing",
        "Columns",
        "Rows",
        "Rejects",
        "Time",
        "Output",
    }


def test_the_portable_runner_equals_the_direct_runner(alone, summaries, corpus, out, tmp_path):
    beam = ["--job_endpoint=localhost:8099", "--environment_type=LOOPBACK"]
    job = alone("run", corpus, "-o", out, "--runner", "PortableRunner", "--", *beam)
    assert job.returncode == 0, job.stderr
    assert pq.read_table(out).to_pylist() == summaries(corpus, tmp_path / "direct")


def test_dataflow_builds_the_job(alone, corpus, out):
    if not os.environ.get("GISTMILL_REQUIRE_SERVICES"):
        pytest.importorskip("google.cloud.storage")
    job = alone(
        *("run", corpus, "-o", out, "--runner", "DataflowRunner", "--"),
        *("--project=example", "--region=europe-west1", "--temp_location=gs://example/tmp"),
        *("--sdk_location=container", "--no_auth", "--dry_run=True"),
        "--sdk_container_image=example/gistmill",
    )
    assert job.returncode == 0, job.stderr
    assert "built the job without starting it" in job.stderr
    assert not (out / "current").exists()
