"""One method from those that the options name: blended, and with --boost applied."""

import dataclasses

import numpy as np

from transforms.arrays import Bools, Floats, group_sums, owners
from transforms.batch import Batch
from transforms.boosting import boost_phrases, find_phrases
from transforms.budget import Budget
from transforms.errors import UsageError
from transforms.methods.base import Method, carried
from transforms.methods.registry import parse_method
from transforms.methods.scale import extremes, to_unit_range
from transforms.options import SummaryOptions


def method_for(options: SummaryOptions) -> Method:
    methods = [method for method in map(parse_method, options.method) if method.weight]
    if not methods:
        raise UsageError("Give at least one --method whose weight is above 0.")
    for method in methods:
        method.check()
    if phrases := boost_phrases(options.boost):
        methods = [_with_boost(method, phrases) for method in methods]
    return methods[0] if len(methods) == 1 else Blend(parts=tuple(methods))


def _with_boost(method: Method, phrases: tuple[str, ...]) -> Method:
    """A method that has a `boost` field applies the phrases in its own way."""
    if hasattr(method, "boost"):
        return dataclasses.replace(method, boost=phrases)  # type: ignore[call-arg]
    return Boosted(parts=(method,), phrases=phrases, weight=method.weight)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Composite(Method):
    parts: tuple[Method, ...] = carried()

    @property
    def fills_budget(self) -> bool:  # type: ignore[override]
        return any(part.fills_budget for part in self.parts)

    @property
    def holds_gil(self) -> bool:  # type: ignore[override]
        return any(part.holds_gil for part in self.parts)


class Blend(Composite):
    """The weighted mean of the methods' scores, each spread from 0 to 1 within its document."""

    def score(self, batch: Batch) -> Floats:
        total = sum(part.weight for part in self.parts)
        scores = np.zeros(batch.documents[-1])
        for part in self.parts:
            scores += part.weight / total * to_unit_range(part.score(batch), batch.documents)
        return scores


@dataclasses.dataclass(frozen=True, kw_only=True)
class Boosted(Composite):
    """Sentences with more of the phrases come first. Among equals, the method decides."""

    phrases: tuple[str, ...] = carried()

    def score(self, batch: Batch) -> Floats:
        scores = batch.derived(self.parts[0].score)
        lowest, highest = extremes(scores, batch.documents)
        lift = 2 * (highest - lowest.clip(max=0))
        return scores + np.where(lift > 0, lift, 1) * batch.derived(self._phrases_in)

    def narrow(self, batch: Batch, scores: Floats, allowed: Bools, budget: Budget) -> Bools:
        listed = self.parts[0].narrow(batch, scores, allowed, budget)
        return listed | (allowed & (batch.derived(self._phrases_in) > 0))

    def judge(self, batch: Batch, budget: Budget, threshold: float | None) -> tuple[Floats, Bools]:
        """A document with none of the phrases is judged as if there were no boost."""
        hit = batch.per_sentence(group_sums(batch.derived(self._phrases_in), batch.documents) > 0)
        scores, allowed = super().judge(batch, budget, threshold)
        usual_scores, usually_allowed = self.parts[0].judge(batch, budget, threshold)
        return np.where(hit, scores, usual_scores), np.where(hit, allowed, usually_allowed)

    def _phrases_in(self, batch: Batch) -> np.ndarray:
        """How many different phrases each sentence holds."""
        found, kinds = find_phrases(batch, self.phrases), len(self.phrases)
        hits = found >= 0
        pairs = np.unique(owners(batch.terms.sentences)[hits] * kinds + found[hits])
        return np.bincount(pairs // kinds, minlength=batch.documents[-1])
