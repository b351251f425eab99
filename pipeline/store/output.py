"""Reading an output folder. Nothing here writes, or needs the lock."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pipeline.store.folder import open_folder
from pipeline.store.manifest import MANIFEST, RUN_ID, RUNS, Part, Run
from transforms.errors import GistmillError

if TYPE_CHECKING:
    import pyarrow.dataset

CURRENT = "current"
LATEST = "_latest.json"


class Output:
    def __init__(self, out: str | os.PathLike[str]) -> None:
        self.folder = open_folder(out)

    def history(self) -> Iterator[Run]:
        """The published runs that are still kept, newest first.

        Each names the one before it, which leaves out a run that died before its commit.
        """
        run = self._load(LATEST) or self._load(f"{CURRENT}/{MANIFEST}")
        while run:
            yield run
            run = self._load(f"{RUNS}/{run.previous}/{MANIFEST}") if run.previous else None

    def latest(self) -> Run:
        for run in self.history():
            return run
        raise GistmillError(
            f"{self.folder.shown()} holds no finished run.\n"
            "Give the folder that `gistmill run` wrote with -o."
        )

    def run(self, id: str) -> Run:
        for run in self.history() if RUN_ID.fullmatch(id) else ():
            if run.id == id:
                return run
        raise GistmillError(
            f"{self.folder.shown()} has no run {id}. It may have been pruned.\n"
            "`gistmill runs` lists the ones that are kept."
        )

    def dataset(self, run: Run, part: Part = Part.SUMMARIES) -> "pyarrow.dataset.Dataset":
        import pyarrow.dataset  # It is slow to import.

        paths = [self.folder.path(name) for name in run.files(part)]
        return pyarrow.dataset.dataset(paths, format="parquet", filesystem=self.folder.fs)

    def _load(self, name: str) -> Run | None:
        content = self.folder.read(name)
        return None if content is None else Run.from_json(content, self.folder.shown(name))


def open_latest(out: str | os.PathLike[str]) -> "pyarrow.dataset.Dataset":
    """The summaries of the last complete run in `out`, a path or any fsspec URL.

    The dataset stays on that run when a later one is published, until the run is pruned.
    """
    output = Output(out)
    return output.dataset(output.latest())
