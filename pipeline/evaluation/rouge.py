"""ROUGE (Lin 2004) in any script, and whether one system's lead over another is real."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex
from rouge_score_rs import rouge_scorer, tokenizers
from scipy.special import stdtrit

from transforms.arrays import Floats, as_strings, strings_of
from transforms.text.cleaning import clean
from transforms.text.language import DETECT, find_languages
from transforms.text.lexicon import load_lexicon
from transforms.text.sentences import split

METRICS = ("rouge1", "rouge2", "rougeLsum")

# English is scored as in published work. That tokenizer drops every letter but a to z.
_ENGLISH = tokenizers.DefaultTokenizer(use_stemmer=True)
_WORDS = tokenizers.UnicodeTokenizer()
_CHARACTERS = tokenizers.CharacterTokenizer()

_LETTER = regex.compile(r"\p{L}")
_LATIN = regex.compile(r"\p{Latin}")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


class Gain(NamedTuple):
    """A mean difference with its 95% interval. A single document gives no interval."""

    mean: float
    low: float | None
    high: float | None


class Rouge:
    """Scores summaries against references. `languages` holds each document's code."""

    def __init__(self, references: Sequence[str], languages: Sequence[str]) -> None:
        self.languages = languages
        self.references = self._a_sentence_a_line(references)
        self.tokenizers = list(map(_tokenizer_for, self.references, languages))

    def __call__(self, summaries: Sequence[str]) -> Floats:
        """F1 in points, as [document, metric]."""
        lines = self._a_sentence_a_line(summaries)
        points = np.zeros((len(lines), len(METRICS)))
        for tokenizer in set(self.tokenizers):
            rows = [row for row, its in enumerate(self.tokenizers) if its is tokenizer]
            scores = rouge_scorer.RougeScorer(METRICS, tokenizer=tokenizer).score_batch(
                [self.references[row] for row in rows], [lines[row] for row in rows]
            )
            points[rows] = [[100 * score[name].fmeasure for name in METRICS] for score in scores]
        return points

    def _a_sentence_a_line(self, texts: Sequence[str]) -> list[str]:
        """The form that ROUGE-Lsum reads. Line breaks that a text already has are kept."""
        lexicon, (cleaned, _) = load_lexicon(), clean(as_strings(texts))
        languages = find_languages(cleaned, lexicon, as_strings(self.languages), DETECT)
        text, starts, ends, documents = split(cleaned, languages, lexicon)
        sentences = strings_of(text, starts, ends).to_pylist()
        return ["\n".join(sentences[first:last]) for first, last in pairwise(documents)]


def gain(points: Floats, baseline: Floats) -> Gain:
    """The lead in the mean of the metrics, by Student's t on each document's difference."""
    differences = (points - baseline).mean(axis=1)
    count, mean = len(differences), float(differences.mean())
    if count < 2:
        return Gain(mean, None, None)
    margin = float(stdtrit(count - 1, 0.975) * differences.std(ddof=1) / np.sqrt(count))
    return Gain(mean, mean - margin, mean + margin)


def _tokenizer_for(reference: str, language: str) -> tokenizers.Tokenizer:
    letters = len(_LETTER.findall(reference))
    # A Latin name takes several letters where a Chinese word takes one or two.
    if len(_UNSPACED.findall(reference)) > letters / 4:
        return _CHARACTERS
    is_english = language == "en" and len(_LATIN.findall(reference)) >= 0.9 * letters
    return _ENGLISH if is_english else _WORDS
