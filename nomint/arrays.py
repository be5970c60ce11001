"""Names for the kinds of array that are passed around, and softmax."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]


def softmax(logits: Floats, axis: int) -> Floats:
    """SciPy has one, but importing it would add a twentieth to `nomint interpret`."""
    powers: Floats = np.exp(logits - logits.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)
