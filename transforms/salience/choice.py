"""Choosing the set of sentences with the greatest expected F1 that fits the budget."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bools, Floats, Ints
from transforms.budget import CHARS, SENTENCES, UNLIMITED, WORDS, Budget, is_over
from transforms.compiled import helper, kernel
from transforms.heap import heapify, pop
from transforms.salience.flaws import FRAGMENT, LEANS, NOISE, REPEAT
from transforms.salience.overlap import Prospects, appeal, gain_of, put_back, take

# Sets are grown from this many first sentences, and each step weighs this many candidates.
_SEEDS, _WINDOW = 3, 8
# Candidates are ranked by overlap per token, with this many added so that the shortest do not win.
_TOKENS_ADDED = 6
# Under a cap on length, a candidate's gain is set against its cost to this power.
_COST_POWER = 0.85
# Once this share of a cap on length is used, a sentence is added only if it raises the expected F1.
_FULL_ENOUGH = 0.85
# A cut sentence reads worse than a whole one.
_IF_CUT = 0.95


class Search(NamedTuple):
    """Scratch for one document. Its sentences go by their entries in the shortlist."""

    ranking: Ints  # the usable entries, from the least promising up
    picks: Ints
    window: Ints
    bounds: Floats  # [entry] the most that it can still gain; while ranking, its overlap per token
    thrift: Floats  # [entry] what turns its gain into a gain for its cost
    taken: Bools  # [entry]


def choose(prospects: Prospects, scores: Floats, allowed: Bools, budget: Budget) -> Bools:
    count, chosen = len(prospects.overlaps), np.zeros(len(allowed), np.bool_)
    ranking, picks, window = [np.empty(count, np.int64) for _ in range(3)]
    search = Search(
        ranking, picks, window, np.empty(count), np.empty(count), np.zeros(count, np.bool_)
    )
    _choose(prospects, budget, scores, allowed, search, chosen)
    return chosen


@kernel
def _choose(
    prospects: Prospects,
    budget: Budget,
    scores: Floats,
    allowed: Bools,
    search: Search,
    chosen: Bools,
) -> None:
    sentences, flaws, documents = prospects.listed
    for document in range(len(documents) - 1):
        first, last = documents[document], documents[document + 1]
        usable, top = _rank(prospects, budget, allowed, first, last, search), -1
        for entry in search.ranking[:usable]:
            chosen[sentences[entry]] = True  # if nothing can open, the scores decide
        for entry in range(first, last):
            if chosen[sentences[entry]] and not flaws[entry] & LEANS:
                top = entry if top < 0 or scores[sentences[entry]] > scores[sentences[top]] else top
        if budget.keep_first and first < last:
            top = first
        length = _length_to_match(prospects, budget, document)
        best, seed, rank, seeds = -1.0, top, usable, 1 if budget.keep_first else _SEEDS
        while seed >= 0 and seeds:
            value, count = _grow(prospects, budget, search, usable, document, length, seed)
            if value > best:
                best = value
                for entry in range(first, last):
                    chosen[sentences[entry]] = False
                for entry in search.picks[:count]:
                    chosen[sentences[entry]] = True
            seed, seeds = -1, seeds - 1
            while seed < 0 and rank:
                entry, rank = search.ranking[rank - 1], rank - 1
                # Only the best sentence may be cut.
                if not (flaws[entry] & LEANS or entry == top or is_over(budget, sentences[entry])):
                    seed = entry


@helper
def _rank(
    prospects: Prospects, budget: Budget, allowed: Bools, first: int, last: int, search: Search
) -> int:
    """Fill the ranking and the thrift, and return the number of usable entries."""
    sentences, flaws, _ = prospects.listed
    densities, usable = search.bounds, 0
    for entry in range(first, last):
        size = prospects.tokens[entry + 1] - prospects.tokens[entry]
        densities[entry] = prospects.overlaps[entry] * appeal(flaws[entry]) / (size + _TOKENS_ADDED)
        search.thrift[entry] = budget.costs[sentences[entry], CHARS] ** -_COST_POWER
        search.ranking[usable] = entry
        usable += allowed[sentences[entry]] & (flaws[entry] & (NOISE | REPEAT | FRAGMENT) == 0)
    heapify(densities, search.ranking, usable, False)
    for size in range(usable, 0, -1):
        pop(densities, search.ranking, size)
    return usable


@helper
def _length_to_match(prospects: Prospects, budget: Budget, document: int) -> float:
    """A cap on length alone says how many tokens a summary should have. Else the model guesses."""
    sentences, _, documents = prospects.listed
    limits, first, last = budget.limits[document], documents[document], documents[document + 1]
    if limits[SENTENCES] < UNLIMITED or min(limits[WORDS], limits[CHARS]) >= UNLIMITED:
        return prospects.lengths[document]
    tokens, chars = prospects.tokens[last] - prospects.tokens[first], 0
    for entry in range(first, last):
        chars += budget.costs[sentences[entry], CHARS]
    return 1 + min(float(limits[WORDS]), limits[CHARS] * (tokens / max(chars, 1)))


@helper
def _grow(
    prospects: Prospects,
    budget: Budget,
    search: Search,
    usable: int,
    document: int,
    length: float,
    seed: int,
) -> tuple[float, int]:
    """Add to `seed` greedily. Returns the set's value and size, and leaves it in `search.picks`.

    Each step weighs only a window of the best sentences that still fit, so time stays linear.
    """
    (sentences, flaws, documents), stems, pairs, tokens, overlaps, _, _ = prospects
    ranking, picks, window, bounds, thrift, taken = search
    limits, cost = budget.limits[document], budget.costs[sentences[seed]]
    room, words, chars = limits[SENTENCES], limits[WORDS], limits[CHARS]
    uncapped = min(words, chars) >= UNLIMITED
    by_length = room == UNLIMITED and not uncapped
    size, overlap = tokens[seed + 1] - tokens[seed], overlaps[seed]
    if is_over(budget, sentences[seed]):
        size = int(size * min(words / max(cost[WORDS], 1), chars / cost[CHARS], 1.0))
        overlap, room = _IF_CUT * gain_of(stems, pairs, tokens[seed], tokens[seed] + size), 1
    overlap *= appeal(flaws[seed])

    pick, opener, count, waiting, rank = seed, seed, 0, 0, usable
    while pick >= 0:
        picks[count], taken[pick], opener, count = pick, True, min(opener, pick), count + 1
        cost = budget.costs[sentences[pick]]
        room, words, chars = room - 1, words - cost[WORDS], chars - cost[CHARS]
        take(stems, tokens, pick)
        take(pairs, tokens, pick)
        pick, best, best_gain, kept, seen = -1, -1.0, 0.0, 0, 0
        while room and (seen < waiting or (kept < _WINDOW and rank)):
            if seen >= waiting:
                rank -= 1
                bounds[ranking[rank]] = overlaps[ranking[rank]]
            s, seen = window[seen] if seen < waiting else ranking[rank], seen + 1
            cost = budget.costs[sentences[s]]
            if taken[s] or cost[WORDS] > words or cost[CHARS] > chars:
                continue
            if s < opener and flaws[s] & LEANS:
                continue
            window[kept], kept = s, kept + 1
            follows = s > documents[document] and taken[s - 1]
            kept_share = (
                1.0 if follows and sentences[s - 1] + 1 == sentences[s] else appeal(flaws[s])
            )
            together = size + tokens[s + 1] - tokens[s] + length
            # Gains only fall as the set grows, so one that could not win before is not summed.
            base, scale = (0.0, thrift[s]) if by_length else (overlap, 1 / together)
            if (base + bounds[s] * kept_share) * scale <= best:
                continue
            bounds[s] = gain_of(stems, pairs, tokens[s], tokens[s + 1])
            gain = bounds[s] * kept_share
            lowers = (overlap + gain) * (size + length) < overlap * together
            if by_length and size >= _FULL_ENOUGH * length and lowers:
                continue
            if (base + gain) * scale > best:
                pick, best, best_gain = s, (base + gain) * scale, gain
        waiting = kept
        if pick >= 0:
            overlap, size = overlap + best_gain, size + tokens[pick + 1] - tokens[pick]
    for pick in picks[:count]:
        taken[pick] = False
        put_back(stems, tokens, pick)
        put_back(pairs, tokens, pick)
    # Where nothing caps the length, a set short of its sentences loses to one that has them all.
    return overlap / (size + length) + uncapped * count, count
