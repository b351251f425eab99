"""Choosing the set of sentences with the greatest expected F1 that fits the budget."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bools, Floats, Ints, group_sums, owners, sizes_of
from transforms.budget import CHARS, SENTENCES, UNLIMITED, WORDS, Budget
from transforms.compiled import helper, kernel
from transforms.salience.flaws import FRAGMENT, LEANS, NOISE, REPEAT
from transforms.salience.overlap import Prospects, appeal, gain_of, put_back, take
from transforms.selection import is_over

# Sets are grown from this many first sentences, and each step weighs this many candidates.
_SEEDS, _WINDOW = 5, 16
# Candidates are ranked by overlap per token, with this many added so that the shortest do not win.
_TOKENS_ADDED = 6
# Under a cap on length, a candidate's gain is set against its cost to this power.
_COST_POWER = 0.85
# Once this share of a cap on length is used, a sentence is added only if it raises the expected F1.
_FULL_ENOUGH = 0.85
# A cut sentence reads worse than a whole one.
_IF_CUT = 0.95


class Search(NamedTuple):
    ranking: Ints  # the sentences, by document and then from the most promising down
    usable: Bools  # [sentence]
    lengths: Floats  # [document] the length in tokens of the summary to match
    # Scratch
    picks: Ints
    window: Ints
    taken: Bools  # [sentence]


def choose(prospects: Prospects, scores: Floats, allowed: Bools, budget: Budget) -> Bools:
    density = prospects.overlaps / (sizes_of(prospects.tokens) + _TOKENS_ADDED)
    # One stable sort of integers is much quicker than a sort on two keys. Positive floats' bits
    # are in their order.
    keys = (owners(prospects.documents) << 32) - density.astype(np.float32).view(np.int32)
    search = Search(
        ranking=keys.argsort(kind="stable"),
        usable=allowed & (prospects.flaws & (NOISE | REPEAT | FRAGMENT) == 0),
        lengths=_lengths_to_match(prospects, budget),
        picks=np.empty(len(scores), np.int64),
        window=np.empty(_WINDOW, np.int64),
        taken=np.zeros(len(allowed), np.bool_),
    )
    chosen = np.zeros(len(allowed), np.bool_)
    _choose(prospects, budget, scores, search, chosen)
    return chosen


def _lengths_to_match(prospects: Prospects, budget: Budget) -> Floats:
    """A cap on length alone says how long a summary should be. Else the model's guess holds."""
    sentences, words, chars = budget.limits.T
    tokens = sizes_of(prospects.tokens[prospects.documents])
    size = np.maximum(group_sums(budget.costs[:, CHARS], prospects.documents), 1)
    by_length = (sentences == UNLIMITED) & (np.minimum(words, chars) < UNLIMITED)
    return np.where(by_length, 1 + np.minimum(words, chars * (tokens / size)), prospects.lengths)


@kernel
def _choose(
    prospects: Prospects, budget: Budget, scores: Floats, search: Search, chosen: Bools
) -> None:
    documents, flaws, usable = prospects.documents, prospects.flaws, search.usable
    for document in range(len(documents) - 1):
        first, last = documents[document], documents[document + 1]
        top = -1
        for sentence in range(first, last):
            chosen[sentence] = usable[sentence]  # if nothing can open, the scores decide
            if usable[sentence] and not flaws[sentence] & LEANS:
                top = sentence if top < 0 or scores[sentence] > scores[top] else top
        if budget.keep_first and first < last:
            top = first
        best, seed, rank, seeds = -1.0, top, first, 1 if budget.keep_first else _SEEDS
        while seed >= 0 and seeds:
            value, count = _grow(prospects, budget, search, document, seed)
            if value > best:
                best = value
                chosen[first:last] = False
                for pick in search.picks[:count]:
                    chosen[pick] = True
            seed, seeds = -1, seeds - 1
            while seed < 0 and rank < last:
                sentence, rank = search.ranking[rank], rank + 1
                opens = usable[sentence] and not flaws[sentence] & LEANS
                # Only the best sentence may be cut.
                if opens and sentence != top and not is_over(budget, sentence):
                    seed = sentence


@helper
def _grow(
    prospects: Prospects, budget: Budget, search: Search, document: int, seed: int
) -> tuple[float, int]:
    """Add to `seed` greedily. Returns the set's value and size, and leaves it in `search.picks`.

    Each step weighs only a window of the best sentences that still fit, so time stays linear.
    """
    stems, pairs, tokens, documents, flaws, overlaps, _ = prospects
    ranking, usable, lengths, picks, window, taken = search
    costs, limits = budget.costs, budget.limits[document]
    room, words, chars = limits[SENTENCES], limits[WORDS], limits[CHARS]
    uncapped = min(words, chars) >= UNLIMITED
    by_length = room == UNLIMITED and not uncapped
    size, overlap = tokens[seed + 1] - tokens[seed], overlaps[seed]
    if is_over(budget, seed):
        size = int(size * min(words / max(costs[seed, WORDS], 1), chars / costs[seed, CHARS], 1.0))
        overlap = _IF_CUT * gain_of(stems, pairs, tokens[seed], tokens[seed] + size)
        overlap, room = overlap * appeal(flaws[seed]), 1

    pick, opener, count, waiting, rank = seed, seed, 0, 0, documents[document]
    while pick >= 0:
        picks[count], taken[pick], opener, count = pick, True, min(opener, pick), count + 1
        room, words, chars = room - 1, words - costs[pick, WORDS], chars - costs[pick, CHARS]
        take(stems, tokens, pick)
        take(pairs, tokens, pick)
        pick, best, best_gain, kept, seen = -1, -1.0, 0.0, 0, 0
        while room and (seen < waiting or (kept < _WINDOW and rank < documents[document + 1])):
            s = window[seen] if seen < waiting else ranking[rank]
            rank, seen = rank + (seen >= waiting), seen + 1
            if taken[s] or not usable[s] or costs[s, WORDS] > words or costs[s, CHARS] > chars:
                continue
            if s < opener and flaws[s] & LEANS:
                continue
            window[kept], kept = s, kept + 1
            gain = gain_of(stems, pairs, tokens[s], tokens[s + 1])
            follows = s > documents[document] and taken[s - 1]
            gain *= 1.0 if follows else appeal(flaws[s])
            value = (overlap + gain) / (size + tokens[s + 1] - tokens[s] + lengths[document])
            if by_length:
                if (
                    size >= _FULL_ENOUGH * lengths[document]
                    and value * (size + lengths[document]) < overlap
                ):
                    continue
                value = gain / costs[s, CHARS] ** _COST_POWER
            if value > best:
                pick, best, best_gain = s, value, gain
        waiting = kept
        if pick >= 0:
            overlap, size = overlap + best_gain, size + tokens[pick + 1] - tokens[pick]
    for pick in picks[:count]:
        taken[pick] = False
        put_back(stems, tokens, pick)
        put_back(pairs, tokens, pick)
    # Where nothing caps the length, a set short of its sentences loses to one that has them all.
    return overlap / (size + lengths[document]) + uncapped * count, count
