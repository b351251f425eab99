"""One run at a time in an output folder."""

import contextlib
import fcntl
import json
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from pipeline.messages import describe_cause
from pipeline.store.folder import Folder, LocalFolder
from pipeline.store.manifest import RUN_ID, to_json
from transforms.errors import GistmillError

LOCK = "_lock"
LEASES = "_leases"
LEASE_SECONDS = 120
RENEWAL_SECONDS = 15

# Raises unless the lock is still held.
Confirm = Callable[[], None]


def locked(folder: Folder, run_id: str) -> contextlib.AbstractContextManager[Confirm]:
    return _file_lock(folder) if isinstance(folder, LocalFolder) else _lease(folder, run_id)


@contextlib.contextmanager
def _file_lock(folder: LocalFolder) -> Iterator[Confirm]:
    """The kernel lets go of this when the process ends, however it ends."""
    with contextlib.ExitStack() as stack:
        try:
            file = stack.enter_context(Path(folder.path(LOCK)).open("ab"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise _busy(folder, "") from None
        except OSError as error:
            raise GistmillError(f"Cannot write {folder.shown()}: {describe_cause(error)}") from None
        yield lambda: None


@contextlib.contextmanager
def _lease(folder: Folder, run_id: str) -> Iterator[Confirm]:
    """Each run writes a file of its own and then looks for others, so two can never both win.

    A lease lapses unless it is renewed, and at once if its process is seen to be gone.
    """
    ours = f"{LEASES}/{run_id}"
    released = threading.Event()

    def sign() -> None:
        folder.write(ours, to_json({"machine": _machine(), "pid": os.getpid(), "at": time.time()}))

    def confirm() -> None:
        if folder.read(ours) is None:
            raise GistmillError(
                f"This run lost touch with {folder.shown()}, and another took over.\n"
                "Nothing was published. Run it again when the other has ended."
            )

    def renew() -> None:
        while not released.wait(RENEWAL_SECONDS):
            with contextlib.suppress(GistmillError):  # The check before the commit reports it.
                confirm()
                sign()

    renewing = threading.Thread(target=renew, daemon=True)
    renewing.start()
    try:
        sign()
        for other in filter(RUN_ID.fullmatch, folder.sizes(LEASES).keys() - {run_id}):
            if _is_live(folder.read(f"{LEASES}/{other}")):
                raise _busy(folder, f" If it has died, its lock lapses in {LEASE_SECONDS} seconds.")
            folder.remove([f"{LEASES}/{other}"])
        yield confirm
    finally:
        released.set()
        renewing.join()
        with contextlib.suppress(GistmillError):  # It lapses by itself.
            folder.remove([ours])


def _is_live(content: bytes | None) -> bool:
    if not content:
        return False
    lease = json.loads(content)
    if lease["machine"] == _machine():
        try:
            os.kill(lease["pid"], 0)
        except ProcessLookupError:
            return False
        except PermissionError:  # It is another user's.
            pass
    return time.time() < lease["at"] + LEASE_SECONDS


def _machine() -> str:
    """Equal for two processes only if a process id means the same to both."""
    boot, namespace = Path("/proc/sys/kernel/random/boot_id"), Path("/proc/self/ns/pid")
    with contextlib.suppress(OSError):
        return f"{boot.read_text().strip()} {namespace.readlink()}"
    return socket.gethostname()


def _busy(folder: Folder, more: str) -> GistmillError:
    return GistmillError(
        f"Another run is writing to {folder.shown()}.\nWait for it to end, or stop it.{more}"
    )
