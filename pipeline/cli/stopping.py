"""Ending promptly on Ctrl-C or SIGTERM."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any, NoReturn

GRACE_SECONDS = 4


class Stopped(BaseException):
    """A signal asked the command to end."""


@contextlib.contextmanager
def stopping_on_signals(status: int) -> Iterator[None]:
    """Turn a signal into one line and an exit, after a few seconds at most to clean up.

    Cutting the cleaning short is safe, since the store has to survive `kill -9` anyway.
    """
    deadline = threading.Timer(GRACE_SECONDS, exit_now, [status])

    def stop(number: int, _frame: object) -> None:
        if deadline.ident is None:
            deadline.start()
            name = signal.Signals(number).name
            os.write(2, f"Stopped by {name}. Run the same command to continue.\n".encode())
            raise Stopped

    def on_swallowed(swallowed: Any) -> None:
        """A signal that lands in a finalizer, as is common while compiling, cannot unwind."""
        if isinstance(swallowed.exc_value, Stopped):
            exit_now(status)
        report(swallowed)

    report, sys.unraisablehook = sys.unraisablehook, on_swallowed
    # A shell starts a background job with SIGINT ignored, and means it.
    numbers = [n for n in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(n) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    except BaseException:
        if deadline.ident is None:
            raise
        exit_now(status)
    finally:
        deadline.cancel()
        sys.unraisablehook = report
        for number, handler in handlers.items():
            signal.signal(number, handler)


def exit_now(status: int) -> NoReturn:
    """Exit without waiting for threads, or tearing Python down under those in compiled code."""
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    os._exit(status)
