"""The output folder: immutable runs, one of which is current. docs/operations.md has its layout."""

from pipeline.store.manifest import Counts, Part, Run, Shard
from pipeline.store.output import Output, open_latest

__all__ = ["Counts", "Output", "Part", "Run", "Shard", "open_latest"]
