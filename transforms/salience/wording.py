"""A closer look at the shortlist: its stems and pairs, and what the pairs add to its ratings."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Floats, Ids, Ints, Offsets, Singles, span
from transforms.batch import Batch
from transforms.compiled import kernel
from transforms.salience.shortlist import Shortlist
from transforms.salience.vocabulary import CUE
from transforms.text.terms import Terms, excerpt, pair_up

# A pair's traits are the vocabulary's, but its count in the shortlist replaces the cue.
PAIR_COUNT = CUE


class Wording(NamedTuple):
    documents: Offsets  # groups the shortlist's entries
    ratings: Singles  # [entry]
    stems: Terms
    origins: Ids  # [stem] its number among the stems of the whole batch
    pairs: Terms
    pair_traits: Singles  # [pair, trait]


def wording_of(batch: Batch, listed: Shortlist, ratings: Floats) -> Wording:
    stems, origins = excerpt(batch.stems, listed.sentences, listed.documents)
    pairs, vocabulary = pair_up(stems, listed.documents), batch.model.pairs
    traits = vocabulary.values.take(vocabulary.rows(pairs, batch.languages), axis=0)
    closer = np.empty(len(listed.sentences), np.float32)
    _rate_again(pairs.tokens, pairs.sentences, listed.sentences, ratings, traits, closer)
    return Wording(listed.documents, closer, stems, origins, pairs, traits)


@kernel
def _rate_again(
    pairs: Ids, tokens: Offsets, sentences: Ints, ratings: Floats, traits: Singles, closer: Singles
) -> None:
    for entry in range(len(sentences)):
        cue = np.float32(0)
        for token in span(tokens, entry):
            cue += traits[pairs[token], CUE]
        size = tokens[entry + 1] - tokens[entry]
        closer[entry] = ratings[sentences[entry]] + cue / np.sqrt(size + 1)
    for pair in range(len(traits)):
        traits[pair, PAIR_COUNT] = 0
    for pair in pairs:
        traits[pair, PAIR_COUNT] += np.float32(1)
