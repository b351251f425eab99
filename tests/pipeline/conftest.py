import csv
import os
import random
import shutil
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path
from typing import NamedTuple

import fsspec
import pytest

from pipeline.cli import main
from pipeline.store import open_latest

ROOT = Path(__file__).parents[2]
WORDS = "harbour council bridge ferry winter budget engineer market river lantern orchard".split()  # noqa: SIM905

# Or a cloud's client that finds no credentials would ask the machine's metadata service.
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def gistmill(capsys):
    """Call the command in this process: gistmill("run", source, "-o", out)."""

    def call(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(arg) for arg in args])
        return Outcome(ended.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def summaries(gistmill):
    """Run the job, which must succeed, and give the rows that it published."""

    def run(source, out, *options):
        outcome = gistmill("run", source, "-o", out, *options)
        assert outcome.status == 0, outcome.stderr
        return open_latest(out).to_table().to_pylist()

    return run


class Corpus:
    """A folder of CSV files, each of which is one unit."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def __fspath__(self):
        return str(self.folder)

    __str__ = __fspath__

    def write(self, name, *, rows=5, edition=0):
        """The ids follow from the name, and the texts from the name and the edition."""
        rng = random.Random(f"{name} {edition}")

        def sentence():
            return " ".join(rng.choices(WORDS, k=9)).capitalize() + "."

        texts = (" ".join(sentence() for _ in range(8)) for _ in range(rows))
        return self.write_rows(name, [(f"{name}-{n}", "News", t) for n, t in enumerate(texts)])

    def write_rows(self, name, rows, header=("id", "title", "text")):
        path = self.folder / f"{name}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return path


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.reading.units.UNIT_BYTES", 16_384)
    corpus = Corpus(tmp_path / "corpus")
    for name in "abcd":
        corpus.write(name)
    return corpus


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="session")
def need():
    """The path of a program. Without it a test skips, except in CI."""

    def find(program):
        if path := shutil.which(program):
            return path
        stop = pytest.fail if os.environ.get("GISTMILL_REQUIRE_SERVICES") else pytest.skip
        stop(f"{program} is not installed")

    return find


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.01)
        return result

    return wait


@pytest.fixture
def spawn():
    """Start Python on this checkout, in a process group that ends with the test."""
    processes = []

    def start(*args, **settings):
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        command = [sys.executable, *map(str, args)]
        processes.append(
            subprocess.Popen(command, env=environment, text=True, process_group=0, **settings)
        )
        return processes[-1]

    yield start
    for process in processes:
        if process.poll() is None:
            os.killpg(process.pid, 9)
        with process:
            pass


@pytest.fixture(scope="session")
def minio(need, wait_for, tmp_path_factory):
    """The port of an S3 server, which this process and its children are set to use."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    home = tmp_path_factory.mktemp("minio")
    settings = {
        "AWS_ACCESS_KEY_ID": "test-user",
        "AWS_SECRET_ACCESS_KEY": "test-password",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "MINIO_ROOT_USER": "test-user",
        "MINIO_ROOT_PASSWORD": "test-password",
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "NO_PROXY": "127.0.0.1",
    }

    def is_up():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    command = [need("minio"), "server", home / "data", "--quiet", "--address", f"127.0.0.1:{port}"]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, value)
        with subprocess.Popen([*command, "--certs-dir", home / "certs"]) as server:
            try:
                wait_for(is_up)
                yield port
            finally:
                server.kill()


@pytest.fixture
def bucket(minio):
    """The URL of a new, empty bucket."""
    name = f"test-{uuid.uuid4().hex}"
    fsspec.filesystem("s3").mkdir(name)
    return f"s3://{name}"
