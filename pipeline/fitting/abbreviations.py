"""Learning a corpus's own abbreviations, with NLTK's Punkt trainer (Kiss and Strunk 2006)."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nltk.tokenize.punkt import PunktTrainer

from pipeline.fitting.vocabulary import FEWEST_DOCUMENTS
from transforms.text.lexicon import Abbreviations

# Punkt is slow, and the abbreviations that matter are frequent.
_CHARACTERS_FOR_A_LANGUAGE = 3_000_000
_SHORT_WORD = re.compile(r"(?<![\w.'’])([^\W\d_]{2,7})\b(\.(?: \w|,|$)?)?")


def learn_abbreviations(texts: Sequence[str], languages: Sequence[str]) -> Abbreviations:
    by_language: dict[str, list[str]] = defaultdict(list)
    sizes: Counter[str] = Counter()
    for text, language in zip(texts, languages, strict=True):
        if sizes[language] < _CHARACTERS_FOR_A_LANGUAGE:
            by_language[language].append(text[:_CHARACTERS_FOR_A_LANGUAGE])
            sizes[language] += len(text)
    found = ((code, word) for code, own in by_language.items() for word in _abbreviations_in(own))
    return tuple(sorted(found))


def _abbreviations_in(texts: Sequence[str]) -> Iterator[str]:
    """Punkt's candidates that nearly always have their full stop, and often in mid-sentence.

    By itself it also takes a word that only happens to end sentences.
    """
    trainer = PunktTrainer()
    trainer.train("\n\n".join(texts))
    documents: Counter[str] = Counter()
    uses: Counter[tuple[str, str]] = Counter()
    for text in texts:
        words = [(word.lower(), after) for word, after in _SHORT_WORD.findall(text)]
        documents.update({word for word, after in words if after})
        for word, after in words:
            goes_on = len(after) > 1 and not after[-1].isupper()
            uses[word, "inside" if goes_on else "dotted" if after else "bare"] += 1
    for word in trainer.get_params().abbrev_types:
        inside, dotted, bare = (uses[word, use] for use in ("inside", "dotted", "bare"))
        if documents[word] >= FEWEST_DOCUMENTS and 10 * bare <= inside + dotted <= 5 * inside:
            yield word
