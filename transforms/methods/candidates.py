"""Bounding the methods that are too slow to look at every sentence of a book."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from transforms.arrays import Floats, group_sums, offsets_of, owners, places
from transforms.batch import Batch
from transforms.matrix import tfidf_matrix
from transforms.options import count, option
from transforms.text.sentences import Sentences

# A table of every pair of this many sentences takes 32 MB.
MAX_CANDIDATES = 2000


def _limit(value: Any) -> int:
    if count(value) > MAX_CANDIDATES:
        raise ValueError(f"at most {MAX_CANDIDATES}")
    return int(value)


def candidates_option(default: int) -> Any:
    return option(default, _limit, "How many of a document's sentences are scored, at most.")


def among_candidates(batch: Batch, limit: int, score: Callable[[Batch], Floats]) -> Floats:
    """Score each document as if it were its `limit` most central sentences. The rest get 0."""
    sizes = np.diff(batch.documents)
    if sizes.max(initial=0) <= limit:
        return score(batch)
    ranking = np.lexsort((-_centrality(batch), owners(batch.documents)))
    kept = np.sort(ranking[places(batch.documents) < limit])
    text, starts, ends, _ = batch.sentences
    sentences = Sentences(text, starts[kept], ends[kept], offsets_of(sizes.clip(max=limit)))
    scores = np.zeros(len(starts))
    scores[kept] = score(dataclasses.replace(batch, sentences=sentences))
    return scores


def _centrality(batch: Batch) -> Floats:
    """The sum of each sentence's cosines with the others, in linear time."""
    terms, values, rows, _ = tfidf_matrix(batch, batch.content_terms(), norm="l2")
    others = np.bincount(terms, values)[terms] - values
    return group_sums(values * others, rows).round(10)
