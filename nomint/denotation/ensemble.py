"""The two learners behind `best`, averaged: a regression on cues, and boosted trees."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from nomint.arrays import Floats, Ints
from nomint.denotation.best_features import Inputs
from nomint.denotation.boosting import Trees
from nomint.denotation.cues import Codes, Weights, design_matrix, repeated_cues
from nomint.denotation.label_shares import LabelShares

FEWEST_FOR_TREES = 300


@dataclass
class Ensemble:
    known: Codes
    weights: Weights
    shares: list[LabelShares]
    """The first is by lemma."""
    trees: Trees | None

    @classmethod
    def fit(cls, inputs: Inputs, classes: Ints, n_classes: int, groups: Ints, seed: int) -> Self:
        known = repeated_cues(inputs.cues)
        matrix = design_matrix(known, inputs.cues, inputs.linear_numbers)
        weights = Weights.fit(matrix, classes, n_classes, _regularization(len(classes)), seed)

        shares, numbers = [], [inputs.tree_numbers]
        for keys, counted in inputs.shared():
            votes = np.eye(n_classes)[classes] * counted[:, None]
            shares.append(LabelShares.fit(keys, votes))
            numbers.append(shares[-1].without_own_group(keys, votes, groups))
        trees = None
        if len(classes) >= FEWEST_FOR_TREES and len(set(classes)) > 1:
            trees = Trees.fit(np.hstack(numbers), classes, n_classes, seed)
        return cls(known, weights, shares, trees)

    def probabilities(self, inputs: Inputs) -> Floats:
        matrix = design_matrix(self.known, inputs.cues, inputs.linear_numbers)
        linear = self.weights.probabilities(matrix)
        if self.trees is None:
            return linear
        shares = [s.of(keys) for s, (keys, _) in zip(self.shares, inputs.shared(), strict=True)]
        return (linear + self.trees.probabilities(np.hstack([inputs.tree_numbers, *shares]))) / 2

    def get_state(self) -> dict[str, Any]:
        state = {"known": self.known, "n_shares": len(self.shares)}
        for at, shares in enumerate(self.shares):
            state |= nested(f"shares{at}", vars(shares))
        trees = vars(self.trees) if self.trees else {}
        return state | nested("weights", vars(self.weights)) | nested("trees", trees)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        trees = part("trees", state)
        return cls(
            state["known"],
            Weights(**part("weights", state)),
            [LabelShares(**part(f"shares{at}", state)) for at in range(state["n_shares"])],
            Trees(**trees) if trees else None,
        )


def _regularization(n_items: int) -> float:
    """scikit-learn's C multiplies the summed loss, so the best value falls as the items grow."""
    return float(0.12 * (16_000 / n_items) ** 0.2)


def nested(name: str, state: dict[str, Any]) -> dict[str, Any]:
    """A stored state is flat, so each part's entries carry its name."""
    return {f"{name}.{key}": value for key, value in state.items()}


def part(name: str, state: dict[str, Any]) -> dict[str, Any]:
    prefix = f"{name}."
    return {key.removeprefix(prefix): v for key, v in state.items() if key.startswith(prefix)}
