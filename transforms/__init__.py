"""Text in, summary out. This is the whole public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from transforms.errors import GistmillError, UsageError

if TYPE_CHECKING:
    from transforms.dofn import Summarize
    from transforms.methods.registry import register
    from transforms.summarizer import Summarizer, summarize

__all__ = ["GistmillError", "Summarize", "Summarizer", "UsageError", "register", "summarize"]

# Imported on first use: Numba and Beam take a second each, and not every caller needs them.
_HOMES = {
    "Summarize": "dofn",
    "Summarizer": "summarizer",
    "register": "methods.registry",
    "summarize": "summarizer",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"transforms.{_HOMES[name]}"), name)
