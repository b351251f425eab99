"""Reading a whole corpus in one call, for commands that have no output folder."""

import os
import tempfile
from collections.abc import Iterator, Sequence

from pipeline.reading.articles import Tables, read_unit
from pipeline.reading.options import ReadOptions
from pipeline.reading.planning import plan


def read_corpus(inputs: Sequence[str | os.PathLike[str]], options: ReadOptions) -> Iterator[Tables]:
    """The articles and rejects of `inputs`, in input order and in bounded memory."""
    with tempfile.TemporaryDirectory(prefix="gistmill-") as work:
        for unit in plan(inputs, options, work).units:
            yield from read_unit(unit)
