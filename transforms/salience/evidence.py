"""What a document, its title and the model's vocabulary say about each stem and pair."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bools, Bytes, Ids, Ints, Singles, sizes_of, span
from transforms.batch import Batch
from transforms.compiled import kernel
from transforms.salience.vocabulary import CUE, IDF, LIFT, RATE, UNKNOWN_IDF, Vocabulary
from transforms.text.characters import DIGIT, UNSPACED, UPPER, kind_at
from transforms.text.lexicon import COMMON, STOP, Lexicon, roles_of
from transforms.text.sentences import Sentences
from transforms.text.terms import Terms, found_in, pair_up, vectorize

# A term's traits, after the vocabulary's four.
# COUNT    its occurrences          TITLED  1 if the title has it
# RECURS   1 if COUNT is above 1    KNOWN   1 if the vocabulary has it
COUNT, TITLED, RECURS, KNOWN = range(4, 8)
PAIR_TRAITS = 8
# Only stems have these.
# WEIGHT    how much the document is about it   CAPITALS  the share of its uses with a capital
# TOPICAL   TITLED, unless it is a stop word    SCRIPT    1 in a script without spaces
WEIGHT, STOP_WORD, NUMBER, CAPITALS, TOPICAL, SCRIPT = range(8, 14)
STEM_TRAITS = 16


class Evidence(NamedTuple):
    sentences: Sentences
    stems: Terms
    pairs: Terms
    stem_traits: Singles  # [stem, trait]
    pair_traits: Singles  # [pair, trait]
    title_sizes: Ints  # [document] the number of stems in its title


def gather(batch: Batch) -> Evidence:
    model, stems, pairs = batch.model, batch.stems, batch.pairs
    one_each = np.arange(len(batch.languages) + 1)
    titles = vectorize(Sentences(*batch.titles, one_each), stemmed=True)

    def traits_of(terms: Terms, in_titles: Terms, vocabulary: Vocabulary, width: int) -> Singles:
        traits = np.zeros((len(terms.hashes), width), np.float32)
        rows = vocabulary.rows(terms, batch.languages)
        _describe(terms.tokens, rows, vocabulary.values, found_in(terms, in_titles), traits)
        return traits

    stem_traits = traits_of(stems, titles, model.stems, STEM_TRAITS)
    pair_traits = traits_of(pairs, pair_up(titles, one_each), model.pairs, PAIR_TRAITS)
    _describe_stems(batch.sentences.text, stems, batch.languages, model.lexicon, stem_traits)
    sizes = sizes_of(titles.documents)
    return Evidence(batch.sentences, stems, pairs, stem_traits, pair_traits, sizes)


@kernel
def _describe(tokens: Ids, rows: Ids, values: Singles, titled: Bools, traits: Singles) -> None:
    for token in range(len(tokens)):
        traits[tokens[token], COUNT] += np.float32(1)
    for term in range(len(rows)):
        row = rows[term]
        traits[term, IDF], traits[term, RATE] = values[row, IDF], values[row, RATE]
        traits[term, LIFT], traits[term, CUE] = values[row, LIFT], values[row, CUE]
        traits[term, TITLED], traits[term, KNOWN] = titled[term], row != len(values) - 1
        traits[term, RECURS] = traits[term, COUNT] > 1


@kernel
def _describe_stems(
    text: Bytes, stems: Terms, languages: Ints, lexicon: Lexicon, traits: Singles
) -> None:
    for token in range(len(stems.tokens)):
        is_capital = kind_at(text, stems.starts[token]) & UPPER != 0
        traits[stems.tokens[token], CAPITALS] += np.float32(is_capital)
    for document in range(len(languages)):
        for stem in span(stems.documents, document):
            kind, count = kind_at(text, stems.starts[stems.firsts[stem]]), traits[stem, COUNT]
            # A stop word longer than a stem is missed, but the frequent ones are short.
            roles = roles_of(lexicon, languages[document], stems.hashes[stem])
            stop = np.float32(roles & (STOP | COMMON) != 0)
            rarity = traits[stem, IDF] * (np.float32(1) - np.float32(0.9) * stop)
            weight = (np.sqrt(count) - np.float32(0.9)) * rarity * np.float32(1 / UNKNOWN_IDF)
            traits[stem, WEIGHT], traits[stem, STOP_WORD] = weight, stop
            traits[stem, NUMBER], traits[stem, SCRIPT] = kind & DIGIT != 0, kind & UNSPACED != 0
            traits[stem, TOPICAL] = traits[stem, TITLED] * (np.float32(1) - stop)
            traits[stem, CAPITALS] /= count
