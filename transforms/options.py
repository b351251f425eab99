"""Each option, declared once with its default, help and check.

The command line builds its flags from these classes, so this module imports nothing slow.
"""

import dataclasses
import difflib
import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, Self

from transforms.errors import UsageError

SNIPPET_CHARS = 300

# Returns the value in its normal form, or raises ValueError with what it should have been.
Check = Callable[[Any], Any]


def count(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise ValueError("a whole number of at least 1")
    return int(value)


def non_negative(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ValueError("a number of at least 0")
    return float(value)


def fraction(value: Any) -> float:
    if non_negative(value) >= 1:
        raise ValueError("a number below 1")
    return float(value)


def share(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise ValueError("a number above 0 and at most 1")
    return float(value)


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def text(value: Any) -> str:
    if not isinstance(value, str) and not hasattr(value, "__fspath__"):
        raise ValueError("text")
    return str(value)


def texts(value: Any) -> tuple[str, ...]:
    """One text or a list of them: an option that may be repeated."""
    return tuple(map(text, value if isinstance(value, list | tuple) else [value]))


def names(value: Any) -> tuple[str, ...]:
    """As `texts`, and each may hold several names between commas."""
    return tuple(name for part in texts(value) for name in map(str.strip, part.split(",")) if name)


def one_of(*choices: str) -> Check:
    def check(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return value

    return check


def option(default: Any, check: Check, help: str, *, metavar: str | None = None) -> Any:
    metadata = {"check": check, "help": help, "metavar": metavar}
    return dataclasses.field(default=default, metadata=metadata)


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options. Subclasses declare each field with `option`."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            try:
                checked = field.default if value is None else field.metadata["check"](value)
            except ValueError as wanted:
                label = self.label(field.name)
                raise UsageError(f"{label} must be {wanted}, not {value!r}.") from None
            object.__setattr__(self, field.name, checked)

    @classmethod
    def label(cls, name: str) -> str:
        """How messages name one of the options."""
        return flag(name)

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in dataclasses.fields(cls)]

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """The group, from a mapping that may hold the options of other groups too."""
        return cls(**{name: values[name] for name in cls.names() if name in values})


def suggestion(name: str, known: Iterable[str]) -> str | None:
    near = difflib.get_close_matches(name, known, n=1)
    return f"Did you mean {near[0]}?" if near else None


def refuse_unknown(values: Mapping[str, Any], *groups: type[Options]) -> None:
    known = [name for group in groups for name in group.names()]
    for name in values:
        if name not in known:
            hint = suggestion(name, known) or f"The options are: {', '.join(known)}."
            raise UsageError(f"There is no option {name!r}. {hint}")


@dataclasses.dataclass(frozen=True, kw_only=True)
class SummaryOptions(Options):
    """Everything, besides the document, that a summary depends on."""

    method: tuple[str, ...] = option(
        ("salience",),
        texts,
        "How sentences are scored. Repeat it to blend, with weight= on each.",
        metavar="NAME[:KEY=VALUE,...]",
    )
    sentences: int | None = option(None, count, "At most this many sentences.")
    words: int | None = option(None, count, "At most this many words.")
    chars: int | None = option(
        None, count, f"At most this many characters. With no length option: {SNIPPET_CHARS}."
    )
    ratio: float | None = option(None, share, "At most this share of the document's sentences.")
    word_ratio: float | None = option(None, share, "At most this share of the document's words.")
    threshold: float | None = option(
        None, non_negative, "Only sentences that score above this many times the document's mean."
    )
    order: str = option(
        "source", one_of("source", "score"), "The order of the sentences.", metavar="source|score"
    )
    keep_first: bool = option(False, switch, "Always include the first sentence.")
    boost: tuple[str, ...] = option((), names, "Favour these terms.", metavar="WORD,...")
    language: str | None = option(
        None, text, "The documents' language. Default: detected for each.", metavar="CODE"
    )
    splitter: str = option(
        "rules", one_of("rules", "punkt"), "What finds the sentences.", metavar="rules|punkt"
    )
    model: str | None = option(
        None, text, "A model from `gistmill fit`. Default: the built-in one.", metavar="MODEL"
    )
    details: bool = option(
        False, switch, "Add the language and each chosen sentence's index, score and text."
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class ColumnOptions(Options):
    """Which columns hold an article's parts. By default they are recognised by name."""

    title_column: str | None = option(None, text, "The column of titles.", metavar="NAME")
    text_column: str | None = option(None, text, "The column to summarize.", metavar="NAME")
    language_column: str | None = option(
        None, text, "The column of each document's language code.", metavar="NAME"
    )
