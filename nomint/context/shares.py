"""Let the labels say how much each block counts toward the similarity of two items."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import inv
from scipy.optimize import minimize
from scipy.special import log_softmax

from nomint.arrays import Floats, softmax
from nomint.context.features import Description
from nomint.context.kernel import GAMMA, RIDGE, kernel, sharpness
from nomint.context.space import Space, Vectors

MOST_ITEMS = 600
"""Each step needs time by the cube of the items, and this many are enough for twenty numbers."""
MOST_STEPS = 6
SHARE_PRIOR = 1.5
"""How firmly the logarithm of each share is drawn toward its usual value."""


def with_fitted_shares(
    space: Space, vectors: Vectors, descriptions: Sequence[Description], targets: Floats
) -> Space:
    """The shares are those with which each training item is best predicted from the others."""
    # Spread out, because the items of one document come together.
    rows = np.linspace(0, len(targets) - 1, min(len(targets), MOST_ITEMS)).round().astype(int)
    vectors = {name: vectors[name][rows] for name in space.widths}
    descriptions = [descriptions[at] for at in rows]
    by_block = np.array([_similarities(name, vectors, descriptions) for name in space.shares])
    usual = np.log(list(space.shares.values()))

    def loss(changes: Floats) -> tuple[float, Floats]:
        shares = softmax(usual + changes, axis=0)
        mixed = np.tensordot(shares.astype(np.float32), by_block, axes=1)
        value, by_similarity = leave_one_out_loss(mixed, targets[rows])
        by_share = np.tensordot(by_block, by_similarity, axes=2)
        gradient = shares * (by_share - shares @ by_share)
        prior = SHARE_PRIOR * float(changes @ changes) / 2
        return value + prior, gradient + SHARE_PRIOR * changes

    start, options = np.zeros(len(usual)), {"maxiter": MOST_STEPS}
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
    shares = softmax(usual + found.x, axis=0).tolist()
    return replace(space, shares=dict(zip(space.shares, shares, strict=True)))


def _similarities(
    name: str, vectors: Vectors, descriptions: Sequence[Description]
) -> NDArray[np.float32]:
    """Between every two items, by one block of vectors or one group of features alone."""
    block = {name: vectors[name]} if name in vectors else {}
    group = [{name: each.get(name, {})} for each in descriptions]
    space = Space.of(block, group)
    points = space.points(block, group)
    return space.similarities(points, points)


def leave_one_out_loss(
    similarities: NDArray[np.float32], targets: Floats
) -> tuple[float, NDArray[np.float32]]:
    """The log loss of each item's scores from a fit without it, and its gradient.

    No such fit is made, since the inverse of the whole kernel gives all their scores.
    """
    targets = targets.astype(np.float32)
    gram, scale = kernel(similarities), sharpness(targets.shape[1])
    inverse = inv(gram + RIDGE * np.eye(len(gram), dtype=np.float32), assume_a="pos")
    weights, diagonal = inverse @ targets, inverse.diagonal()[:, None]
    logs = log_softmax(scale * (targets - weights / diagonal), axis=1)
    by_score = scale * (np.exp(logs) - targets)
    by_gram = inverse @ (by_score / diagonal) @ weights.T
    by_gram -= inverse * (by_score * weights / diagonal**2).sum(axis=1) @ inverse
    return -float((logs * targets).sum()), by_gram * (gram - 1) * GAMMA
