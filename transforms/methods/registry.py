"""Finding a method by its name."""

import contextlib
import pkgutil
import re
from importlib.metadata import entry_points
from typing import Any

from transforms.errors import UsageError
from transforms.methods.base import Method
from transforms.methods.custom import Custom, Portable, Scorer
from transforms.options import refuse_unknown

# A method's module is imported only when it is used.
METHODS: dict[str, str] = {
    "salience": "transforms.methods.salience:Salience",
    "lead": "transforms.methods.lead:Lead",
    "tfidf": "transforms.methods.tfidf:Tfidf",
    "textrank": "transforms.methods.textrank:TextRank",
    "lexrank": "transforms.methods.lexrank:LexRank",
    "lsa": "transforms.methods.lsa:Lsa",
    "luhn": "transforms.methods.luhn:Luhn",
    "sumbasic": "transforms.methods.sumbasic:SumBasic",
    "kl": "transforms.methods.kl:Kl",
    "keywords": "transforms.methods.keywords:Keywords",
    "entities": "transforms.methods.entities:Entities",
}


# An installed package offers a scorer to the command line as an entry point of this group.
PLUGINS = "gistmill.methods"

_REGISTERED: dict[str, Scorer] = {}


def register(name: str, scorer: Scorer) -> None:
    """Let `method=name` mean a function from a document's sentences to a score for each."""
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name) or name in METHODS:
        raise UsageError(f"A scorer needs a lower-case name that no method has, not {name!r}.")
    if not callable(scorer):
        raise UsageError(f"The scorer {name} must be a function, not {scorer!r}.")
    _REGISTERED[name] = scorer
    # The name may have meant another function before.
    from transforms.summarizer import summarizer_for

    summarizer_for.cache_clear()


def parse_method(spec: str) -> Method:
    """The method that `NAME[:key=value,...]` describes."""
    name, _, settings = (part.strip() for part in spec.partition(":"))
    name = name.lower()
    pairs = [setting.partition("=") for setting in settings.split(",") if setting.strip()]
    values: dict[str, Any] = {
        key.strip().replace("-", "_"): _parse_value(value) if equals else True
        for key, equals, value in pairs
    }
    if name in METHODS:
        method: type[Method] = pkgutil.resolve_name(METHODS[name])
        refuse_unknown(values, method)
        return method(**values)
    function = Portable(name, _find_scorer(name))
    refuse_unknown(values, Custom)
    return Custom(function=function, **values)


def _find_scorer(name: str) -> Scorer:
    if name in _REGISTERED:
        return _REGISTERED[name]
    plugins = entry_points(group=PLUGINS)
    if name not in plugins.names:
        known = ", ".join([*METHODS, *_REGISTERED, *sorted(plugins.names)])
        hint = "\nTo blend methods, repeat --method." if "+" in name else ""
        raise UsageError(f"There is no method {name!r}. The methods are: {known}.{hint}")
    return plugins[name].load()


def _parse_value(text: str) -> Any:
    text = text.strip().lower()
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text, text)
