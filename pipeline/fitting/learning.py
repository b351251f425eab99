"""From articles with reference summaries to a model."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pipeline.fitting.examples import Examples, examples_of
from pipeline.fitting.networks import blank_network, fit_network
from pipeline.fitting.vocabulary import VocabularyLearner
from transforms.arrays import Offsets, Singles
from transforms.batch import Batch
from transforms.budget import make_budget
from transforms.options import SummaryOptions
from transforms.salience.evidence import gather
from transforms.salience.model import FEATURES, Model, from_bytes
from transforms.salience.prediction import Prediction, sentence_features
from transforms.salience.vocabulary import Vocabulary
from transforms.text.lexicon import Abbreviations
from transforms.text.terms import found_in

_FOLDS = 4
# So that the model does well without them, this share of articles is seen without its title, and
# one slice in this many as if in a language that has no vocabulary.
_WITHOUT_TITLE, _WITHOUT_VOCABULARY = 0.2, 8
# The budget decides which sentences the later networks see, so the slices take turns among these.
_BUDGETS = [SummaryOptions(chars=chars) for chars in (160, 300, 300, 600, 1200)]
_MOST_ROWS = 2_500_000
_NO_WORDS = Vocabulary(np.empty(0, np.uint64), np.empty((0, 4), np.float32))


# Features as [feature, item], each item's target, and the offsets that group the items by document.
Rows = tuple[Singles, np.ndarray, Offsets]


def _sentence_rows(examples: Examples, _: SummaryOptions) -> Rows:
    batch = examples.batch
    return (
        sentence_features(batch, gather(batch)),
        examples.sentences.astype(np.float32),
        batch.documents,
    )


def _stem_rows(examples: Examples, options: SummaryOptions) -> Rows:
    prediction = _predict(examples.batch, options)
    return (
        prediction.stem_features(),
        examples.stem_hits[prediction.wording.origins],
        prediction.wording.stems.documents,
    )


def _pair_rows(examples: Examples, options: SummaryOptions) -> Rows:
    prediction = _predict(examples.batch, options)
    hits = found_in(prediction.wording.pairs, examples.reference_pairs)
    return (
        prediction.pair_features(prediction.stem_odds()),
        hits,
        prediction.wording.pairs.documents,
    )


def _predict(batch: Batch, options: SummaryOptions) -> Prediction:
    return Prediction(batch, gather(batch), make_budget(batch, options))


class Stage(NamedTuple):
    network: str
    rows: Callable[[Examples, SummaryOptions], Rows]
    hidden: tuple[int, int]  # larger layers gained nothing


_STAGES = {
    "sentences": Stage("sentence_network", _sentence_rows, (32, 16)),
    "stems": Stage("stem_network", _stem_rows, (16, 8)),
    "pairs": Stage("pair_network", _pair_rows, (8, 8)),
}


def learn(
    articles: pa.Table, abbreviations: Abbreviations, seed: int, say: Callable[[str], None]
) -> Model:
    """`articles` has the columns text, title, language and reference."""
    random = np.random.default_rng(seed)
    blanks: dict[str, Any] = {name: blank_network(inputs) for name, inputs in FEATURES.items()}
    model = Model(abbreviations, _NO_WORDS, _NO_WORDS, **blanks)
    articles = articles.take(random.permutation(len(articles)))
    titles = articles["title"].take(
        pa.array(np.arange(len(articles)), mask=random.random(len(articles)) < _WITHOUT_TITLE)
    )
    articles = articles.drop_columns("title").append_column("title", titles)
    parts = np.array_split(np.arange(len(articles)), _FOLDS * _WITHOUT_VOCABULARY)
    sliced = [examples_of(articles.take(part), model) for part in parts]
    corpus = [examples for part in sliced for examples in part]

    # The networks must see vocabularies as they will meet them: learned from other documents.
    say("Learning the vocabulary.")
    learner = VocabularyLearner(corpus)
    fold_of = np.repeat(np.arange(len(parts)) // _WITHOUT_VOCABULARY, list(map(len, parts)))
    folds = [learner.learn(fold_of != fold) for fold in range(_FOLDS)]
    stems, pairs = learner.learn(fold_of >= 0)
    del learner
    vocabularies = [
        folds[number // _WITHOUT_VOCABULARY] if number % _WITHOUT_VOCABULARY else (_NO_WORDS,) * 2
        for number, part in enumerate(sliced)
        for _ in part
    ]

    for stage, (name, rows_of, hidden) in _STAGES.items():
        say(f"Fitting the network for {stage}.")
        for examples, (fold_stems, fold_pairs) in zip(corpus, vocabularies, strict=True):
            examples.batch.model = dataclasses.replace(model, stems=fold_stems, pairs=fold_pairs)
        network = fit_network(*_sample(corpus, rows_of, random), hidden, random)
        model = dataclasses.replace(model, **{name: network})  # type: ignore[arg-type]
    return from_bytes(dataclasses.replace(model, stems=stems, pairs=pairs).to_bytes())


def _sample(
    corpus: Sequence[Examples],
    rows_of: Callable[[Examples, SummaryOptions], Rows],
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Some of a stage's features and targets. Long documents count for less."""
    lessons = list(zip(corpus, itertools.cycle(_BUDGETS)))
    sizes = [np.diff(rows_of(*lesson)[2]) for lesson in lessons]
    shares = [np.minimum(1, np.sqrt(600 / examples.sizes.clip(1))) for examples in corpus]
    scale = _MOST_ROWS / max(_MOST_ROWS, sum(map(np.dot, sizes, shares)))
    features, targets = [], []
    for lesson, size, share in zip(lessons, sizes, shares, strict=True):
        kept = np.flatnonzero(random.random(size.sum()) < np.repeat(scale * share, size))
        found, target, _ = rows_of(*lesson)
        features.append(found[:, kept].T)
        targets.append(target[kept])
    return np.ascontiguousarray(np.concatenate(features)), np.concatenate(targets)
