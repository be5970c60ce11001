"""Which gold labels are probably wrong."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def doubt(probabilities: NDArray[np.float64], gold: NDArray[Any]) -> NDArray[np.float64]:
    """From -1 to 1: how much likelier than the gold label its strongest rival is.

    `gold` holds column numbers. The probabilities must come from models that never saw the row.
    """
    is_gold = np.arange(probabilities.shape[1]) == gold[:, None]
    return np.where(is_gold, 0, probabilities).max(axis=1) - probabilities[is_gold]


def most_doubted_first(probabilities: NDArray[np.float64], gold: NDArray[Any]) -> NDArray[np.intp]:
    return np.argsort(-doubt(probabilities, gold), kind="stable")
