"""Why a record can be set aside, and the table that keeps such records."""

import pyarrow as pa

MAX_TEXT_BYTES = 20_000_000

TOO_MANY_CELLS = "too many cells"
ONE_CELL = "only one cell"
STRAY_QUOTE = "stray quote"
NOT_JSON = "not a JSON object"
NOT_TEXT = "list or object in place of text"
UNDECODABLE = "undecodable bytes"
EMPTY_ID = "empty id"
TOO_LONG = "text over 20 MB"

REMEDIES = {
    TOO_MANY_CELLS: "Quote the cells that hold the delimiter, or check --delimiter.",
    ONE_CELL: "Remove lines that are not rows, and quote the cells that hold line breaks.",
    STRAY_QUOTE: "Double each quote inside a quoted cell, or check --quote-char.",
    NOT_JSON: "Write one complete JSON object on each line.",
    NOT_TEXT: "Store the id, title and text as strings, or name other columns.",
    UNDECODABLE: "Give the file's encoding with --encoding, such as cp1252.",
    EMPTY_ID: "Give each record an id, or name another column with --id-column.",
    TOO_LONG: "Split the document into parts.",
}

# The id is null where it is unknown.
REJECTS_SCHEMA = pa.schema(
    {
        "file": pa.string(),
        "record": pa.int64(),
        "id": pa.string(),
        "reason": pa.string(),
        "content": pa.string(),
    }
)
