"""Fitting one network with scikit-learn."""

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from transforms.arrays import Singles
from transforms.salience.network import GROUP, Network

# Steps of Adam at each learning rate. A small corpus takes fewer, so as not to be learned by heart.
_SCHEDULE = ((0.005, 8000), (0.0015, 6000), (0.0003, 4000))
_BATCH, _MOST_PASSES = 512, 4


def blank_network(features: int) -> Network:
    """One that gives 0 for everything, to stand in until the real one is fitted."""
    shapes = (GROUP, features + 1), (GROUP, GROUP + 1), (1, GROUP + 1)
    return Network(*(np.zeros(shape, np.float32) for shape in shapes))


def fit_network(
    features: Singles, targets: np.ndarray, hidden: tuple[int, int], random: np.random.Generator
) -> Network:
    """From features[item, feature]. For true-or-false targets it gives the log of the odds."""
    mean, deviation = features.mean(0, np.float64), features.std(0, np.float64)
    # A feature that never varied, such as the title's when there were none, must not count later.
    scale = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 1e-6)
    features -= mean
    features *= scale

    classifies = targets.dtype == np.bool_
    size = min(_BATCH, max(len(targets) // 200, 1))
    learner = (MLPClassifier if classifies else MLPRegressor)(
        hidden_layer_sizes=hidden,
        alpha=0.01,
        batch_size=size,
        shuffle=False,
        random_state=int(random.integers(1 << 31)),
    )
    for rate, steps in _SCHEDULE:
        learner.set_params(learning_rate_init=rate)
        vars(learner).pop("_optimizer", None)  # or it would keep the old rate
        total = min(steps * size, _MOST_PASSES * len(targets))
        for rows in np.array_split(random.integers(len(targets), size=total), total // 200_000 + 1):
            extra = {"classes": [False, True]} if classifies else {}
            learner.partial_fit(features[rows], targets[rows], **extra)

    weights, biases = [w.T.astype(np.float64) for w in learner.coefs_], list(learner.intercepts_)
    weights[0] *= scale
    biases[0] = biases[0] - weights[0] @ mean
    layers = zip(weights, biases, strict=True)
    return Network(*(np.ascontiguousarray(np.column_stack(layer), np.float32) for layer in layers))
