"""The order in which unlabelled examples would teach a model most."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

POOL = 10_000
"""How many examples the model chooses among: the first ones of a random order."""
REPEAT_DISCOUNT = 0.7


def most_useful_first(probabilities: NDArray[np.float64], lemmas: Sequence[str]) -> list[int]:
    ordered = np.sort(probabilities, axis=1)
    worth = 1 - ordered[:, -1]
    seen: Counter[str] = Counter()
    for at in np.argsort(-worth, kind="stable"):
        worth[at] *= REPEAT_DISCOUNT ** seen[lemmas[at]]
        seen[lemmas[at]] += 1
    return np.argsort(-worth, kind="stable").tolist()
