"""Join several learners' probabilities into calibrated ones."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from nomint.arrays import Floats, Ints, softmax

POWER_PRIOR = 5.0


def pooled(opinions: Floats, powers: Sequence[float]) -> Floats:
    """The product of the learners' probabilities, each to its power, scaled to sum to 1.

    `opinions` has the logarithms of each learner's probabilities.
    """
    return softmax(np.tensordot(powers, opinions, axes=1), axis=1)


def log_likelihood(probabilities: Floats, classes: Ints) -> float:
    # A label that its one fold took out of training must not outweigh all the others.
    return float(np.log(probabilities[np.arange(len(classes)), classes] + 1e-4).sum())


def best_powers(opinions: Floats, classes: Ints, usual: Sequence[float]) -> list[float]:
    """Those that fit held-out predictions best, drawn toward `usual` while these are few."""

    def loss(powers: Floats) -> float:
        fit = log_likelihood(pooled(opinions, powers.tolist()), classes)
        return POWER_PRIOR * float((np.log(powers / usual) ** 2).sum()) - fit

    return minimize(loss, np.array(usual), bounds=[(0.05, 3)] * len(usual)).x.tolist()
