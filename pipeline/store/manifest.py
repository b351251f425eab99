"""What is recorded about a run and its shards."""

import dataclasses
import enum
import json
import re
import secrets
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

from transforms.errors import GistmillError

FORMAT = 1
RUNS = "_runs"
MANIFEST = "_run.json"
RUN_ID = re.compile(r"\d{8}T\d{6}Z-[0-9a-f]{6}")


def new_run_id(started: datetime) -> str:
    return f"{started:%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"


class Part(enum.StrEnum):
    """The files of a shard. Only the summaries match `*.parquet` in a run's folder."""

    SUMMARIES = "summaries"
    REJECTS = "rejects"  # Absent where there are none.
    IDS = "ids"  # See ids.py.
    SAMPLE = "sample"  # See report/sample.py.

    def file(self, stem: str) -> str:
        subfolder = "" if self is Part.SUMMARIES else f"_{self}/"
        return f"{subfolder}{stem}.{'bin' if self is Part.IDS else 'parquet'}"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Counts:
    records: int  # Read from the input: rows + rejected.
    rows: int
    empty: int  # Rows whose summary is empty.
    rejects: dict[str, int]  # By reason.
    languages: dict[str, int]

    @property
    def rejected(self) -> int:
        return sum(self.rejects.values())

    @classmethod
    def total(cls, many: Iterable[Self]) -> Self:
        records = rows = empty = 0
        rejects, languages = Counter[str](), Counter[str]()
        for each in many:
            records, rows, empty = records + each.records, rows + each.rows, empty + each.empty
            rejects.update(each.rejects)
            languages.update(each.languages)
        return cls(
            records=records,
            rows=rows,
            empty=empty,
            rejects=dict(rejects.most_common()),
            languages=dict(languages.most_common()),
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class Shard:
    """The output of one unit. Shards with the same key have the same content, in any run."""

    key: str
    digest: str  # Of its summaries file. Shards with other keys may have the same.
    counts: Counts
    sizes: dict[str, int]  # The bytes of each Part that it has.

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        counts = Counts(**fields["counts"])
        return cls(key=fields["key"], digest=fields["digest"], counts=counts, sizes=fields["sizes"])


@dataclasses.dataclass(frozen=True, kw_only=True)
class Run:
    id: str
    previous: str | None  # The run that this one followed as the current one.
    started: str  # ISO 8601, in UTC.
    seconds: float
    inputs: list[str]
    columns: list[dict[str, str | None]]  # Role -> name, for each distinct choice among the files.
    positional_ids: bool  # Some ids are FILE:RECORD.
    options: dict[str, Any]
    versions: dict[str, str]
    counts: Counts
    duplicates: int  # Rows whose id an earlier row has.
    reused_rows: int  # Taken from an earlier run, finished or not.
    shards: list[Shard]  # In input order.

    @property
    def folder(self) -> str:
        return f"{RUNS}/{self.id}"

    def file(self, ordinal: int, part: Part = Part.SUMMARIES) -> str:
        """Where a shard's file is, below OUT.

        No two runs share a name, so a read that spans the swap of `current` cannot mix them.
        """
        width = max(5, len(str(len(self.shards))))
        return f"{self.folder}/{part.file(f'{ordinal:0{width}}-{self.id}')}"

    def files(self, part: Part = Part.SUMMARIES) -> list[str]:
        return [self.file(n, part) for n, shard in enumerate(self.shards) if part in shard.sizes]

    def to_json(self) -> bytes:
        fields = {"format": FORMAT, **vars(self), "files": self.files()}
        return to_json(fields)

    @classmethod
    def from_json(cls, content: bytes, source: str) -> Self:
        try:
            fields = json.loads(content)
            if (found := fields.pop("format")) != FORMAT:
                raise GistmillError(
                    f"{source} is in format {found}, and this Gistmill reads format {FORMAT}.\n"
                    "Use the version that wrote it, or another output folder."
                )
            del fields["files"]
            fields["counts"] = Counts(**fields["counts"])
            fields["shards"] = [Shard.from_dict(shard) for shard in fields["shards"]]
            if not RUN_ID.fullmatch(fields["id"]):
                raise ValueError(fields["id"])
            return cls(**fields)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise GistmillError(
                f"{source} is damaged.\nRestore it, or run the job into a new output folder."
            ) from None


def to_json(record: object) -> bytes:
    return json.dumps(record, default=vars).encode() + b"\n"
