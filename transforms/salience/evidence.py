"""What a document, its title and the model's vocabulary say about each stem and pair."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bools, Bytes, Ids, Ints, Singles, span
from transforms.batch import Batch
from transforms.compiled import kernel
from transforms.salience.vocabulary import CUE, IDF, LIFT, RATE, UNKNOWN_IDF
from transforms.text.characters import DIGIT, UNSPACED, UPPER, kind_at
from transforms.text.lexicon import COMMON, STOP, Lexicon, roles_of
from transforms.text.sentences import Sentences
from transforms.text.terms import Terms, found_in, pair_up, vectorize

# A stem's traits, after the vocabulary's four. A sentence's features are mostly their means.
COUNT, WEIGHT, STOP_WORD, NUMBER, CAPITALS, TITLED, KNOWN, SCRIPT = range(4, 12)
TRAITS = 12


class Evidence(NamedTuple):
    sentences: Sentences
    stems: Terms
    pairs: Terms
    traits: Singles  # [stem, trait]
    pair_rows: Ids  # [pair] its row in `pair_values`
    pair_values: Singles  # [row, column of the vocabulary]
    pair_counts: Ids  # [pair]
    pair_titled: Bools  # [pair] whether the title has it
    title_sizes: Ints  # [document] the number of stems in its title


def gather(batch: Batch) -> Evidence:
    model, stems, pairs = batch.model, batch.stems, batch.pairs
    one_each = np.arange(len(batch.languages) + 1)
    titles = vectorize(Sentences(*batch.titles, one_each), stemmed=True)
    evidence = Evidence(
        batch.sentences,
        stems,
        pairs,
        traits=np.empty((len(stems.hashes), TRAITS), np.float32),
        pair_rows=model.pairs.rows(pairs, batch.languages),
        pair_values=model.pairs.values,
        pair_counts=np.zeros(len(pairs.hashes), np.uint32),
        pair_titled=found_in(pairs, pair_up(titles, one_each)),
        title_sizes=np.diff(titles.documents),
    )
    _describe_stems(
        batch.sentences.text,
        stems,
        pairs.tokens,
        batch.languages,
        model.lexicon,
        model.stems.rows(stems, batch.languages),
        model.stems.values,
        found_in(stems, titles),
        evidence.traits,
        evidence.pair_counts,
    )
    return evidence


@kernel
def _describe_stems(
    text: Bytes,
    stems: Terms,
    pair_tokens: Ids,
    languages: Ints,
    lexicon: Lexicon,
    rows: Ids,
    values: Singles,
    titled: Bools,
    traits: Singles,
    pair_counts: Ids,
) -> None:
    for document in range(len(languages)):
        for stem in span(stems.documents, document):
            row, kind = rows[stem], kind_at(text, stems.starts[stems.firsts[stem]])
            for column in (IDF, RATE, LIFT, CUE):
                traits[stem, column] = values[row, column]
            # Long stop words are missed, as a stem is all that is known of them here.
            roles = roles_of(lexicon, languages[document], stems.hashes[stem])
            traits[stem, STOP_WORD] = roles & (STOP | COMMON) != 0
            traits[stem, NUMBER] = kind & DIGIT != 0
            traits[stem, SCRIPT] = kind & UNSPACED != 0
            traits[stem, TITLED] = titled[stem]
            traits[stem, KNOWN] = row != len(values) - 1
            traits[stem, COUNT] = traits[stem, CAPITALS] = 0
    for token in range(len(stems.tokens)):
        stem = stems.tokens[token]
        traits[stem, COUNT] += np.float32(1)
        traits[stem, CAPITALS] += np.float32(kind_at(text, stems.starts[token]) & UPPER != 0)
        pair_counts[pair_tokens[token]] += 1
    for stem in range(len(traits)):
        count = traits[stem, COUNT]
        traits[stem, CAPITALS] /= count
        rarity = traits[stem, IDF] / np.float32(UNKNOWN_IDF)
        rarity *= np.float32(1) - np.float32(0.9) * traits[stem, STOP_WORD]
        # How much the document is about the stem.
        traits[stem, WEIGHT] = (np.sqrt(count) - np.float32(0.9)) * rarity
