"""Kernel ridge regression: each training item votes for its label, the more the nearer it is."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular

from nomint.arrays import Floats
from nomint.context.space import Points, Space

GAMMA = 1.2
RIDGE = 0.1
BATCH = 1000
SHARPNESS = 3.0


def fit_kernel(
    space: Space, points: Points, targets: Floats, cuts: Sequence[int] = ()
) -> tuple[Floats, list[Floats]]:
    """Each point's weights, and held-out scores for the points between each cut and the next.

    Those are the scores from a fit on the points before the cut. They cost next to nothing, since
    the top left of a Cholesky factor is the factor of those points alone.
    """
    gram = np.zeros((len(points), len(points)), np.float32)
    for rows in batches(len(points)):
        gram[rows, : rows.stop] = kernel(space.similarities(points[rows], points[: rows.stop]))
    gram[np.diag_indices_from(gram)] += RIDGE
    # LAPACK works on the transpose without making a copy.
    upper = cholesky(gram.T, overwrite_a=True, check_finite=False)
    half = solve_triangular(upper, targets.astype(np.float32), trans="T", check_finite=False)
    held_out = [upper[:start, start:end].T @ half[:start] for start, end in pairwise(cuts)]
    return solve_triangular(upper, half, check_finite=False), held_out


def kernel(similarities: NDArray[np.float32]) -> NDArray[np.float32]:
    """It rises with the similarity, and has 1 added for an intercept."""
    values = similarities - 1
    values *= GAMMA
    np.exp(values, out=values)
    values += 1
    return values


def sharpness(n_classes: int) -> float:
    """The scores are roughly logits when multiplied by this."""
    return SHARPNESS * math.log(n_classes)


def batches(count: int) -> Iterator[slice]:
    return (slice(start, start + BATCH) for start in range(0, count, BATCH))
