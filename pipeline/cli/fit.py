"""`gistmill fit`"""

import posixpath
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli.flags import flags
from pipeline.cli.tables import print_table
from pipeline.fitting.options import FitOptions
from pipeline.messages import say
from pipeline.reading.options import ReadOptions
from transforms.errors import UsageError
from transforms.options import SummaryOptions

if TYPE_CHECKING:
    from pipeline.fitting.trial import Trial

_NOT_FOR_FITTING = ["method", "model", "boost", "splitter", "details", "keep_columns"]


@click.command(short_help="Learn a model from your own corpus.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", "target", metavar="MODEL", required=True, help="A file or URL.")
@flags(FitOptions, SummaryOptions, ReadOptions, omit=_NOT_FOR_FITTING)
def fit(inputs: tuple[str, ...], target: str, options: dict[str, Any]) -> None:
    """Learn which terms matter in INPUT, and write a model for --model.

    A part of the articles is held back, and on it the new model is compared with the built-in one.
    The length options apply to that comparison alone.
    """
    from pipeline.evaluation.sample import draw_sample
    from pipeline.fitting.trial import fit_and_judge
    from pipeline.store.folder import open_folder
    from transforms.salience.model import is_model

    own, summary = FitOptions.among(options), SummaryOptions.among(options)
    parent, name = posixpath.split(target)
    folder = open_folder(parent or ".")
    size = folder.sizes().get(name, 0)
    if not name or size is None or (size and not is_model(folder.read(name) or b"")):
        raise UsageError(f"{target} is not a model, so it is left alone.\nGive -o a new file name.")

    sample = draw_sample(inputs, ReadOptions.among(options), own.reference_column, own.sample)
    say(f"Using {len(sample.texts):,} of {sample.records:,} records.")
    if own.reference_column is None:
        say("With no --reference-column, the titles are the references.")
    trial = fit_and_judge(sample, summary, own.seed, say)
    folder.write(name, trial.model.data)
    say(f"Wrote {folder.shown(name)}, fitted on {trial.fitted_on:,} documents.")
    _print_verdict(trial)


def _print_verdict(trial: "Trial") -> None:
    from pipeline.evaluation.rouge import gain

    systems = {"new model": trial.new, "built-in model": trial.built_in, "lead": trial.lead}
    rows = [[name, *(f"{x:.2f}" for x in points.mean(0))] for name, points in systems.items()]
    print_table([[f"ON {len(trial.new):,} HELD BACK", "ROUGE-1", "ROUGE-2", "ROUGE-Lsum"], *rows])
    mean, low, high = gain(trial.new, trial.built_in)
    figure = f"{mean:+.2f} points (95% interval {low:+.2f} to {high:+.2f})"
    if low is not None and low > 0:
        print(f"\nThe new model is better than the built-in one: {figure}. Use it with --model.")
    else:
        print(f"\nThe new model is no better than the built-in one: {figure}. Keep the default.")
