"""Running several methods on one sample, at one budget."""

import re
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pipeline.evaluation.oracle import oracle_summaries
from pipeline.evaluation.rouge import Gain, Rouge, gain
from pipeline.evaluation.sample import Sample
from transforms.methods.registry import METHODS
from transforms.summarizer import Summarizer

BASELINE, ORACLE = "lead", "oracle"
# Hundreds of times slower than the rest, and in need of a download, so it runs only when named.
_ONLY_WHEN_NAMED = {"entities"}
_BETWEEN_METHODS = re.compile(r"\+(?=\s*[^\W\d])")


class Row(NamedTuple):
    method: str
    rouge1: float
    rouge2: float
    rougeLsum: float
    gain_over_lead: Gain
    mean_chars: float
    documents_per_second: float | None  # on one core


def summarizers_for(methods: Sequence[str], options: dict[str, Any]) -> dict[str, Summarizer]:
    """The baseline and each of the methods, where `a+b` is a blend. With none named, the usual."""
    methods = methods or [name for name in METHODS if name not in _ONLY_WHEN_NAMED]
    # --boost would turn the baseline into something else than the opening.
    baseline = Summarizer(**options | {"method": BASELINE, "boost": ()})
    return {BASELINE: baseline} | {
        method: Summarizer(**options | {"method": _BETWEEN_METHODS.split(method)})
        for method in methods
        if method != BASELINE
    }


def compare(summarizers: dict[str, Summarizer], sample: Sample) -> list[Row]:
    """One row for each summarizer, the baseline being first, and a last one for the oracle."""
    documents = sample.texts, sample.titles, sample.codes
    engine = summarizers[BASELINE].engine
    languages = [code for part in engine.run(*documents) for code in part.languages().to_pylist()]
    rouge = Rouge(sample.references.to_pylist(), languages)

    results: dict[str, tuple[list[str], float | None]] = {}
    for method, summarizer in summarizers.items():
        summarizer.warm_up()
        start = time.thread_time()
        summaries = summarizer(*documents)
        seconds = max(time.thread_time() - start, 1e-9)
        results[method] = summaries.to_pylist(), len(summaries) / seconds
    results[ORACLE] = oracle_summaries(engine.run(*documents), rouge, engine.options.order), None

    points = {method: rouge(summaries) for method, (summaries, _) in results.items()}
    rows = []
    for method, (summaries, rate) in results.items():
        one, two, lsum = points[method].mean(axis=0).tolist()
        chars = float(np.mean([len(summary) for summary in summaries]))
        rows.append(
            Row(method, one, two, lsum, gain(points[method], points[BASELINE]), chars, rate)
        )
    return rows
