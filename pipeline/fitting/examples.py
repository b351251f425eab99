"""Articles, with what their reference summaries show: the targets for fitting."""

import dataclasses

import numpy as np
import pyarrow as pa

from transforms.arrays import Bools, Floats, Ints, as_strings, group_sums, owners
from transforms.batch import Batch, prepare
from transforms.engine import slices
from transforms.salience.model import Model
from transforms.text.terms import Terms, found_in, pair_up


@dataclasses.dataclass
class Examples:
    """One slice of the articles."""

    batch: Batch
    pairs: Terms  # of adjacent stems
    reference_pairs: Terms
    stem_hits: Bools  # [stem] whether the reference has it
    pair_hits: Bools  # [pair] likewise
    sentences: Floats  # [sentence] its overlap, in standard deviations from its document's mean

    @property
    def sizes(self) -> Ints:
        """Each document's number of tokens."""
        return np.diff(self.batch.stems.sentences[self.batch.documents])


def examples_of(articles: pa.Table, model: Model) -> list[Examples]:
    """`articles` has the columns text, title, language and reference."""
    text, title, language, reference = (
        as_strings(articles[name]) for name in ("text", "title", "language", "reference")
    )
    examples = []
    for rows in slices(text):
        batch, _ = prepare(text[rows], title[rows], language[rows], model=model)
        # As its own title, a reference keeps its first line.
        summaries, _ = prepare(reference[rows], reference[rows], None, model=model)
        pairs, theirs = (pair_up(each.stems, each.documents) for each in (batch, summaries))
        hits = found_in(batch.stems, summaries.stems), found_in(pairs, theirs)
        overlap = _relative_overlap(batch, hits[0], hits[1][pairs.tokens])
        examples.append(Examples(batch, pairs, theirs, *hits, overlap))
    return examples


def _relative_overlap(batch: Batch, stems: Bools, pairs: Bools) -> Floats:
    """Given the hits of each stem, and those of each token's pair."""
    tokens, documents = batch.stems.sentences, batch.documents
    # A stem that is all over the document says little about any one sentence.
    rarity = np.bincount(batch.stems.tokens, minlength=len(stems)) ** -0.3
    hits = (stems * rarity)[batch.stems.tokens] + pairs
    overlap = group_sums(hits, tokens) / (np.diff(tokens) + 10)
    counts, owner = np.diff(documents).clip(1), owners(documents)
    overlap -= (group_sums(overlap, documents) / counts)[owner]
    return overlap / (np.sqrt(group_sums(overlap**2, documents) / counts)[owner] + 0.01)
