"""Recognising an article's columns by their names."""

from collections.abc import Sequence

from transforms.errors import GistmillError
from transforms.options import flag

# In order of preference.
USUAL_NAMES = {
    "text": ("text", "body", "content", "article", "post_content"),
    "title": ("title", "headline", "post_title"),
    "id": ("id", "doc_id", "article_id", "guid", "url", "link", "permalink"),
}
# What the job writes, and what --details adds.
OUTPUT = ["id", "title", "summary"]
DETAILS = ["language", "sentences"]
# If a table has this column, it gives each row's language or null, and comes back filled in.
LANGUAGE = "_language"


def plain_name(name: str) -> str:
    """A column's name without its case and spacing: "Post Content" is post_content."""
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split())


def column_named(
    columns: Sequence[str], name: str, source: str, option: str, *, exact_first: bool = True
) -> str | None:
    """The one column of that name, whatever its case and spacing."""
    matches = [column for column in columns if exact_first and column == name] or [
        column for column in columns if plain_name(column) == plain_name(name)
    ]
    if len(matches) > 1:
        raise GistmillError(
            f"{source} has {len(matches)} columns named {name}. {_listing(columns)}\n"
            f"Rename one, or give the exact name of the right one with {option}."
        )
    return matches[0] if matches else None


def _listing(columns: Sequence[str]) -> str:
    return f"Its columns are: {', '.join(columns)}."


def find_column(columns: Sequence[str], role: str, given: str | None, source: str) -> str | None:
    """The column of `source` that plays `role`: the given one, or else one of the usual names.

    Only the text column and a column that was asked for must exist.
    """
    option, listing = flag(f"{role}_column"), _listing(columns)
    for name in USUAL_NAMES.get(role, ()) if given is None else [given]:
        found = column_named(columns, name, source, option, exact_first=given is not None)
        if found is not None:
            return found
    if given is not None:
        raise GistmillError(f"{source} has no column {given!r}. {listing}\nCheck {option}.")
    if role == "text":
        raise GistmillError(
            f"{source} has no text column. {listing}\nName the one to summarize with {option}."
        )
    return None
