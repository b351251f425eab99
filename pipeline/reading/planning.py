"""Planning: find the files, survey those that are new, and cut them all into units."""

import collections
import dataclasses
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from pipeline.reading.catalog import load_catalog, save_catalog
from pipeline.reading.columns import Columns, choose_columns, common_type
from pipeline.reading.files import InputFile
from pipeline.reading.finding import find_files
from pipeline.reading.formats import reader_of
from pipeline.reading.options import ReadOptions
from pipeline.reading.spool import Spool
from pipeline.reading.surveying import Survey
from pipeline.reading.units import Layout, Portion, Unit, digest, make_units, options_key
from pipeline.store.folder import open_folder
from pipeline.threads import thread_pool
from transforms.errors import GistmillError

# Each thread holds a few blocks, and more than this many would only wait for the disk.
_MAX_THREADS = 8
# A local file below this size is surveyed faster than it is handed to a thread.
_TINY_BYTES = 128 << 10


@dataclasses.dataclass(frozen=True)
class Plan:
    units: list[Unit]
    files: list[InputFile]
    skipped: list[str]  # Files with no records, and files of other kinds that lie among them.
    columns: list[Columns]  # Each distinct choice.
    kept: pa.Schema
    _options: ReadOptions
    _spool: Spool
    _workers: int

    @property
    def positional_ids(self) -> bool:
        """Whether any id is FILE:RECORD, which shifts when a row is inserted."""
        return any(columns.id is None for columns in self.columns)

    @property
    def records(self) -> int:
        return sum(unit.records for unit in self.units)

    def stage(self, units: Iterable[Unit]) -> None:
        """Make these units readable: spool again any file whose copies are gone."""
        copies = [(part, part.copy) for unit in units for part in unit.parts if part.copy]
        sizes = self._spool.sizes() if copies else {}
        files = {
            part.key: part.file for part, copy in copies if sizes.get(copy.name) != copy.stamp.size
        }
        # With a share of 0, whatever any survey could have spooled is spooled.
        list(_survey(files, self._options, self._spool, self._workers, 0))

    def check_unchanged(self) -> None:
        remote = [file for file in self.files if not file.is_local]
        with thread_pool(_MAX_THREADS) as threads:
            list(threads.map(InputFile.check_unchanged, remote))
        for file in self.files:
            if file.is_local:
                file.check_unchanged()

    def discard_spool(self) -> None:
        self._spool.discard()


def plan(
    inputs: Sequence[str | os.PathLike[str]],
    options: ReadOptions,
    work_url: str,
    *,
    exclude: str | None = None,
    workers: int = 2,
    force: bool = False,
    dry_run: bool = False,
) -> Plan:
    """Plan the reading of `inputs`, leaving out the folder `exclude`.

    What is learned is kept under `work_url`, and is used again unless `force` is set.
    A dry run writes nothing there, so its units cannot be read.
    """
    found, skipped = find_files(inputs, options, exclude)
    files = _by_key(found, options)
    folder = open_folder(work_url)
    spool = Spool(folder, dry_run=dry_run)
    spool.discard(keep=files)
    known = {} if force else load_catalog(folder)
    layouts = {key: known[key] for key in files if key in known}
    new = {key: file for key, file in files.items() if key not in known}
    fair_share = sum(file.stamp.size for file in new.values()) // workers
    try:
        layouts.update(_survey(new, options, spool, workers, fair_share))
    finally:
        # Also after a failure, so that mending one file does not cost a survey of them all.
        if not dry_run and not layouts.keys() <= known.keys():
            save_catalog(folder, layouts)
    parts = [_parts(key, file, layouts[key], options, spool) for key, file in files.items()]
    firsts = [own[0] for own in parts if own]
    if not firsts:
        where = found[0].shown if len(found) == 1 else f"any of the {len(found):,} input files"
        raise GistmillError(f"There are no records in {where}.\nCheck the export that made it.")
    skipped += [file.shown for file, own in zip(found, parts, strict=True) if not own]
    kept = _kept_schema(firsts, layouts, options)
    columns = list(dict.fromkeys(part.columns for part in firsts))
    return Plan(make_units(parts, kept), found, skipped, columns, kept, options, spool, workers)


def _by_key(files: list[InputFile], options: ReadOptions) -> dict[str, InputFile]:
    """Each file under a key that changes with its content and the options."""
    settings = options_key(options)
    keyed: dict[str, InputFile] = {}
    for file in files:
        # A file that cannot show that it is unchanged is new every time.
        version = file.stamp.version or secrets.token_hex()
        query = file.path.partition("?")[2]
        key = digest(settings, file.shown, query, file.name, file.stamp.size, version)
        while key in keyed:  # The same path on two servers.
            key = digest(key)
        keyed[key] = file
    return keyed


def _survey(
    files: dict[str, InputFile], options: ReadOptions, spool: Spool, workers: int, fair_share: int
) -> Iterator[tuple[str, Layout]]:
    """Survey files side by side. The first one at fault, in input order, stops the others."""

    def survey(key: str, file: InputFile) -> Layout:
        with file.reading():
            return reader_of(file.format).survey_file(
                Survey(file, options, key, spool, fair_share, for_blocks)
            )

    spool.stopping.clear()
    is_local = all(file.is_local for file in files.values())
    with (
        thread_pool(min(workers, _MAX_THREADS) if is_local else _MAX_THREADS) as for_files,
        thread_pool(min(workers, _MAX_THREADS)) as for_blocks,
    ):
        try:
            started = {
                key: for_files.submit(survey, key, file)
                for key, file in files.items()
                if not (file.is_local and file.stamp.size < _TINY_BYTES)
            }
            for key, file in files.items():
                yield key, started[key].result() if key in started else survey(key, file)
        finally:
            spool.stopping.set()


def _parts(
    key: str, file: InputFile, layout: Layout, options: ReadOptions, spool: Spool
) -> list[Portion]:
    if not layout.pieces:
        return []
    columns = choose_columns(layout.names, file, options)
    parts, first = [], 1
    numbers: collections.Counter[int] = collections.Counter()
    for piece in layout.pieces:
        copy = None
        if piece.spooled:
            copy = spool.copy_of(file, key, piece, numbers[piece.start])
            numbers[piece.start] += 1
        parts.append(Portion(file, columns, layout.dialect, piece, first, key, copy))
        first += piece.records
    return parts


def _kept_schema(
    firsts: list[Portion], layouts: dict[str, Layout], options: ReadOptions
) -> pa.Schema:
    """One type for each kept column. A file that lacks the column gives nulls."""
    fields = {}
    for place, name in enumerate(options.keep_columns):
        types = [
            layouts[part.key].kept_types.get(column, pa.string())
            for part in firsts
            if (column := part.columns.kept[place]) is not None
        ]
        if not types:
            raise GistmillError(
                f"No input file has a column {name!r}. The columns of {firsts[0].file.shown} are: "
                f"{', '.join(layouts[firsts[0].key].names)}.\nCheck its name."
            )
        fields[name] = pa.string() if name in ("id", "title", "text") else common_type(types)
    return pa.schema(fields)
