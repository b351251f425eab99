"""How much of each document a summary may take."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bytes, Floats, Ints, group_sums, sizes_of
from transforms.batch import Batch
from transforms.compiled import helper, kernel
from transforms.options import SNIPPET_CHARS, SummaryOptions
from transforms.text.characters import count_characters
from transforms.text.lexicon import CHINESE, JAPANESE
from transforms.text.sentences import Sentences

UNLIMITED = 1 << 40
SENTENCES, WORDS, CHARS = range(3)


class Budget(NamedTuple):
    """A set of sentences fits when its costs add up to no more than its document's limits."""

    costs: Ints  # [sentence, SENTENCES | WORDS | CHARS]; the characters include the gap
    limits: Ints  # [document, SENTENCES | WORDS | CHARS]
    gaps: Bytes  # [sentence] 1 if a space joins it to the next
    # A first pick over one of these is cut. Ratios never cut: they allow one whole sentence.
    max_words: int
    max_chars: int
    keep_first: bool


def make_budget(batch: Batch, options: SummaryOptions) -> Budget:
    o = options
    lengths = (o.sentences, o.words, o.chars, o.ratio, o.word_ratio, o.threshold)
    chars = SNIPPET_CHARS if lengths.count(None) == len(lengths) else o.chars
    sentences, words, chars = [min(cap or UNLIMITED, UNLIMITED) for cap in (*lengths[:2], chars)]

    count = len(batch.sentences.starts)
    costs, limits = np.empty((count, 3), np.int64), np.empty((len(batch.languages), 3), np.int64)
    budget = Budget(costs, limits, np.empty(count, np.uint8), words, chars, o.keep_first)
    _fill(batch.sentences, batch.languages, sentences, budget)
    if o.words or o.word_ratio:
        costs[:, WORDS] = batch.words
    if o.ratio:
        limits[:, SENTENCES] = _share(sizes_of(batch.documents), o.ratio, sentences)
    if o.word_ratio:
        limits[:, WORDS] = _share(group_sums(batch.words, batch.documents), o.word_ratio, words)
    return budget


def _share(totals: Ints | Floats, ratio: float, cap: int) -> Floats:
    # 0.29 * 100 is just under 29 in floating point.
    return np.floor(totals * ratio + 1e-9).clip(1, cap)


@kernel
def _fill(sentences: Sentences, languages: Ints, max_sentences: int, budget: Budget) -> None:
    text, starts, ends, documents = sentences
    costs, limits = budget.costs, budget.limits
    for document in range(len(languages)):
        spaced = (languages[document] != CHINESE) & (languages[document] != JAPANESE)
        limits[document, SENTENCES], limits[document, WORDS] = max_sentences, budget.max_words
        limits[document, CHARS] = budget.max_chars + spaced  # the last gap is not written
        for s in range(documents[document], documents[document + 1]):
            # An English sentence in a Chinese document still needs its space.
            gap = spaced | ((text[ends[s] - 1] | text[max(ends[s] - 4, starts[s])]) < 128)
            costs[s, SENTENCES], costs[s, WORDS], budget.gaps[s] = 1, 0, gap
            costs[s, CHARS] = count_characters(text, starts[s], ends[s]) + gap


@helper
def is_over(budget: Budget, sentence: int) -> bool:
    """Whether a sentence alone is over the budget, and so can only be given cut."""
    chars = budget.costs[sentence, CHARS] - budget.gaps[sentence]
    return (chars > budget.max_chars) | (budget.costs[sentence, WORDS] > budget.max_words)
