"""Trying again after the errors that a network or a busy server gives now and then."""

import errno
import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

PAUSES = (0.5, 2, 8)  # seconds, on top of the retries that the S3 and GCS clients make themselves
_ERRNOS = {errno.EAGAIN, errno.EBUSY, errno.ESTALE, errno.ETIMEDOUT}
_HTTP_STATUSES = {408, 429, 500, 502, 503, 504}
# By name, because importing aiohttp is slow and it may not be installed.
_AIOHTTP_ERRORS = {"ClientOSError", "ClientPayloadError", "ServerDisconnectedError"}


def retrying(action: Callable[[], T]) -> T:
    for pause in PAUSES:
        try:
            return action()
        except Exception as error:
            if not _is_passing(error):
                raise
        time.sleep(pause)
    return action()


def resuming(start: Callable[[], Iterable[T]]) -> Iterator[T]:
    """The items of `start()`, once each, starting it afresh after a passing error."""
    items: Iterator[T] | None = None
    given = 0

    def step() -> list[T]:
        nonlocal items
        source, items = items or itertools.islice(start(), given, None), None
        found = list(itertools.islice(source, 1))
        items = source
        return found

    while found := retrying(step):
        given += 1
        yield found.pop()


def _is_passing(error: BaseException | None) -> bool:
    if error is None:
        return False
    return (
        isinstance(error, ConnectionError | TimeoutError)
        or getattr(error, "errno", None) in _ERRNOS
        or getattr(error, "status", None) in _HTTP_STATUSES
        or type(error).__name__ in _AIOHTTP_ERRORS
        or _is_passing(error.__cause__)
    )
