"""From a path or URL, as a user gives it, to a file system and a path on it."""

import posixpath

import fsspec
from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from transforms.errors import UsageError, require_file_system


def locate(url: str) -> tuple[AbstractFileSystem, str]:
    if "://" not in url:
        # fsspec would take a "::" in a file's name for a chain of file systems.
        fs = LocalFileSystem()
        return fs, posixpath.normpath(fs._strip_protocol(url))
    require_file_system(url)
    try:
        return fsspec.core.url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise UsageError(f"Cannot open {url}: {error}") from error
