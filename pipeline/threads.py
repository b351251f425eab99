"""Threads for work that waits on files or releases the GIL."""

import collections
import contextlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from pipeline.job.options import usable_cores

T = TypeVar("T")
R = TypeVar("R")

_MOST_AHEAD = 4  # Each may hold a shard in memory.


@contextlib.contextmanager
def thread_pool(count: int) -> Iterator[ThreadPoolExecutor]:
    """A pool that drops its waiting work when it is left, as after an error."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def ahead(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, with the next few results being made meanwhile on other cores."""
    threads = min(usable_cores(), _MOST_AHEAD)
    with thread_pool(threads) as pool:
        waiting: collections.deque[Future[R]] = collections.deque()
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
