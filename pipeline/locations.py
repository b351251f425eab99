"""From a path or URL, as a user gives it, to a file system and a path on it."""

import posixpath

import fsspec
from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from transforms.errors import UsageError, import_extra

# By protocol: the module that serves it, and the extra that installs that.
_EXTRAS = {
    "s3": ("s3fs", "s3"),
    "s3a": ("s3fs", "s3"),
    "gs": ("gcsfs", "gcs"),
    "gcs": ("gcsfs", "gcs"),
}


def locate(url: str) -> tuple[AbstractFileSystem, str]:
    if "://" not in url:
        # fsspec would take a "::" in a file's name for a chain of file systems.
        fs = LocalFileSystem()
        return fs, posixpath.normpath(fs._strip_protocol(url))
    if extra := _EXTRAS.get(url.partition("://")[0]):
        import_extra(*extra)
    try:
        return fsspec.core.url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise UsageError(f"Cannot open {url}: {error}") from error
