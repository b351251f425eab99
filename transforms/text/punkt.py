"""Splitting with NLTK's Punkt (Kiss and Strunk 2006), one paragraph at a time, in Python."""

import functools
import re
from typing import Any

import numpy as np

from transforms.arrays import Ints, offsets_of
from transforms.text.cleaning import Texts
from transforms.text.lexicon import LANGUAGES
from transforms.text.nltk_data import has_nltk_data, require_nltk_data
from transforms.text.sentences import Sentences, to_size

_MODELS = {
    "cs": "czech", "da": "danish", "de": "german", "el": "greek", "es": "spanish",
    "et": "estonian", "fi": "finnish", "fr": "french", "it": "italian", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ru": "russian", "sl": "slovene",
    "sv": "swedish", "tr": "turkish",
}  # fmt: skip
_PARAGRAPH = re.compile(rb"[^\n\f]+")


@functools.cache
def punkt_for(code: str) -> Any:
    """The language's model or, where NLTK has none, the English one."""
    from nltk.tokenize.punkt import PunktTokenizer

    require_nltk_data("--splitter punkt", "tokenizers/punkt_tab/english/")
    name = _MODELS.get(code, "english")
    return PunktTokenizer(name if has_nltk_data(f"tokenizers/punkt_tab/{name}/") else "english")


def split_with_punkt(texts: Texts, languages: Ints) -> Sentences:
    source = texts.text.tobytes()
    starts: list[int] = []
    ends, counts = [], []
    for start, end, language in zip(texts.starts, texts.ends, languages, strict=True):
        before = len(starts)
        for paragraph in _PARAGRAPH.finditer(source, start, end):
            at = paragraph.start()
            for sentence in punkt_for(LANGUAGES[language]).tokenize(paragraph[0].decode()):
                encoded = sentence.encode()
                starts.append(source.index(encoded, at))
                ends.append(at := starts[-1] + len(encoded))
        counts.append(len(starts) - before)
    spans = np.array(starts, np.int64), np.array(ends, np.int64)
    return to_size(Sentences(texts.text, *spans, offsets_of(np.array(counts, np.int64))))
