"""Kernel ridge regression, whose leave-one-out scores come with the fit at little cost."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_solve, cholesky, lapack

from nomint.arrays import Floats
from nomint.compounds.space import STEP, Points

GAMMA = 0.6
RIDGE = 0.1
# A fit needs memory by the square of its items, so more than this are fitted in parts.
LARGEST_FIT = 10_000


def kernel(points: Points, centres: Points) -> NDArray[np.float32]:
    """A Gaussian kernel, plus 1 for an intercept."""
    left = points.astype(np.float32)
    right = left if centres is points else centres.astype(np.float32)
    values: NDArray[np.float32] = left @ right.T
    values *= 2
    values -= np.einsum("ij,ij->i", left, left)[:, None]
    values -= np.einsum("ij,ij->i", right, right)
    values *= GAMMA * STEP**2
    np.exp(values, out=values)
    values += 1
    return values


def fit_ridge(points: Points, targets: Floats, seed: int) -> tuple[Floats, Floats]:
    """Each point's weights, and the scores that it would get if it were left out of the fit."""
    weights, left_out = np.empty_like(targets), np.empty_like(targets)
    order = np.random.default_rng(seed).permutation(len(points))
    parts = np.array_split(order, -(-len(points) // LARGEST_FIT))
    for part in map(np.sort, parts):
        solved, inverse_diagonal = _solve(points[part], targets[part])
        weights[part] = solved / len(parts)
        left_out[part] = targets[part] - solved / inverse_diagonal[:, None]
    return weights, left_out


def _solve(points: Points, targets: Floats) -> tuple[Floats, Floats]:
    gram = kernel(points, points)
    gram[np.diag_indices_from(gram)] += RIDGE
    # The matrix is symmetric, and LAPACK works on its transpose without making a copy.
    factor = cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
    solved = cho_solve((factor, True), targets.astype(np.float32), check_finite=False)
    inverse, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
    return solved, np.einsum("ij,ij->j", inverse, inverse)
