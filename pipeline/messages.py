"""What the user is told on standard error: plain text, with no secrets and no tracebacks."""

import errno
import logging
import os
import re
import sys

from transforms.errors import GistmillError

_URL_USER = re.compile(r"(?<=://)[^/\s]*@|(?<=://)[^/\s:]*:(?!:|\d+/(?:\S*/)?@)\S*@")
# Outside HTTP, a "?" with no "=" after it is a glob's.
_URL_QUERY = re.compile(r"(https?://[^\s?]*\?|://[^\s?]*\?(?=[^\s=]*=))[^\s'\"]+")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_REMEDIES = {
    errno.ENOSPC: "Free some space, then run the same command again.",
    errno.EDQUOT: "Free some space, then run the same command again.",
    errno.EACCES: "Check its owner and permissions.",
    errno.EROFS: "Choose a place that can be written.",
    errno.ENOENT: "Check the path.",
    errno.ENOTDIR: "Give the path of a folder.",
}


def redact(text: str) -> str:
    """`text` without the credentials of any URL in it: the user part and the query."""
    return _URL_QUERY.sub(r"\1***", _URL_USER.sub("***@", text))


def printable(text: str) -> str:
    """`text` with the characters that would steer a terminal spelled out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    print(printable(redact(message)), file=sys.stderr, flush=True)


def describe(error: BaseException) -> str:
    """The cause of an error and, where one is known, its remedy."""
    if isinstance(error, GistmillError):
        return str(error)
    if isinstance(error, OSError):
        return (f"{error.filename}: " if error.filename else "") + describe_cause(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Try fewer --workers."
    return (
        f"{type(error).__name__}: {error}\n"
        "This was not expected. Set GISTMILL_DEBUG=1 to see where it happened."
    )


def describe_cause(error: Exception) -> str:
    """Why a file could not be read or written, and the remedy, for a message that names it."""
    cause = str(getattr(error, "strerror", None) or error or type(error).__name__).rstrip(".")
    remedy = _REMEDIES.get(getattr(error, "errno", 0), "Check the place, and your access to it.")
    return f"{cause}.\n{remedy}"


def is_debugging() -> bool:
    return bool(os.environ.get("GISTMILL_DEBUG"))


def quiet_libraries() -> None:
    """Beam logs warnings and tracebacks to the terminal, unless it finds a handler in place."""
    logging.basicConfig(
        handlers=[logging.StreamHandler() if is_debugging() else logging.NullHandler()]
    )
    logging.captureWarnings(True)
