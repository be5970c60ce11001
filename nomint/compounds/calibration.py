"""Turn scores and context cues into probabilities, by a logistic regression with a prior.

The prior believes the scores as they stand and the cues as grammar has them. So a few dozen items,
or a label with a single item, still give sensible probabilities, and more data overrules it.
"""

from collections.abc import Sequence

import numpy as np

from nomint.arrays import Floats, softmax
from nomint.compounds.context import CUES

SCORE_WEIGHT = 4.0
# The prior's standard deviations.
SCORE_SPREAD, CUE_SPREAD, INTERCEPT_SPREAD = 1.0, 0.5, 0.7


def fit_calibration(scores: Floats, cues: Floats, gold: Floats, labels: Sequence[str]) -> Floats:
    """The weights for `probabilities`. `scores` must come from fits that left their item out."""
    # These are slow to import, and only training needs them.
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    cue_priors = [[prior.get(label, 0.0) for label in labels] for prior in CUES.values()]
    prior = np.vstack([SCORE_WEIGHT * np.eye(len(labels)), cue_priors, np.zeros(len(labels))])
    spreads = np.repeat([SCORE_SPREAD, CUE_SPREAD, INTERCEPT_SPREAD], [len(labels), len(CUES), 1])
    inputs = _inputs(scores, cues)

    def weights_at(offsets: Floats) -> Floats:
        weights: Floats = prior + spreads[:, None] * offsets.reshape(prior.shape)
        return weights

    def loss(offsets: Floats) -> tuple[float, Floats]:
        logs = log_softmax(inputs @ weights_at(offsets), axis=1)
        slope = spreads[:, None] * (inputs.T @ (np.exp(logs) - gold))
        return offsets @ offsets / 2 - (gold * logs).sum(), offsets + slope.ravel()

    return weights_at(minimize(loss, np.zeros(prior.size), jac=True, method="L-BFGS-B").x)


def probabilities(scores: Floats, cues: Floats, weights: Floats) -> Floats:
    calibrated: Floats = softmax(_inputs(scores, cues) @ weights, axis=1)
    return calibrated


def _inputs(scores: Floats, cues: Floats) -> Floats:
    return np.hstack([scores, cues, np.ones((len(scores), 1))])
