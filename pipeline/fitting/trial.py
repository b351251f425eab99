"""Fitting on most of a sample, and judging the model on the rest."""

import dataclasses
from collections.abc import Callable

import pyarrow as pa
from threadpoolctl import threadpool_limits

from pipeline.evaluation.rouge import Rouge
from pipeline.evaluation.sample import Sample
from pipeline.fitting.abbreviations import learn_abbreviations
from pipeline.fitting.learning import learn
from transforms.arrays import Floats
from transforms.engine import Engine
from transforms.errors import GistmillError
from transforms.options import SummaryOptions
from transforms.salience.model import Model
from transforms.text.cleaning import clean
from transforms.text.language import find_languages, language_index
from transforms.text.lexicon import LANGUAGES, load_lexicon

FEWEST_ARTICLES = 50
_HELD_BACK_SHARE, _MOST_HELD_BACK = 0.15, 1000


@dataclasses.dataclass(frozen=True)
class Trial:
    model: Model
    fitted_on: int
    # ROUGE as [held-back document, metric]
    new: Floats
    built_in: Floats
    lead: Floats


def fit_and_judge(
    sample: Sample, options: SummaryOptions, seed: int, say: Callable[[str], None]
) -> Trial:
    count = len(sample.texts)
    if count < FEWEST_ARTICLES:
        raise GistmillError(
            f"Only {count} of the input's {sample.records:,} records have a text and a reference, "
            f"and fitting needs {FEWEST_ARTICLES}.\nGive more articles: a thousand do better."
        )
    default = language_index(options.language or "")
    found = find_languages(clean(sample.texts)[0], load_lexicon(), sample.codes, default)
    codes = pa.array(LANGUAGES, pa.large_string()).take(found)
    columns = [sample.texts, sample.titles, codes, sample.references]
    articles = pa.table(columns, ["text", "title", "language", "reference"])

    # The sample is in random order.
    held = min(int(count * _HELD_BACK_SHARE), _MOST_HELD_BACK)
    fitted = articles[held:]
    say("Learning abbreviations.")
    abbreviations = learn_abbreviations(fitted["text"].to_pylist(), fitted["language"].to_pylist())
    # The matrices are too small for threads, which would also make the result vary with the cores.
    with threadpool_limits(1):
        model = learn(fitted, abbreviations, seed, say)

    rouge = Rouge(sample.references[:held].to_pylist(), codes[:held].to_pylist())

    def judge(method: str, model: Model | None = None) -> Floats:
        engine = Engine(dataclasses.replace(options, method=(method,)), model)
        outcomes = engine.run(*(column[:held] for column in columns[:3]))
        return rouge([text for outcome in outcomes for text in outcome.summaries().to_pylist()])

    return Trial(model, len(fitted), judge("salience", model), judge("salience"), judge("lead"))
