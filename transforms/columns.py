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


def plain_name(name: str) -> str:
    """A column's name without its case and spacing: "Post Content" is post_content."""
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split())


def find_column(columns: Sequence[str], role: str, given: str | None, source: str) -> str | None:
    """The column of `source` that plays `role`: the given one, or else one of the usual names.

    Only the text column and a column that was asked for must exist.
    """
    option = flag(f"{role}_column")
    listing = f"Its columns are: {', '.join(columns)}."
    for wanted in USUAL_NAMES.get(role, ()) if given is None else [given]:
        matches = [column for column in columns if column == given] or [
            column for column in columns if plain_name(column) == plain_name(wanted)
        ]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise GistmillError(
                f"{source} has {len(matches)} columns named {wanted}. {listing}\n"
                f"Rename one, or give the exact name of the right one with {option}."
            )
    if given is not None:
        raise GistmillError(f"{source} has no column {given!r}. {listing}\nCheck {option}.")
    if role == "text":
        raise GistmillError(
            f"{source} has no text column. {listing}\nName the one to summarize with {option}."
        )
    return None
