"""The options of `gistmill fit`."""

import dataclasses

from pipeline.evaluation.options import ReferenceOptions
from transforms.options import count, option


@dataclasses.dataclass(frozen=True, kw_only=True)
class FitOptions(ReferenceOptions):
    sample: int = option(20_000, count, "At most this many documents, drawn from the whole input.")
    seed: int = option(1, count, "The same seed and input give the same model.")
