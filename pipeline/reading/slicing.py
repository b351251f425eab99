"""Cutting CSV and JSON Lines into pieces that end where records do."""

import codecs
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pipeline.reading import units
from pipeline.reading.files import InputFile
from pipeline.reading.rows import END, Rows
from pipeline.reading.surveying import Survey
from pipeline.reading.units import Piece, Portion
from transforms.errors import GistmillError

# Room for the longest text that is summarized, even with every character escaped.
MAX_RECORD_BYTES = 128 << 20
_LOOK_BACK_BYTES = 128 << 10
_LINE_END = re.compile(rb"[\r\n]")


class Syntax(NamedTuple):
    """What slicing needs to know of a format."""

    split: Callable[[bytes, bool], Rows]
    is_cut_short: Callable[[Rows], bool]  # Asked of a last record that has no line end.
    describe: Callable[[Rows], Any] = lambda _: None
    unfinished: str = f"is longer than {MAX_RECORD_BYTES >> 20} MB.\nSplit it into parts."


class _Scan(NamedTuple):
    piece: Piece
    description: Any
    fault: str | None  # What is wrong with the record at `piece.stop`.


def after_mark(head: bytes) -> int:
    """Where the content begins: after the byte order mark, if there is one."""
    return len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0


def cut(survey: Survey, syntax: Syntax, start: int) -> tuple[list[Piece], list[Any]]:
    """The pieces of a file whose records begin at `start`, and `syntax.describe` of each."""
    scans = _scan_in_place if survey.file.can_be_sliced else _scan_and_spool
    pieces: list[Piece] = []
    descriptions = []
    for piece, description, fault in scans(survey, syntax, start):
        if piece.records:
            pieces.append(piece)
            descriptions.append(description)
        if fault:
            record = sum(piece.records for piece in pieces) + 1
            line = _line_number(survey.file, piece.stop)
            raise GistmillError(f"{survey.file.shown}: record {record}, on line {line}, {fault}")
    return pieces, descriptions


def read_bytes(parts: list[Portion]) -> bytes:
    """The records of several parts, as one block."""
    blocks = []
    for part in parts:
        source, piece = part.copy or part.file, part.piece
        with source.reading():
            blocks.append(
                source.read(0, piece.spooled) if part.copy else source.read(piece.start, piece.stop)
            )
    return b"\n".join(blocks)


def _scan(data: bytes, start: int, final: bool, syntax: Syntax) -> _Scan:
    rows = syntax.split(data, final)
    fault = None
    if rows.broken or len(data) - rows.consumed > MAX_RECORD_BYTES:
        fault = syntax.unfinished
    elif len(rows.records) and rows.records[-1, END] == len(data) and syntax.is_cut_short(rows):
        rows = syntax.split(data, False)
        fault = "ends too soon: the file is truncated.\nCopy or export it again."
    piece = Piece(start, start + rows.consumed, len(rows.records), rows.consumed)
    return _Scan(piece, syntax.describe(rows), fault)


def _scan_in_place(survey: Survey, syntax: Syntax, start: int) -> Iterator[_Scan]:
    """Scan equal blocks side by side, each from a guess at where its first record begins.

    Only the block before can tell whether a line break lies inside quotes, so every guess is
    checked against it, and a block whose guess was wrong is scanned again.
    """
    file, size = survey.file, survey.file.stamp.size
    count = max(1, round((size - start) / units.UNIT_BYTES))
    edges = [start + (size - start) * number // count for number in range(count + 1)]

    def scan(begin: int, stop: int) -> _Scan:
        return _scan(file.read(begin, stop), begin, stop == size, syntax)

    def scan_from_guess(edge: int, stop: int) -> _Scan:
        return scan(_guess_record(file, syntax, start, edge), stop)

    if count == 1:
        yield scan(start, size)
        return
    begin = start
    guesses = survey.threads.map(scan_from_guess, edges[:-1], edges[1:])
    for guessed, stop in zip(guesses, edges[1:], strict=True):
        result = guessed if guessed.piece.start == begin else scan(begin, stop)
        yield result
        begin = result.piece.stop


def _guess_record(file: InputFile, syntax: Syntax, start: int, edge: int) -> int:
    """Where the record that spans `edge` probably begins.

    A reading that starts on any line falls into step with the true one within a few records.
    """
    window = file.read(max(start, edge - _LOOK_BACK_BYTES), edge)
    skipped = 0
    for _ in range(8):
        line_end = _LINE_END.search(window, skipped)
        if line_end is None:
            break
        rows = syntax.split(window[line_end.end() :], False)
        skipped = line_end.end() + rows.consumed
        if not rows.broken:
            break
    return edge - len(window) + skipped


def _scan_and_spool(survey: Survey, syntax: Syntax, start: int) -> Iterator[_Scan]:
    """Scan a file that can be read only from its start. Unless it is small, spool its pieces."""
    blocks = survey.file.blocks(units.UNIT_BYTES)
    data = next(blocks, b"")
    while len(data) < start:
        data += next(blocks)
    data, begin, final = data[start:], start, False
    while not final:
        following = next(blocks, None)
        final = following is None
        result = _scan(data, begin, final, syntax)
        piece = result.piece
        if piece.records and not (final and begin == start):
            survey.spool.write(survey.key, begin, 0, memoryview(data)[: piece.size])
            piece = piece._replace(spooled=piece.size)
        yield result._replace(piece=piece)
        data, begin = data[piece.size :] + (following or b""), piece.stop


def _line_number(file: InputFile, place: int) -> int:
    feeds = returns = 0
    for block in file.blocks(units.UNIT_BYTES):
        feeds += block.count(b"\n", 0, place)
        returns += block.count(b"\r", 0, place)
        place -= len(block)
        if place <= 0:
            break
    return max(feeds, returns) + 1
