import os
import subprocess
import sys

import pytest


def python(*args, **environment):
    command, environment = [sys.executable, *map(str, args)], os.environ | environment
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, env=environment, text=True, **pipes)


@pytest.fixture
def article(tmp_path):
    (tmp_path / "a.txt").write_text("The bridge closes on Monday. Repairs will take six weeks.")
    return tmp_path / "a.txt"


@pytest.mark.parametrize("method", ["salience", "textrank"])
def test_the_second_core_compiles_only_code_that_the_command_uses(article, method):
    python(
        "-m", "pipeline", "summarize", article, "--title=Bridge", "--method", method
    ).communicate()
    with python("-m", "pipeline.compiling", method, NUMBA_DEBUG_CACHE="1") as other:
        log = other.stdout.read()
        assert other.wait() == 0, other.stderr.read()
    assert "data loaded" in log and "data saved" not in log


def test_the_second_process_ends_with_the_command(tmp_path):
    python("-m", "pipeline.compiling", "salience", NUMBA_CACHE_DIR=str(tmp_path)).communicate()
    assert not list(tmp_path.rglob("*choose*"))


@pytest.mark.service
def test_first_runs_may_start_at_once_and_the_next_does_not_compile(article, tmp_path):
    def start():
        command = "-m", "pipeline", "summarize", article, "--method=lead", "--sentences=1"
        return python(*command, NUMBA_CACHE_DIR=str(tmp_path))

    summary, notice = (
        "The bridge closes on Monday.\n",
        "Compiling code that is used for the first time.\n",
    )
    assert [each.communicate() for each in [start(), start()]] == [(summary, notice)] * 2
    assert start().communicate() == (summary, "")
