"""Finding a method by its name."""

import contextlib
import pkgutil
from typing import Any

from transforms.errors import UsageError
from transforms.methods.base import Method
from transforms.options import refuse_unknown

# A method's module is imported only when it is used.
METHODS: dict[str, str | type[Method]] = {
    "lead": "transforms.methods.lead:Lead",
    "tfidf": "transforms.methods.tfidf:Tfidf",
    "textrank": "transforms.methods.textrank:TextRank",
}


def parse_method(spec: str) -> Method:
    """The method that `NAME[:key=value,...]` describes."""
    name, _, settings = (part.strip() for part in spec.partition(":"))
    if name.lower() not in METHODS:
        raise UsageError(f"There is no method {name!r}. The methods are: {', '.join(METHODS)}.")
    found = METHODS[name.lower()]
    method: type[Method] = pkgutil.resolve_name(found) if isinstance(found, str) else found
    pairs = [setting.partition("=") for setting in settings.split(",") if setting.strip()]
    values = {
        key.strip().replace("-", "_"): _parse_value(value) if equals else True
        for key, equals, value in pairs
    }
    refuse_unknown(values, method)
    return method(**values)


def _parse_value(text: str) -> Any:
    text = text.strip().lower()
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text, text)
