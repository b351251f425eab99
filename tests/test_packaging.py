"""The ways in which the project reaches a user or a worker."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.service

ROOT = Path(__file__).parents[1]


def call(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_a_wheel_built_from_the_source_package_runs_outside_the_checkout(tmp_path):
    """Beam's --setup_file ships the source package, and each worker builds it in this way."""
    leave_out = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info")
    copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=leave_out, symlinks=True)
    call(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=copy)
    (wheel,) = tmp_path.glob("*.whl")
    call(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    call("venv/bin/pip", "install", "--quiet", wheel, cwd=tmp_path)
    call("venv/bin/gistmill", "run", ROOT / "examples", "-o", "out", cwd=tmp_path)
    assert pq.read_table(tmp_path / "out").num_rows == 12


def test_run_local_works_from_any_folder(tmp_path):
    shown = call(ROOT / "run_local.sh", cwd=tmp_path).stdout
    assert "Harbour bridge to close" in shown
    (tmp_path / "my articles.csv").write_text("id,text\n1,A few words.\n")
    again = call(ROOT / "run_local.sh", "my articles.csv", "-o", "out", cwd=tmp_path)
    assert "Setting up" not in again.stderr
    assert pq.read_table(tmp_path / "out")["summary"].to_pylist() == ["A few words."]
