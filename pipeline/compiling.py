"""The first run's compiling: say so, and share it with a second core.

Numba compiles one function at a time, as an article reaches it. While the command compiles the
steps that clean and split, this module runs as another process and caches those that score.
"""

import contextlib
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence

import numpy as np

from pipeline.job.options import usable_cores
from pipeline.messages import say
from transforms.batch import Batch
from transforms.budget import make_budget
from transforms.compiled import on_first_compilation
from transforms.engine import Engine
from transforms.methods.registry import METHODS, parse_method
from transforms.options import SummaryOptions
from transforms.text.cleaning import Texts
from transforms.text.lexicon import ENGLISH
from transforms.text.sentences import Sentences


@contextlib.contextmanager
def sharing_compilation(methods: Sequence[str]) -> Iterator[None]:
    ours = list(filter(_is_compiled, methods))
    with contextlib.ExitStack() as stack:

        def start() -> None:
            say("Compiling code that is used for the first time.")
            if usable_cores() > 1 and ours:
                # If it fails or is late, this process compiles the same code itself.
                command, quiet = [sys.executable, "-Pm", __name__, *ours], subprocess.DEVNULL
                with contextlib.suppress(OSError):
                    stack.enter_context(
                        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet)
                    )

        with on_first_compilation(start):
            yield


def _is_compiled(spec: str) -> bool:
    """A user's scorer must not be called on a made-up text, nor NLTK be loaded for one."""
    name = spec.partition(":")[0]
    return name in METHODS and not parse_method(name).holds_gil


def _compile_later_steps(methods: Sequence[str]) -> None:
    engine = Engine(SummaryOptions(method=tuple(methods)))
    word = Texts(np.frombuffer(bytearray(b"\0Word\0\0\0"), np.uint8), np.array([1]), np.array([5]))
    batch = Batch(Sentences(*word, np.array([0, 1])), word, np.array([ENGLISH]), engine.model)
    engine.method.judge(batch, make_budget(batch, engine.options), None)


def _end_with_the_command() -> None:
    """Standard input closes when the command ends, however it ends."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    _compile_later_steps(sys.argv[1:])
