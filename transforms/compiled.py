"""The two decorators for compiled code, and where that code is cached."""

import contextlib
import functools
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Multiplying and adding may be fused, but sums keep their order, so results are reproducible.
_SETTINGS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
    "_nrt": False,  # Python makes every array, so none has to be ref-counted.
}
_SHORT_BYTECODE = 480
_OWN_IMPORT = re.compile(rb"^from ((?:transforms|pipeline)[\w.]*) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: on first use, cached, and releasing the GIL.

    It may not make or return arrays. Each further set of argument types is compiled afresh.
    """
    folder = _cache_folder()
    compile_ = numba.njit(nogil=True, cache=folder is not None, **_SETTINGS)
    if folder is None:
        return cast(Function, compile_(function))
    # Numba reads this setting as it decorates. The user's own functions keep theirs.
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, str(folder / _source_digest(function.__module__))
    try:
        return cast(Function, compile_(function))
    finally:
        config.CACHE_DIR = theirs


def helper(function: Function) -> Function:
    """Let kernels call a function."""
    # A call passes each array as seven values, but inlining a long function slows compiling.
    inline = len(function.__code__.co_code) < _SHORT_BYTECODE
    return cast(Function, register_jitable(forceinline=inline, **_SETTINGS)(function))


@contextlib.contextmanager
def on_first_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce`, once, if a kernel has to be compiled because it is not in the cache."""
    once = functools.cache(announce)

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            once()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


@functools.cache
def _source_digest(module: str) -> str:
    """A digest of a module and of those of ours that it imports names from.

    Numba would notice a change only in a kernel's own file, not in its helpers or its tables.
    """
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    imported = [_source_digest(name.decode()) for name in _OWN_IMPORT.findall(source)]
    return hashlib.sha256(source + repr([imported, _unicode_version()]).encode()).hexdigest()[:16]


@functools.cache
def _unicode_version() -> str:
    """Kernels hold copies of character tables that come from this package."""
    return version("regex")


@functools.cache
def _cache_folder() -> Path | None:
    """The first folder that only this user can write: Numba's cache is a pickle."""
    user = os.getuid()
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("HOME", "") + "/.cache"
    parents = [os.environ.get("NUMBA_CACHE_DIR"), home]
    folders = [Path(parent, "gistmill") for parent in parents if parent]
    for folder in [*folders, Path(tempfile.gettempdir(), f"gistmill-{user}")]:
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.lstat()
            if status.st_uid == user and not status.st_mode & 0o022 and os.access(folder, os.W_OK):
                return folder
    return None
