"""The errors that a user can act on. Each message gives the cause and the remedy."""

from importlib import import_module
from types import ModuleType

# By protocol: the module that serves it, and the extra that installs that.
_EXTRAS = {
    "s3": ("s3fs", "s3"),
    "s3a": ("s3fs", "s3"),
    "gs": ("gcsfs", "gcs"),
    "gcs": ("gcsfs", "gcs"),
    "http": ("aiohttp", "http"),
    "https": ("aiohttp", "http"),
}


class GistmillError(Exception):
    """The work cannot be done. The command line exits with status 1."""


class UsageError(GistmillError, ValueError):
    """An option or argument is wrong. The command line exits with status 2."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of the package's extras, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise GistmillError(
            f"This needs the module {module}, which is not installed.\n"
            f'In the Gistmill checkout, run: pip install ".[{extra}]"'
        ) from error


def require_file_system(url: str) -> None:
    protocol, is_url, _ = url.partition("://")
    if is_url and protocol in _EXTRAS:
        import_extra(*_EXTRAS[protocol])
