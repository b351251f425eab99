from typing import NamedTuple

import pytest

from pipeline.cli import main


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
