"""Fitting a `Network` with scikit-learn."""

import warnings
from collections.abc import Sequence

import numpy as np

from tdtlab.interfaces import Floats
from tdtlab.models.network import Network

_UNITS = 16


def linear(inputs: Sequence[str], name: str, slope: float, zero_at: float) -> Network:
    """slope * (one input - zero_at), for an input that is never negative. Training starts from such a rule."""
    weights = np.array([[each == name] for each in inputs], np.float32)
    return Network(weights, np.zeros(1, np.float32), np.array([slope], np.float32), -slope * zero_at)


def fit(inputs: Floats, targets: np.ndarray, weights: Floats, *, members: int, penalty: float, seed: int) -> Network:
    """The mean of a few networks, as one. It gives log odds if the targets are booleans.

    Each member draws its own rows by the roots of their weights, which leaves weights that differ less.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    mean, deviation = inputs.mean(axis=0, dtype=float), inputs.std(axis=0, dtype=float) + 1e-6
    deviation[np.ptp(inputs, axis=0) == 0] = np.inf  # or else its untrained weights would be scaled up a millionfold
    standard = ((inputs - mean) / deviation).astype(np.float32)
    chances = np.sqrt(np.minimum(weights, np.quantile(weights, 0.9)))
    kind = MLPClassifier if targets.dtype == bool else MLPRegressor
    fitted, random = [], np.random.default_rng(seed)
    for _ in range(members):
        rows = random.choice(len(targets), len(targets), p=chances / chances.sum())
        left = weights[rows] / chances[rows]
        member = kind(
            hidden_layer_sizes=(_UNITS,),
            alpha=penalty,
            batch_size=min(512, len(rows)),
            learning_rate_init=3e-3,
            max_iter=5,
            random_state=random.integers(2**31),
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it stops early on purpose
            fitted.append(member.fit(standard[rows], targets[rows], (left / left.mean()).astype(np.float32)))

    hidden = np.hstack([member.coefs_[0] for member in fitted]) / deviation[:, None]
    biases = np.hstack([member.intercepts_[0] for member in fitted]) - mean @ hidden
    output = np.hstack([member.coefs_[1][:, 0] for member in fitted]) / members
    return Network(hidden, biases, output, float(np.mean([member.intercepts_[1] for member in fitted])))
