"""The best-rated sentences, a few budgets' worth. Only they get the costly later stages."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bytes, Floats, Ints, Offsets
from transforms.batch import Batch
from transforms.budget import CHARS, SENTENCES, UNLIMITED, WORDS, Budget, is_over
from transforms.compiled import kernel
from transforms.heap import heapify, pop
from transforms.salience.evidence import FRESH, Evidence
from transforms.salience.flaws import FRAGMENT, LEANS, NOISE, Phrases, flaws_of, phrases
from transforms.text.lexicon import Lexicon
from transforms.text.sentences import Sentences
from transforms.text.terms import Terms

# The list is full when its sound sentences come to this many budgets, and number at least this.
_BUDGETS, _FEWEST = 3.0, 6
# One that is over the budget can only be given cut, so it is listed only while openers are few.
_FEW_OPENERS = 3
# With more fragments than this for each whole sentence, as in a transcript, they are the style.
# Only the entire document can show that, since a web page may open with its menu.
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
    flaws, costs, count = listed.flaws, budget.costs, 0
    for document in range(len(languages)):
        first, last = sentences.documents[document], sentences.documents[document + 1]
        heap, size, limits = listed.sentences[first:], last - first, budget.limits[document]
        for s in range(first, last):
            heap[s - first], flaws[s] = s, _UNLISTED
        heapify(ratings, heap, size, budget.keep_first)
        sound = words = chars = openers = whole = fragments = 0
        full, shortest, next_shortest = False, UNLIMITED, UNLIMITED
        while size:
            s, size = pop(ratings, heap, size), size - 1
            # A full list still takes the very short, which fill what the others leave of a budget.
            if full and costs[s, CHARS] >= next_shortest:
                continue
            if is_over(budget, s) and openers >= _FEW_OPENERS:
                whole += 1
                continue
            flaws[s] = flaws_of(
                sentences, stems, evidence, document, s, lexicon, languages[document], phrases
            )
            whole += flaws[s] & (NOISE | FRAGMENT) == 0
            fragments += flaws[s] & (NOISE | FRAGMENT) == FRAGMENT
            if flaws[s] & (NOISE | FRAGMENT) or not evidence.sums[s, FRESH]:
                continue
            next_shortest = min(next_shortest, max(shortest, costs[s, CHARS]))
            shortest = min(shortest, costs[s, CHARS])
            openers += flaws[s] & LEANS == 0
            if not is_over(budget, s):
                sound, words, chars = sound + 1, words + costs[s, WORDS], chars + costs[s, CHARS]
            budgets = max(sound / limits[SENTENCES], words / limits[WORDS], chars / limits[CHARS])
            enough = budgets >= _BUDGETS and sound >= _FEWEST and openers > 0
            full |= enough and fragments <= _FRAGMENTS_EACH * whole
        excused = FRAGMENT * (not full and fragments > _FRAGMENTS_EACH * whole)
        for s in range(first, last):
            listed.sentences[count], flaw = s, flaws[s]
            flaws[count] = flaw & ~excused
            count += flaw != _UNLISTED
        listed.documents[document + 1] = count
