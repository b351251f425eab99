"""The formats, each a module with two functions.

`survey_file(survey) -> Layout` runs once for each file, while planning.
`read_parts(parts, kept) -> Iterator[Records]` reads parts that have the same columns and dialect.
`kept` holds the type that each kept column will be given.
"""

from importlib import import_module
from types import ModuleType

_MODULES = {
    "csv": "csv_files",
    "tsv": "csv_files",
    "jsonl": "json_files",
    "parquet": "parquet_files",
    "document": "documents",
}


def reader_of(format: str) -> ModuleType:
    return import_module(f"{__package__}.{_MODULES[format]}")
