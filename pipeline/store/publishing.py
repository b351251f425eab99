"""Changing an output folder: claiming it, making a run the current one, and pruning."""

import errno
import itertools
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from pipeline.store.folder import Folder, LocalFolder, is_draft
from pipeline.store.lock import Confirm
from pipeline.store.manifest import FORMAT, MANIFEST, RUN_ID, RUNS, Part, Run, to_json
from pipeline.store.output import CURRENT, LATEST, Output
from pipeline.store.shards import WORK, StoredShard
from transforms.errors import GistmillError

MARKER = "_gistmill.json"
_RUN_FILE = re.compile(rf"\d+-{RUN_ID.pattern}\.(parquet|bin)")
_NO_LINKS = {errno.EPERM, errno.ENOSYS, errno.EOPNOTSUPP}


def refuse_foreign(folder: Folder) -> None:
    """Raise if the folder holds what Gistmill did not write, and a reader would trip over."""
    entries = folder.sizes()
    foreign = [name for name in entries if not name.startswith(".") and name != "lost+found"]
    if MARKER in entries:
        is_link = isinstance(folder, LocalFolder) and Path(folder.path(CURRENT)).is_symlink()
        foreign = [n for n in foreign if not n.startswith("_") and not (n == CURRENT and is_link)]
    if foreign:
        names = ", ".join(sorted(foreign)[:3]) + (", ..." if len(foreign) > 3 else "")
        raise GistmillError(
            f"{folder.shown()} holds files that Gistmill did not write: {names}.\n"
            "Move them, or give a new or empty folder with -o."
        )


def claim(folder: Folder) -> None:
    """Mark a new or empty folder as Gistmill's."""
    if MARKER not in folder.sizes():
        folder.write(MARKER, to_json({"format": FORMAT}))


def publish(folder: Folder, run: Run, shards: Sequence[StoredShard], confirm: Confirm) -> None:
    """Build the run's folder, which no reader knows of, then commit in one step."""
    copies = [
        (source, run.file(ordinal, part))
        for ordinal, stored in enumerate(shards)
        for part, source in stored.files.items()
    ]
    folder.map(lambda copy: folder.copy(*copy), copies)
    manifest = run.to_json()
    folder.write(f"{run.folder}/{MANIFEST}", manifest)
    confirm()
    if not (isinstance(folder, LocalFolder) and _swap_links(folder, run)):
        folder.write(LATEST, manifest)


def _swap_links(folder: LocalFolder, run: Run) -> bool:
    """Commit by moving `current`. False where the file system has no symbolic links."""
    for subfolder in {RUNS, *(posixpath.dirname(run.file(0, part)) for part in Part)}:
        folder.flush(subfolder)
    try:
        # It leads through `current`, so that the two can never disagree.
        folder.point(LATEST, f"{CURRENT}/{MANIFEST}")
    except OSError as error:
        if error.errno in _NO_LINKS:
            return False
        raise
    folder.point(CURRENT, run.folder)
    folder.flush()
    return True


def prune(output: Output, keep_runs: int) -> None:
    """Delete all but the newest runs, and what dead runs left of theirs."""
    folder = output.folder
    kept = {run.id for run in itertools.islice(output.history(), keep_runs)}
    for id in sorted(filter(RUN_ID.fullmatch, folder.sizes(RUNS).keys() - kept)):
        # The manifest goes first, so that a run which is listed is whole.
        folder.remove([f"{RUNS}/{id}/{MANIFEST}"])
        folder.remove_tree(f"{RUNS}/{id}", lambda name: _RUN_FILE.fullmatch(name) or is_draft(name))
    folder.remove(filter(is_draft, folder.sizes()))
    folder.remove_tree(WORK, is_draft)
