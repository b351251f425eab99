"""Rows as the documents that a search engine takes: their fields, their keys and their lines."""

import dataclasses
import hashlib
from collections.abc import Sequence
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.delivery.json_text import concat, objects, values
from pipeline.delivery.options import JSONL, OPENSEARCH, FieldOptions
from pipeline.store.ids import hashes_of
from transforms.arrays import Bools, Hashes, Strings, as_strings
from transforms.errors import UsageError

SAFE_ID = "safe_id"
ID_RULES = {
    JSONL: "Meilisearch takes only ASCII letters, digits, - and _, up to 511 of them",
    OPENSEARCH: "OpenSearch takes ids of up to 512 bytes",
}


@dataclasses.dataclass(frozen=True)
class Documents:
    format: str
    fields: dict[str, str]  # By the name that is sent, the column.
    safe_ids: bool

    @classmethod
    def chosen(
        cls, format: str, options: FieldOptions, columns: Sequence[str], usual: Sequence[str]
    ) -> Self:
        """What `options` ask for among a run's `columns`. With no --field, the `usual` ones."""
        if options.safe_ids and SAFE_ID in columns:
            raise UsageError(f"--safe-ids would overwrite the kept column {SAFE_ID}.")
        known = [*columns, SAFE_ID] if options.safe_ids else columns
        pairs = [_parse(given, known) for given in options.field] or [(c, c) for c in usual]
        # In a bulk file the key stands outside the document.
        needed = ["id"] * (format == JSONL or options.safe_ids)
        needed += [SAFE_ID] * (format == JSONL and options.safe_ids)
        sent = {column for _, column in pairs}
        fields: dict[str, str] = {}
        for name, column in [(each, each) for each in needed if each not in sent] + pairs:
            if fields.setdefault(name, column) != column:
                raise UsageError(
                    f"Both {fields[name]} and {column} would be sent as {name}.\n"
                    "Give one of them another name with --field."
                )
        return cls(format, fields, options.safe_ids)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(["id", *self.fields.values()]))

    def keys(self, ids: Strings) -> Strings:
        """What the engine knows each document by."""
        if not self.safe_ids:
            return as_strings(ids)
        encoded = ids.cast(pa.large_binary()).to_pylist()
        return as_strings([hashlib.sha256(id).hexdigest()[:32] for id in encoded])

    def accepts(self, ids: Strings) -> Bools:
        if self.safe_ids:
            return np.ones(len(ids), bool)
        if self.format == OPENSEARCH:
            return np.asarray(pc.binary_length(ids)) <= 512
        is_plain = np.asarray(pc.match_substring_regex(ids, "^[A-Za-z0-9_-]+$"))
        return is_plain & (np.asarray(pc.binary_length(ids)) <= 511)

    def digests(self, rows: pa.Table) -> Hashes:
        """Equal for two rows with one id if the same would be sent for them."""
        return hashes_of(self._objects(rows.drop_columns("id")))

    def lines(self, rows: pa.Table, *, upsert: bool = True) -> Strings:
        """What adds or updates each row, with its closing newline."""
        keys = self.keys(rows["id"])
        documents = self._objects(rows.append_column(SAFE_ID, keys) if self.safe_ids else rows)
        if self.format == JSONL:
            return concat(documents, "\n")
        end = ',"doc_as_upsert":true}\n' if upsert else "}\n"
        return concat('{"update":{"_id":', values(keys), '}}\n{"doc":', documents, end)

    def deletions(self, ids: Strings) -> Strings:
        """The bulk format's line that deletes each id."""
        return concat('{"delete":{"_id":', values(self.keys(ids)), "}}\n")

    def _objects(self, rows: pa.Table) -> Strings:
        # An earlier run may lack a column that is kept now.
        columns = {
            name: rows[column].combine_chunks()
            for name, column in self.fields.items()
            if column in rows.column_names
        }
        titles = [name for name, column in self.fields.items() if column == "title"]
        return objects(columns, len(rows), optional=titles)


def _parse(field: str, columns: Sequence[str]) -> tuple[str, str]:
    column, renamed, name = map(str.strip, field.partition("="))
    if column not in columns:
        raise UsageError(
            f"--field {field}: the run has no column {column!r}. It has: {', '.join(columns)}.\n"
            "`gistmill run --keep-columns` carries others through."
        )
    if renamed and not name:
        raise UsageError(f"--field {field} needs a name after the =.")
    return name or column, column
