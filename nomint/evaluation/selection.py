"""The order in which unlabelled examples would teach a model most."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

POOL = 10_000
"""How many examples the model chooses among: the first ones of a random order."""

# Chosen on seeds from 101 up, which benchmarks/active_learning.py does not report.
TILT = 0.5
SMALLEST_SHARE = 0.002
REPEAT_DISCOUNT = 0.85


def most_useful_first(probabilities: NDArray[np.float64], lemmas: Sequence[str]) -> list[int]:
    """Row numbers, from the example that the model is least sure of.

    Rare labels are first made likelier. Otherwise a model that has seen few of one is never torn
    over it, and never finds more. Each earlier example of a lemma makes the next worth less.
    """
    tilted = probabilities / (probabilities.mean(axis=0) + SMALLEST_SHARE) ** TILT
    worth = 1 - tilted.max(axis=1) / tilted.sum(axis=1)
    earlier: Counter[str] = Counter()
    for at in np.argsort(-worth, kind="stable"):
        worth[at] *= REPEAT_DISCOUNT ** earlier[lemmas[at]]
        earlier[lemmas[at]] += 1
    return np.argsort(-worth, kind="stable").tolist()
