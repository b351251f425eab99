"""The summary that an extractive method would give if it could see the reference."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from pipeline.evaluation.rouge import Rouge
from transforms.arrays import Floats, Ints
from transforms.budget import CHARS, WORDS
from transforms.engine import Outcome
from transforms.selection import join, select


def oracle_summaries(outcomes: Iterable[Outcome], rouge: Rouge, order: str) -> list[str]:
    """Greedy, as in Nallapati et al. 2017, on the sentences and budgets of any outcomes."""
    summaries: list[str] = []
    for outcome in outcomes:
        batch, budget = outcome.batch, outcome.budget
        sentences = batch.sentence_texts().to_pylist()
        # A sentence that is over the budget would be cut, so only its opening counts.
        words, chars = budget.costs[:, WORDS].clip(1), budget.costs[:, CHARS] - budget.gaps
        kept = np.minimum(budget.max_chars, chars * np.minimum(budget.max_words / words, 1))
        openings = [text[:end] for text, end in zip(sentences, kept.astype(int), strict=True)]
        scores = np.zeros(len(sentences))
        for document, (first, last) in enumerate(pairwise(batch.documents.tolist())):
            row = len(summaries) + document
            tokenize = rouge.tokenizers[row].tokenize
            overlap = _Overlap(tokenize(rouge.references[row]), map(tokenize, openings[first:last]))
            costs, limits = budget.costs[first:last], budget.limits[document]
            for turn, pick in enumerate(_pick(overlap, costs, limits, budget.keep_first)):
                scores[first + pick] = 1 / (1 + turn)
        picks = select(batch, scores, scores > 0, budget, fill=True, order=order)
        summaries += join(batch, picks, budget.gaps).to_pylist()
    return summaries


class _Overlap:
    """ROUGE-1 and ROUGE-2 of a growing summary, for every possible next sentence at once.

    Calling the scorer for each would take minutes on long documents.
    """

    def __init__(self, reference: Sequence[str], sentences: Iterable[Sequence[str]]) -> None:
        wanted = _grams(reference)
        columns = {gram: column for column, gram in enumerate(wanted)}
        entries, sizes = [], []
        for sentence, tokens in enumerate(sentences):
            grams = _grams(tokens)
            entries += [(sentence, columns[g], grams[g]) for g in grams.keys() & columns.keys()]
            sizes.append(len(tokens))
        self.sentences, self.columns, self.counts = np.array(entries, int).reshape(-1, 3).T
        self.missing = np.array(list(wanted.values()), int)
        self.is_pair = np.array([isinstance(gram, tuple) for gram in wanted], int)[self.columns]
        self.sizes = np.array(sizes, int)
        self.matched, self.size = np.zeros(2), len(reference)

    def with_each(self) -> Floats:
        """The sum of the two F1 scores, were each sentence added."""
        both = (self.size + self.sizes)[:, None] - [0, 2]
        return (2 * (self.matched + self._new_matches()) / both.clip(1)).sum(axis=1)

    def add(self, sentence: int) -> None:
        self.matched += self._new_matches()[sentence]
        self.size += self.sizes[sentence]
        its = self.sentences == sentence
        self.missing[self.columns[its]] -= self.counts[its]

    def _new_matches(self) -> Floats:
        new = self.missing[self.columns].clip(0, self.counts)
        totals = np.bincount(2 * self.sentences + self.is_pair, new, 2 * len(self.sizes))
        return np.asarray(totals, np.float64).reshape(-1, 2)


def _grams(tokens: Sequence[str]) -> Counter[str | tuple[str, str]]:
    return Counter([*tokens, *pairwise(tokens)])


def _pick(overlap: _Overlap, costs: Ints, limits: Ints, keep_first: bool) -> list[int]:
    """Add the sentence that helps most, while one fits and helps. The first need not fit."""
    picks: list[int] = []
    reached, free = -1.0, np.ones(len(costs), np.bool_)
    while free.any():
        values = np.where(free, overlap.with_each(), -1)
        best = 0 if keep_first and not picks else int(values.argmax())
        if values[best] <= reached:
            break
        picks.append(best)
        overlap.add(best)
        reached, limits, free[best] = values[best], limits - costs[best], False
        free &= (costs <= limits).all(axis=1)
    return picks
