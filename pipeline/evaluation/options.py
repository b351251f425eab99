"""The options of `gistmill evaluate`."""

import dataclasses

from transforms.options import Options, count, option, text, texts


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReferenceOptions(Options):
    reference_column: str | None = option(
        None, text, "The column of summaries written by people. Default: titles.", metavar="NAME"
    )


@dataclasses.dataclass(frozen=True, kw_only=True)
class EvaluationOptions(ReferenceOptions):
    method: tuple[str, ...] = option(
        (),
        texts,
        "A method to compare; repeat it. A+B is a blend. Default: all but entities.",
        metavar="NAME[:KEY=VALUE,...]",
    )
    sample: int = option(2000, count, "At most this many documents, drawn from the whole input.")
