"""Choosing the best sentences that fit the budget, and joining them. All methods share this."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import (
    A_SPACE,
    AN_ELLIPSIS,
    NOTHING,
    Bools,
    Bytes,
    Floats,
    Hashes,
    Ints,
    Offsets,
    Strings,
    group_sums,
    join_spans,
    largest,
    owners,
    sizes_of,
)
from transforms.batch import Batch
from transforms.budget import CHARS, SENTENCES, WORDS, Budget
from transforms.compiled import helper, kernel
from transforms.text.cutting import cut_point
from transforms.text.hashing import EMPTY_HASH, extend, next_slot, slot_of, slots_for
from transforms.text.sentences import Sentences

# Scores are rounded to this many places, so that float noise does not break a tie.
DECIMALS = 10


class Picks(NamedTuple):
    """The chosen sentences, in the order in which they are written."""

    sentences: Ints
    ends: Ints  # where each ends in the text: early, if it was cut
    documents: Offsets  # groups the picks


def above_threshold(batch: Batch, scores: Floats, threshold: float | None) -> Bools:
    if threshold is None:
        return np.ones(len(scores), np.bool_)
    means = group_sums(scores, batch.documents) / sizes_of(batch.documents).clip(1)
    return scores > batch.per_sentence(np.round(threshold * means, DECIMALS))


def select(
    batch: Batch, scores: Floats, allowed: Bools, budget: Budget, *, fill: bool, order: str
) -> Picks:
    """Take the allowed sentences from the best down. A document with none gets its best one.

    With `fill`, a sentence that does not fit is passed over. Without, it ends the summary.
    """
    count, most = len(scores), largest(batch.documents)
    picks = Picks(
        np.empty(count, np.int64), np.empty(count, np.int64), np.zeros_like(batch.documents)
    )
    heap, seen = np.empty(most + 1, np.int64), np.empty(slots_for(most), np.uint64)
    _select(batch.sentences, scores, allowed, budget, fill, heap, seen, picks)
    chosen = picks.sentences[: picks.documents[-1]]
    keys = (chosen,) if order == "source" else (chosen, -scores[chosen], owners(picks.documents))
    ranking = np.lexsort(keys)
    return Picks(chosen[ranking], picks.ends[ranking], picks.documents)


def join(batch: Batch, picks: Picks, gaps: Bytes | None) -> Strings:
    """Each document's summary or, with no `gaps`, each pick by itself."""
    text, starts, ends, _ = batch.sentences
    groups = np.arange(len(picks.ends) + 1) if gaps is None else picks.documents
    tails = np.full(len(picks.ends), NOTHING, np.uint8)
    if gaps is not None:
        tails[gaps[picks.sentences] == 1] = A_SPACE
        tails[groups[groups > 0] - 1] = NOTHING
    tails[picks.ends < ends[picks.sentences]] = AN_ELLIPSIS
    return join_spans(text, starts[picks.sentences], picks.ends, tails, groups)


@kernel
def _select(
    sentences: Sentences,
    scores: Floats,
    allowed: Bools,
    budget: Budget,
    fill: bool,
    heap: Ints,
    seen: Hashes,
    picks: Picks,
) -> None:
    text, starts, ends, documents = sentences
    costs, count = budget.costs, 0
    for document in range(len(documents) - 1):
        first, last = documents[document], documents[document + 1]
        left = budget.limits[document]
        room, words, chars = left[SENTENCES], left[WORDS], left[CHARS]
        size = _rank(scores, allowed, first, last, budget.keep_first, heap)
        slots = 2
        while slots < 2 * size:
            slots *= 2
        seen[:slots] = 0
        opening = count
        while size and room:
            sentence, size = heap[0], size - 1
            heap[0] = heap[size]
            _sink(scores, heap, size, 0)
            fits = costs[sentence, WORDS] <= words and costs[sentence, CHARS] <= chars
            if fits or count == opening:
                if _is_new(text, starts[sentence], ends[sentence], seen, slots):
                    picks.sentences[count], picks.ends[count] = sentence, ends[sentence]
                    count, room = count + 1, room - 1
                    words, chars = words - costs[sentence, WORDS], chars - costs[sentence, CHARS]
            elif not fill:
                break
        if count > opening and is_over(budget, picks.sentences[opening]):
            sentence = picks.sentences[opening]
            picks.ends[opening] = cut_point(
                text, starts[sentence], ends[sentence], budget.max_chars - 1, budget.max_words
            )
        picks.documents[document + 1] = count


@helper
def is_over(budget: Budget, sentence: int) -> bool:
    """Whether a sentence alone is over the budget, and so can only be given cut."""
    chars = budget.costs[sentence, CHARS] - budget.gaps[sentence]
    return chars > budget.max_chars or budget.costs[sentence, WORDS] > budget.max_words


@helper
def _rank(
    scores: Floats, allowed: Bools, first: int, last: int, keep_first: bool, heap: Ints
) -> int:
    """Make a heap of a document's candidates, and return their number."""
    if first == last:
        return 0
    size, best = int(keep_first), first
    for sentence in range(first + keep_first, last):
        heap[size] = sentence
        size += allowed[sentence]
        best = sentence if scores[sentence] > scores[best] else best
    # The root is left alone when it is the first sentence: it is taken, whatever is below it.
    for node in range(size // 2, int(keep_first) - 1, -1):
        _sink(scores, heap, size, node)
    if keep_first:
        heap[0] = first
    if size == int(keep_first) and (best > first or not keep_first):
        heap[size] = best
        size += 1
    return size


@helper
def _sink(scores: Floats, heap: Ints, size: int, node: int) -> None:
    while 2 * node + 1 < size:
        child = 2 * node + 1
        child += child + 1 < size and _beats(scores, heap[child + 1], heap[child])
        if not _beats(scores, heap[child], heap[node]):
            return
        heap[node], heap[child] = heap[child], heap[node]
        node = child


@helper
def _beats(scores: Floats, one: int, other: int) -> bool:
    return (scores[one] > scores[other]) | ((scores[one] == scores[other]) & (one < other))


@helper
def _is_new(text: Bytes, start: int, end: int, seen: Hashes, slots: int) -> bool:
    """Whether no sentence with these bytes was seen before. It is remembered."""
    hashed = EMPTY_HASH
    for at in range(start, end):
        hashed = extend(hashed, text[at])
    slot = slot_of(hashed, slots)
    while seen[slot] and seen[slot] != hashed:
        slot = next_slot(slot, slots)
    is_new = seen[slot] == 0
    seen[slot] = hashed
    return is_new
