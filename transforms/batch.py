"""A batch of articles, cleaned and split, with what methods derive from it made on demand."""

import dataclasses
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from transforms.arrays import (
    Bools,
    Bytes,
    Floats,
    Ints,
    Offsets,
    Strings,
    as_strings,
    sizes_of,
    strings_of,
)
from transforms.compiled import kernel
from transforms.salience.model import Model
from transforms.salience.vocabulary import IDF
from transforms.text.characters import UNSPACED, decode, kind_of, lowercase
from transforms.text.cleaning import Texts, clean, fold
from transforms.text.cutting import count_words
from transforms.text.hashing import EMPTY_HASH, extend
from transforms.text.headlines import lift_headlines
from transforms.text.language import DETECT, find_languages
from transforms.text.lexicon import STOP, Lexicon, roles_of
from transforms.text.lines import unwrap
from transforms.text.markup import strip_markup
from transforms.text.punkt import split_with_punkt
from transforms.text.sentences import Sentences, split
from transforms.text.terms import Terms, vectorize

Derived = TypeVar("Derived")


@dataclasses.dataclass
class Batch:
    """Sentences are numbered through the whole batch, and so are tokens and terms."""

    sentences: Sentences
    titles: Texts  # empty where a document has none
    languages: Ints  # [document] an index into LANGUAGES
    model: Model
    _derived: dict[Any, Any] = dataclasses.field(default_factory=dict, init=False)

    @property
    def documents(self) -> Offsets:
        """Groups the sentences."""
        return self.sentences.documents

    @cached_property
    def terms(self) -> Terms:
        return vectorize(self.sentences)

    @cached_property
    def stems(self) -> Terms:
        """As `terms`, with the same tokens, but with the forms of a word taken together."""
        return vectorize(self.sentences, stemmed=True)

    def corpus_idf(self) -> Floats:
        """Each term's inverse document frequency in the model's corpus."""
        rows = self.model.stems.rows(self.stems, self.languages)
        return self.model.stems.values[rows[self.stems.tokens[self.terms.firsts]], IDF].astype(
            float
        )

    @cached_property
    def words(self) -> Ints:
        """Each sentence's length in words, as budgets count them."""
        words = np.empty_like(self.sentences.starts)
        _count_words(self.sentences, words)
        return words

    def content_terms(self, stop_words: int | None = DETECT) -> Bools:
        """Which terms have two or more characters and are not stop words.

        `stop_words` is the language of the list: DETECT for each document's own, None for no list.
        """
        languages = self.languages
        if stop_words is not None and stop_words != DETECT:
            languages = np.full_like(languages, stop_words)
        content = np.empty(len(self.terms.hashes), np.bool_)
        unwanted = 0 if stop_words is None else STOP
        _find_content(
            self.sentences.text, self.terms, self.model.lexicon, languages, unwanted, content
        )
        return content

    def derived(self, make: Callable[["Batch"], Derived]) -> Derived:
        """`make(batch)`, computed once for this batch."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return self._derived[make]

    def per_sentence(self, values: np.ndarray) -> np.ndarray:
        """A value of each document, repeated for each of its sentences."""
        return values.repeat(sizes_of(self.documents), axis=0)

    def sentence_texts(self) -> Strings:
        return strings_of(*self.sentences[:3])


def prepare(
    texts: Strings,
    titles: Strings | None,
    codes: Strings | None,
    *,
    model: Model,
    language: int = DETECT,
    punkt: bool = False,
) -> tuple[Batch, Texts | None]:
    """Clean and split articles. Returns the batch and, if titles were given, those alone."""
    lexicon = model.lexicon
    bodies, page_titles = clean(texts)
    languages = find_languages(bodies, lexicon, codes, language)
    unwrap(bodies, languages, lexicon)

    given = None if titles is None else fold(strip_markup(titles)[0], keep_lines=False)
    untitled = bodies.starts < bodies.ends if given is None else given.starts == given.ends
    headlines = lift_headlines(bodies, untitled)
    all_titles = _first_of(given, page_titles, headlines, untitled)

    sentences = split_with_punkt(bodies, languages) if punkt else split(bodies, languages, lexicon)
    return Batch(sentences, all_titles, languages, model), given


def _first_of(
    given: Texts | None, page_titles: dict[int, str], headlines: Texts, untitled: Bools
) -> Texts:
    """Each document's own title, or else its page's <title>, or else its headline."""
    if given is None and not page_titles:
        return headlines
    if given is not None and not np.count_nonzero(untitled):
        return given
    count = len(untitled)
    sources, order = [strings_of(*headlines)], np.arange(count)
    if page_titles:
        order[list(page_titles)] = count + np.arange(len(page_titles))
        sources.append(as_strings(page_titles.values()))
    if given is not None:
        order = np.where(untitled, order, count + len(page_titles) + np.arange(count))
        sources.append(strings_of(*given))
    return fold(pa.concat_arrays(sources).take(order), keep_lines=False)


@kernel
def _count_words(sentences: Sentences, words: Ints) -> None:
    for s in range(len(words)):
        words[s] = count_words(sentences.text, sentences.starts[s], sentences.ends[s])


@kernel
def _find_content(
    text: Bytes, terms: Terms, lexicon: Lexicon, languages: Ints, unwanted: int, content: Bools
) -> None:
    for document in range(len(languages)):
        language = languages[document]
        for term in range(terms.documents[document], terms.documents[document + 1]):
            hashed, start = terms.hashes[term], terms.starts[terms.firsts[term]]
            roles = roles_of(lexicon, language, hashed)
            code = decode(text, start)[0]
            initial = extend(EMPTY_HASH, lowercase(code))
            if kind_of(code) & UNSPACED:
                content[term] = not (roles | roles_of(lexicon, language, initial)) & unwanted
            else:
                content[term] = (initial != hashed) & (roles & unwanted == 0)
