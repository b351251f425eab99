"""The best-rated sentences, a few budgets' worth. Only they get the costly later stages."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bytes, Floats, Ints, Offsets
from transforms.batch import Batch
from transforms.budget import CHARS, SENTENCES, UNLIMITED, WORDS, Budget, is_over
from transforms.compiled import helper, kernel
from transforms.heap import heapify, pop
from transforms.salience.evidence import FRESH, KNOWN, Evidence
from transforms.salience.flaws import FRAGMENT, LEANS, NOISE, Phrases, flaws_of, phrases
from transforms.text.lexicon import Lexicon
from transforms.text.sentences import Sentences
from transforms.text.terms import Terms

# The list is full when its sound sentences come to this many budgets, and number at least this.
_BUDGETS, _FEWEST = 3.0, 6
# Ratings say less where the vocabulary knows few of the words, so up to this many more are listed.
_MORE_IF_UNKNOWN = 6.0
# One that is over the budget can only be given cut, so it is listed only while openers are few.
_FEW_OPENERS = 3
# With more fragments than this for each whole sentence, as in a transcript, they are the style.
# The list is not full while they lead, since a web page may only open with its menu.
_FRAGMENTS_EACH = 3
_UNLISTED = 255


class Shortlist(NamedTuple):
    """Its entries are sentences, in their order in the text."""

    sentences: Ints  # [entry] its number in the batch
    flaws: Bytes  # [entry]
    documents: Offsets  # groups the entries


def make_shortlist(batch: Batch, evidence: Evidence, ratings: Floats, budget: Budget) -> Shortlist:
    count = len(ratings)
    entries, flaws = np.empty(count, np.int64), np.empty(count, np.uint8)
    listed = Shortlist(entries, flaws, np.zeros(len(batch.documents), np.int64))
    words = batch.languages, batch.model.lexicon, phrases()
    _list(batch.sentences, batch.stems, *words, evidence, ratings, budget, listed)
    size = listed.documents[-1]
    return Shortlist(entries[:size], flaws[:size], listed.documents)


@kernel
def _list(
    sentences: Sentences,
    stems: Terms,
    languages: Ints,
    lexicon: Lexicon,
    phrases: Phrases,
    evidence: Evidence,
    ratings: Floats,
    budget: Budget,
    listed: Shortlist,
) -> None:
    # Until a document is listed, its part of `listed` serves as its heap and its sentences' flaws.
    flaws, count = listed.flaws, 0
    for document in range(len(languages)):
        words, heap = (lexicon, languages[document], phrases), listed.sentences[count:]
        excused = _examine(
            sentences, stems, words, evidence, ratings, budget, document, heap, flaws
        )
        for s in range(sentences.documents[document], sentences.documents[document + 1]):
            listed.sentences[count], found = s, flaws[s]
            flaws[count] = found & ~excused
            count += found != _UNLISTED
        listed.documents[document + 1] = count


@helper
def _examine(
    sentences: Sentences,
    stems: Terms,
    words: tuple[Lexicon, int, Phrases],
    evidence: Evidence,
    ratings: Floats,
    budget: Budget,
    document: int,
    heap: Ints,
    flaws: Bytes,
) -> int:
    """Fill each sentence's flaws or _UNLISTED, from the best down. Returns the flaws to excuse."""
    first, last = sentences.documents[document], sentences.documents[document + 1]
    for s in range(first, last):
        heap[s - first], flaws[s] = s, _UNLISTED
    heapify(ratings, heap, last - first, budget.keep_first)
    costs, limits = budget.costs, budget.limits[document]
    wanted = _BUDGETS + _MORE_IF_UNKNOWN * (1 - evidence.means[document, KNOWN])
    sound = sound_words = sound_chars = openers = excess_fragments = 0
    full, shortest, next_shortest = False, UNLIMITED, UNLIMITED
    for size in range(last - first, 0, -1):
        s = pop(ratings, heap, size)
        # A full list still takes the very short, which fill what the others leave of a budget.
        if full and costs[s, CHARS] >= next_shortest:
            continue
        over, found = is_over(budget, s), 0
        if not over or openers < _FEW_OPENERS:
            flaws[s] = found = flaws_of(sentences, stems, evidence, document, s, *words)
        if found & NOISE or not evidence.sums[s, FRESH]:  # A repeat shows nothing more.
            continue
        excess_fragments += 1 if found & FRAGMENT else -_FRAGMENTS_EACH
        if found & FRAGMENT:
            continue
        openers += found & LEANS == 0
        if not over:
            sound, sound_words = sound + 1, sound_words + costs[s, WORDS]
            sound_chars += costs[s, CHARS]
            next_shortest = min(next_shortest, max(shortest, costs[s, CHARS]))
            shortest = min(shortest, costs[s, CHARS])
        budgets = max(
            sound / limits[SENTENCES], sound_words / limits[WORDS], sound_chars / limits[CHARS]
        )
        full |= budgets >= wanted and sound >= _FEWEST and openers > 0 and excess_fragments <= 0
    return FRAGMENT * (not full and excess_fragments > 0)
