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
from numba.core import codegen, compiler, event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Multiplying and adding may be fused, but sums keep their order, so results are reproducible.
_SETTINGS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}
_SHORT_BYTECODE = 400
_OWN_IMPORT = re.compile(rb"^from ((?:transforms|pipeline)[\w.]*) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: on first use, cached, and releasing the GIL.

    Keep to one set of argument types. Each further set is compiled afresh.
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
    """Let kernels call a function. It may not make or return arrays, so none is ref-counted."""
    # A call passes each array as seven values, but inlining a long function slows compiling.
    inline = len(function.__code__.co_code) < _SHORT_BYTECODE
    settings = {"_nrt": False, "forceinline": inline, "pipeline_class": _ForLinking, **_SETTINGS}
    return cast(Function, register_jitable(**settings)(function))


class _ForLinking(compiler.Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _LinkedCode(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)


class _LinkedCode(codegen.JITCodeLibrary):
    """Each kernel optimizes and assembles its own copy of a helper, so once more would be waste.

    These two methods are not Numba's public interface. If they go, compiling only takes longer.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        defined = [each for each in self._final_module.functions if not each.is_declaration]
        linkages = [each.linkage for each in defined]
        for each in defined:
            each.linkage = "available_externally"  # LLVM makes no machine code for these.
        super()._finalize_specific()
        for each, linkage in zip(defined, linkages, strict=True):
            each.linkage = linkage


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
