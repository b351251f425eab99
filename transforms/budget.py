"""How much of each document a summary may take."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bytes, Floats, Ints, group_sums, sizes_of
from transforms.batch import Batch
from transforms.compiled import kernel
from transforms.options import SNIPPET_CHARS, SummaryOptions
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
    chars = SNIPPET_CHARS if all(length is None for length in lengths) else o.chars
    sentences, words, chars = (min(cap or UNLIMITED, UNLIMITED) for cap in (*lengths[:2], chars))

    spaced = (batch.languages != CHINESE) & (batch.languages != JAPANESE)
    gaps = batch.per_sentence(spaced).astype(np.uint8)
    _space_after_latin(batch.sentences, gaps)
    costs = np.ones((len(gaps), 3), np.int64)
    costs[:, WORDS] = batch.words if o.words or o.word_ratio else 0
    costs[:, CHARS] = batch.chars + gaps

    limits = np.empty((len(spaced), 3), np.int64)
    limits[:] = sentences, words, chars
    limits[:, CHARS] += spaced  # the last sentence's gap is not written
    if o.ratio:
        limits[:, SENTENCES] = _share(sizes_of(batch.documents), o.ratio, sentences)
    if o.word_ratio:
        limits[:, WORDS] = _share(group_sums(batch.words, batch.documents), o.word_ratio, words)
    return Budget(costs, limits, gaps, words, chars, o.keep_first)


def _share(totals: Ints | Floats, ratio: float, cap: int) -> Floats:
    # 0.29 * 100 is just under 29 in floating point.
    return np.floor(totals * ratio + 1e-9).clip(1, cap)


@kernel
def _space_after_latin(sentences: Sentences, gaps: Bytes) -> None:
    """An English sentence in a Chinese document still needs its space."""
    for sentence in range(len(gaps)):
        start, end = sentences.starts[sentence], sentences.ends[sentence]
        gaps[sentence] |= (sentences.text[end - 1] | sentences.text[max(end - 4, start)]) < 128
