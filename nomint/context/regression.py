"""A logistic regression on an encoder's vectors, kept as plain arrays."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nomint.arrays import Floats, Ints, softmax

NEVER_SEEN_LOGIT = -12.0


@dataclass
class VectorRegression:
    """Its state is `vars(self)`. The standardisation of the vectors is folded into the weights."""

    weights: NDArray[np.float32]
    """A row for each dimension and a column for each class."""
    intercepts: Floats

    @classmethod
    def fit(
        cls,
        vectors: NDArray[Any],
        classes: Ints,
        n_classes: int,
        c: float,
        emphasis: Floats | float = 1.0,
        item_weights: Floats | None = None,
        tolerance: float = 1e-3,
    ) -> Self:
        """`emphasis` multiplies each standardised dimension: a lower one is regularised more."""
        # Imported late, since a stored model has no need of them.
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        weights = np.zeros((vectors.shape[1], n_classes), np.float32)
        intercepts = np.full(n_classes, NEVER_SEEN_LOGIT)
        present = np.unique(classes)
        intercepts[present] = 0
        if len(present) > 1:
            mean = vectors.mean(axis=0, dtype=np.float64)
            # In place and in single precision, since copies would take as long as the fit.
            scaled = vectors - mean.astype(np.float32)
            spread = np.sqrt(np.einsum("ij,ij->j", scaled, scaled) / len(scaled))
            scale = (emphasis / np.where(spread > 1e-6, spread, 1)).astype(np.float32)
            scaled *= scale
            regression = LogisticRegression(C=c, tol=tolerance, max_iter=200)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                regression.fit(scaled, classes, item_weights)
            # Of two classes, only the second has weights.
            scored = present[-len(regression.coef_) :]
            weights[:, scored] = (regression.coef_ * scale).T
            intercepts[scored] = regression.intercept_ - mean @ weights[:, scored]
        return cls(weights, intercepts)

    def probabilities(self, vectors: NDArray[Any]) -> Floats:
        found: Floats = softmax(vectors.astype(np.float64) @ self.weights + self.intercepts, axis=1)
        return found
