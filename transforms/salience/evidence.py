"""What a document, its title and the model's vocabulary say about each stem and sentence."""

from typing import NamedTuple

import numpy as np

from transforms.arrays import Bools, Bytes, Ids, Ints, Offsets, Singles, sizes_of, span
from transforms.batch import Batch
from transforms.compiled import helper, kernel
from transforms.salience.vocabulary import CUE, IDF, LIFT, RATE, UNKNOWN_IDF
from transforms.text.characters import DIGIT, UNSPACED, UPPER, kind_at
from transforms.text.lexicon import COMMON, STOP, Lexicon, roles_of
from transforms.text.sentences import Sentences
from transforms.text.terms import Terms, found_in, vectorize

# A stem's traits, after the vocabulary's four.
# TITLED    1 if the title has it               KNOWN     1 if the vocabulary has it
# WEIGHT    how much the document is about it   CAPITALS  the share of its uses with a capital
# TOPICAL   TITLED, unless it is a stop word    SCRIPT    1 in a script without spaces
TITLED, KNOWN, WEIGHT, STOP_WORD, NUMBER, CAPITALS, TOPICAL, SCRIPT, COUNT = range(4, 13)
# A sentence has the sums of the traits before COUNT over its tokens, and then the number of stems
# that appear in it first, and their weight.
FRESH, INTRODUCED, SUMS = range(COUNT, COUNT + 3)


class Evidence(NamedTuple):
    traits: Singles  # [stem, trait]
    sums: Singles  # [sentence, sum]
    means: Singles  # [document, sum] over its tokens
    title_sizes: Ints  # [document] the number of stems in its title


def gather(batch: Batch) -> Evidence:
    stems, languages, vocabulary = batch.stems, batch.languages, batch.model.stems
    titled, title_sizes = _match_titles(batch)
    evidence = Evidence(
        np.empty((len(stems.hashes), COUNT + 1), np.float32),
        np.empty((len(batch.sentences.starts), SUMS), np.float32),
        np.zeros((len(languages), SUMS), np.float32),
        title_sizes,
    )
    known = vocabulary.values, vocabulary.rows(stems, languages), titled
    _gather(batch.sentences, stems, languages, batch.model.lexicon, *known, evidence)
    return evidence


def _match_titles(batch: Batch) -> tuple[Bools, Ints]:
    """Which stems their document's title has, and how many stems each title has."""
    stems, (text, starts, ends) = batch.stems, batch.titles
    if not np.count_nonzero(sizes := ends - starts):
        return np.zeros(len(stems.hashes), np.bool_), sizes
    titles = vectorize(Sentences(text, starts, ends, np.arange(len(starts) + 1)), stemmed=True)
    return found_in(stems, titles), sizes_of(titles.documents)


@kernel
def _gather(
    sentences: Sentences,
    stems: Terms,
    languages: Ints,
    lexicon: Lexicon,
    values: Singles,
    rows: Ids,
    titled: Bools,
    evidence: Evidence,
) -> None:
    """A document at a time, so that its traits are summed while they are still cached."""
    traits = evidence.traits
    for document in range(len(languages)):
        for stem in span(stems.documents, document):
            row = rows[stem]
            traits[stem, IDF], traits[stem, RATE] = values[row, IDF], values[row, RATE]
            traits[stem, LIFT], traits[stem, CUE] = values[row, LIFT], values[row, CUE]
            traits[stem, TITLED], traits[stem, KNOWN] = titled[stem], row != len(values) - 1
            traits[stem, COUNT] = traits[stem, CAPITALS] = 0
        first, last = sentences.documents[document], sentences.documents[document + 1]
        for token in range(np.uint64(stems.sentences[first]), np.uint64(stems.sentences[last])):
            is_capital = kind_at(sentences.text, stems.starts[token]) & UPPER != 0
            traits[stems.tokens[token], CAPITALS] += np.float32(is_capital)
            traits[stems.tokens[token], COUNT] += np.float32(1)
        _describe(sentences.text, stems, document, lexicon, languages[document], traits)
        _add_up(stems, sentences.documents, document, evidence)


@helper
def _describe(
    text: Bytes, stems: Terms, document: int, lexicon: Lexicon, language: int, traits: Singles
) -> None:
    for stem in span(stems.documents, document):
        kind, count = kind_at(text, stems.starts[stems.firsts[stem]]), traits[stem, COUNT]
        # A stop word longer than a stem is missed, but the frequent ones are short.
        stop = np.float32(roles_of(lexicon, language, stems.hashes[stem]) & (STOP | COMMON) != 0)
        rarity = traits[stem, IDF] * (np.float32(1) - np.float32(0.9) * stop)
        weight = (np.sqrt(count) - np.float32(0.9)) * rarity * np.float32(1 / UNKNOWN_IDF)
        traits[stem, WEIGHT], traits[stem, STOP_WORD] = weight, stop
        traits[stem, NUMBER], traits[stem, SCRIPT] = kind & DIGIT != 0, kind & UNSPACED != 0
        traits[stem, TOPICAL] = traits[stem, TITLED] * (np.float32(1) - stop)
        traits[stem, CAPITALS] /= count


@helper
def _add_up(stems: Terms, documents: Offsets, document: int, evidence: Evidence) -> None:
    traits, stem, mean = evidence.traits, stems.documents[document], evidence.means[document]
    for sentence in range(documents[document], documents[document + 1]):
        # One for each trait before COUNT. With names of their own they stay in registers.
        a = b = c = d = e = f = g = h = i = j = k = m = fresh = introduced = np.float32(0)
        for token in span(stems.sentences, sentence):
            x = traits[stems.tokens[token]]
            a, b, c, d, e, f = a + x[0], b + x[1], c + x[2], d + x[3], e + x[4], f + x[5]
            g, h, i, j, k, m = g + x[6], h + x[7], i + x[8], j + x[9], k + x[10], m + x[11]
        end = stems.sentences[sentence + 1]
        while stem < stems.documents[document + 1] and stems.firsts[stem] < end:
            fresh, introduced = fresh + np.float32(1), introduced + traits[stem, WEIGHT]
            stem += 1
        for column, total in enumerate((a, b, c, d, e, f, g, h, i, j, k, m, fresh, introduced)):
            evidence.sums[sentence, column] = total
            mean[column] += total
    size = stems.sentences[documents[document + 1]] - stems.sentences[documents[document]]
    for column in range(SUMS):
        mean[column] /= max(size, 1)
