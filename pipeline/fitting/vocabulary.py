"""Learning the vocabularies of stems and of pairs."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from pipeline.fitting.examples import Examples
from transforms.arrays import Bools, Hashes, group_sums, offsets_of, owners
from transforms.salience.vocabulary import CUE, IDF, LIFT, RATE, UNKNOWN_IDF, Vocabulary, keys_of
from transforms.text.lexicon import LANGUAGES
from transforms.text.terms import Terms

# A term in fewer documents is left out: it says little, and it could identify someone.
FEWEST_DOCUMENTS = 5
_MOST_TERMS = 100_000
_CUE_PENALTY = 10.0


class Tally:
    """A corpus's frequent stems or pairs, from which to learn on any part of its documents."""

    def __init__(self, corpus: Sequence[Examples], terms: list[Terms], hits: list[Bools]) -> None:
        keys = [keys_of(t, e.batch.languages) for t, e in zip(terms, corpus, strict=True)]
        self.keys = _most_frequent(np.concatenate(keys), _MOST_TERMS)
        lookup = Vocabulary(self.keys, np.empty((0, 4), np.float32))
        rows = [lookup.rows(t, e.batch.languages) for t, e in zip(terms, corpus, strict=True)]

        # An entry is one term of one document.
        self.rows, self.hits = np.concatenate(rows), np.concatenate(hits)
        self.expected = np.concatenate(list(map(_expected_hits, terms, hits)))
        self.sizes = np.concatenate([np.diff(t.documents) for t in terms])
        self.languages = np.concatenate([examples.batch.languages for examples in corpus])
        # Each token's row, for the cues.
        self.tokens = np.concatenate([r[t.tokens] for r, t in zip(rows, terms, strict=True)])

    def vocabulary(self, documents: Bools, cues: np.ndarray) -> Vocabulary:
        """What the chosen documents alone show."""
        entries = np.repeat(documents, self.sizes)
        rows, size = self.rows[entries], len(self.keys) + 1
        seen, hits, expected = (
            np.bincount(rows, weights, size)
            for weights in (None, self.hits[entries], self.expected[entries])
        )
        language = np.zeros(size, np.int64)
        language[rows] = np.repeat(self.languages[documents], self.sizes[documents])
        in_language = np.bincount(self.languages[documents], minlength=len(LANGUAGES))[language]
        values = np.empty((size, 4), np.float32)
        values[:, IDF] = np.log(in_language.clip(1) / seen.clip(1)).clip(max=UNKNOWN_IDF)
        values[:, RATE] = np.sqrt(hits / (seen + 5))
        values[:, LIFT] = np.log((hits + 3) / (expected + 3))
        values[:, CUE] = cues
        kept = np.flatnonzero(seen[:-1] >= FEWEST_DOCUMENTS)
        return Vocabulary(self.keys[kept], values[kept])


class VocabularyLearner:
    def __init__(self, corpus: Sequence[Examples]) -> None:
        self.stems = Tally(corpus, [e.batch.stems for e in corpus], [e.stem_hits for e in corpus])
        self.pairs = Tally(corpus, [e.pairs for e in corpus], [e.pair_hits for e in corpus])
        self.counts = np.concatenate([np.diff(e.batch.documents) for e in corpus])
        self.overlaps = np.concatenate([examples.sentences for examples in corpus])
        sizes = np.concatenate([np.diff(e.batch.stems.sentences) for e in corpus])
        values = np.repeat(1 / np.sqrt(sizes + 1), sizes).astype(np.float32)
        self.matrices = [
            sparse.csr_array(
                (values * (t.tokens < len(t.keys)), t.tokens, offsets_of(sizes)),
                shape=(len(sizes), len(t.keys) + 1),
            )
            for t in (self.stems, self.pairs)
        ]

    def learn(self, documents: Bools) -> list[Vocabulary]:
        """The stems' and the pairs' vocabulary, from the chosen documents alone.

        Sentences are rated by their stems first, so the pairs' cues explain what those leave.
        """
        sentences = np.repeat(documents, self.counts)
        unexplained, learned = self.overlaps[sentences].astype(np.float32), []
        for tally, matrix in zip((self.stems, self.pairs), self.matrices, strict=True):
            rows = matrix[sentences]
            rows.eliminate_zeros()
            ridge = Ridge(_CUE_PENALTY, fit_intercept=False, solver="sparse_cg", tol=0.01)
            unexplained = unexplained - ridge.fit(rows, unexplained).predict(rows)
            learned.append(tally.vocabulary(documents, ridge.coef_))
        return learned


def _most_frequent(keys: Hashes, most: int) -> Hashes:
    """The commonest first, so that the rows in most use lie together in memory."""
    distinct, counts = np.unique(keys, return_counts=True)
    order = np.argsort(-counts, kind="stable")[: min(most, (counts >= FEWEST_DOCUMENTS).sum())]
    return distinct[order]


def _expected_hits(terms: Terms, hits: Bools) -> np.ndarray:
    """Each document's hits, shared out among its terms by their counts."""
    weights = np.bincount(terms.tokens, minlength=len(hits)) ** 0.8
    rates = group_sums(hits, terms.documents) / group_sums(weights, terms.documents).clip(1)
    return -np.expm1(-weights * rates[owners(terms.documents)]).astype(np.float32)
