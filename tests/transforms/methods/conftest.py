import csv
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from transforms import Summarizer

WORDS = """the of and in was river bridge mayor council flood repair budget vote winter crew steel
town road ferry storm tax school market harbour engineer"""


class Scored(NamedTuple):
    sentences: list[str]
    scores: np.ndarray

    @property
    def picks(self):
        """The sentences that were picked, in the order of their picking."""
        return [s for s in np.argsort(-self.scores, kind="stable").tolist() if self.scores[s]]


@pytest.fixture(scope="session")
def scored():
    def score(text, method, **options):
        explained = Summarizer(method=method, **options).explain(text, "A title", "en")
        sentences, scores, _ = zip(*explained.sentences, strict=True)
        return Scored(list(sentences), np.array(scores))

    return score


@pytest.fixture(scope="session")
def articles():
    with (Path(__file__).parents[3] / "examples" / "articles.csv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    return [text for text in texts if " the " in text]


@pytest.fixture(scope="session")
def documents(articles):
    """English articles, and seeded texts full of repeats, ties and sentences with no terms."""
    rng, words = random.Random(0), WORDS.split()

    def sentence():
        return " ".join(rng.choices(words, k=rng.randint(1, 12))).capitalize() + "!"

    made = [
        " ".join(rng.choices([sentence() for _ in range(2 * size)], k=size))
        for size in (2, 3, 3, 4, 5, 8, 8, 13, 21, 40, 70)
    ]
    apart = "Owls hoot. Owls hunt. Bees hum. Bees sting. Bees dance. It was so. Snow fell."
    return [*articles, *made, apart, "Only one sentence stands here.", "Rain! Rain! Rain!"]
