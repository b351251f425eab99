"""What every method is."""

import dataclasses
from typing import Any, ClassVar

from transforms.arrays import Bools, Floats
from transforms.batch import Batch
from transforms.budget import Budget
from transforms.options import Options, non_negative, option
from transforms.selection import DECIMALS, above_threshold


def carried(default: Any = ()) -> Any:
    """A method's field that is set by code. It is no key of --method."""
    return dataclasses.field(default=default, metadata={"check": lambda value: value})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Method(Options):
    """A way to score sentences. Its fields are the keys in `--method NAME:key=value`."""

    # Whether a sentence that does not fit is passed over for a shorter one that does.
    fills_budget: ClassVar[bool] = True
    # Whether it runs Python for each document, so that threads cannot speed it up.
    holds_gil: ClassVar[bool] = False

    weight: float = option(1.0, non_negative, "The method's share in a blend.")

    @classmethod
    def label(cls, name: str) -> str:
        return f"The method's {name}"

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in dataclasses.fields(cls) if "help" in field.metadata]

    def check(self) -> None:
        """Raise GistmillError if something that the method needs is missing."""

    def score(self, batch: Batch) -> Floats:
        """One score for each sentence, from its own document alone. Higher is better."""
        raise NotImplementedError

    def narrow(self, batch: Batch, scores: Floats, allowed: Bools, budget: Budget) -> Bools:
        """Which of the allowed sentences selection may take, for a method that picks a set."""
        return allowed

    def judge(self, batch: Batch, budget: Budget, threshold: float | None) -> tuple[Floats, Bools]:
        """The scores, and the sentences that selection may take."""
        scores = batch.derived(self.score).round(DECIMALS)
        return scores, self.narrow(batch, scores, above_threshold(batch, scores, threshold), budget)
