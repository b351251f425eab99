"""A user's own function as a method."""

import dataclasses
import functools
import inspect
import pickle
import site
import sysconfig
import threading
import uuid
from collections.abc import Callable, Sequence
from itertools import pairwise
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

from transforms.arrays import Floats
from transforms.batch import Batch
from transforms.errors import GistmillError
from transforms.methods.base import Method, carried

Scorer = Callable[[list[str]], Sequence[float] | np.ndarray]

_PICKLING = threading.Lock()


class Portable:
    """A scorer that is pickled with its code, for workers that do not have its module."""

    def __init__(self, name: str, scorer: Scorer) -> None:
        self.name, self.scorer = name, scorer
        # What a function reads cannot be known, so its summaries are never taken for current.
        self.nonce = uuid.uuid4().hex

    def __repr__(self) -> str:
        return f"{self.name}@{self.nonce}"

    def __getstate__(self) -> dict[str, Any]:
        with _PICKLING:
            if loose := _loose_module(self.scorer):
                cloudpickle.register_pickle_by_value(loose)
            try:
                return vars(self) | {"scorer": cloudpickle.dumps(self.scorer)}
            except (TypeError, pickle.PicklingError) as error:
                raise GistmillError(
                    f"The scorer {self.name} cannot be sent to the workers: {error}.\n"
                    "Make that object inside the scorer, or install the scorer as a package."
                ) from error
            finally:
                if loose:
                    cloudpickle.unregister_pickle_by_value(loose)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, scorer=pickle.loads(state["scorer"]))


def _loose_module(scorer: Scorer) -> ModuleType | None:
    """The scorer's module, if it is not installed and cloudpickle would send only its name."""
    module = inspect.getmodule(scorer.func if isinstance(scorer, functools.partial) else scorer)
    if module is None or module.__name__ in cloudpickle.list_registry_pickle_by_value():
        return None
    installed = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
    path = getattr(module, "__file__", None)
    return module if path and not path.startswith(installed) else None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Custom(Method):
    holds_gil = True

    function: Portable = carried()

    def score(self, batch: Batch) -> Floats:
        texts = batch.sentence_texts().to_pylist()
        scores = np.empty(len(texts))
        for first, last in pairwise(batch.documents.tolist()):
            if first < last:
                scores[first:last] = self._score(texts[first:last])
        return scores

    def _score(self, sentences: list[str]) -> Floats:
        count, opening = len(sentences), sentences[0][:60]
        try:
            scores = np.array(list(self.function.scorer(sentences)), np.float64)
            if scores.shape != (count,) or not np.isfinite(scores).all():
                raise ValueError(f"it gave {np.array2string(scores, threshold=6)}")
        except Exception as error:
            raise GistmillError(
                f"The scorer {self.function.name} failed on the text that begins {opening!r}: "
                f"{type(error).__name__}: {error}\n"
                f"It must return one finite number for each sentence, here {count}."
            ) from error
        return scores
