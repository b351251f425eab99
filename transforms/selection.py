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
    owners,
    sizes_of,
)
from transforms.batch import Batch
from transforms.budget import CHARS, SENTENCES, WORDS, Budget, is_over
from transforms.compiled import helper, kernel
from transforms.heap import heapify, pop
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
    count = len(scores)
    chosen, ends, heap = [np.empty(count + 1, np.int64) for _ in range(3)]
    documents = np.zeros(len(batch.documents), np.int64)
    scratch = heap, np.empty(slots_for(count), np.uint64), np.zeros(count, np.bool_)
    size = _select(
        batch.sentences, scores, allowed, budget, fill, *scratch, Picks(chosen, ends, documents)
    )
    chosen, ends = chosen[:size], ends[:size]
    if order == "score":
        ranking = np.lexsort((-scores[chosen], owners(documents)))
        chosen, ends = chosen[ranking], ends[ranking]
    return Picks(chosen, ends, documents)


def join(batch: Batch, picks: Picks, gaps: Bytes) -> Strings:
    """One string for each of the picks' groups."""
    starts, tails = np.empty_like(picks.ends), np.empty(len(picks.ends), np.uint8)
    _find_spans(batch.sentences, picks, gaps, starts, tails)
    return join_spans(batch.sentences.text, starts, picks.ends, tails, picks.documents)


@kernel
def _find_spans(
    sentences: Sentences, picks: Picks, gaps: Bytes, starts: Ints, tails: Bytes
) -> None:
    for group in range(len(picks.documents) - 1):
        last = picks.documents[group + 1] - 1
        for pick in range(picks.documents[group], last + 1):
            sentence = picks.sentences[pick]
            starts[pick] = sentences.starts[sentence]
            tail = A_SPACE if gaps[sentence] and pick < last else NOTHING
            tails[pick] = AN_ELLIPSIS if picks.ends[pick] < sentences.ends[sentence] else tail


@kernel
def _select(
    sentences: Sentences,
    scores: Floats,
    allowed: Bools,
    budget: Budget,
    fill: bool,
    heap: Ints,
    seen: Hashes,
    taken: Bools,
    picks: Picks,
) -> int:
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
        best, fits, sifted = -1, True, False
        while size and room and (fill or best < 0 or fits):
            s, size = pop(scores, heap, size), size - 1
            fits = costs[s, WORDS] <= words and costs[s, CHARS] <= chars
            if (fits or best < 0) and _is_new(text, starts[s], ends[s], seen, slots):
                taken[s], best, room = True, s if best < 0 else best, room - 1
                words, chars = words - costs[s, WORDS], chars - costs[s, CHARS]
            elif not fits and not sifted:  # Little room is left, so few are worth ranking.
                size, sifted = _keep_fitting(heap, size, costs, words, chars), True
                heapify(scores, heap, size, False)
        for s in range(first, last):
            picks.sentences[count], picks.ends[count] = s, ends[s]
            count += taken[s]
        if best >= 0 and is_over(budget, best):
            picks.ends[count - 1] = cut_point(
                text, starts[best], ends[best], budget.max_chars - 1, budget.max_words
            )
        picks.documents[document + 1] = count
    return count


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
    heapify(scores, heap, size, keep_first)
    if keep_first:
        heap[0] = first
    if size == int(keep_first) and (best > first or not keep_first):
        heap[size] = best
        size += 1
    return size


@helper
def _keep_fitting(heap: Ints, size: int, costs: Ints, words: int, chars: int) -> int:
    kept = 0
    for sentence in heap[:size]:
        heap[kept] = sentence
        kept += (costs[sentence, WORDS] <= words) & (costs[sentence, CHARS] <= chars)
    return kept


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
