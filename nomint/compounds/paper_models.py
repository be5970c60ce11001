"""The paper's RA decision under each smoother, as a classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from nomint.arrays import Floats
from nomint.classifier import Evidence, ExampleClassifier
from nomint.compounds.knowledge import Knowledge
from nomint.compounds.smoothers import Smoothing, means_object
from nomint.compounds.tuples import ARGUMENTS
from nomint.examples import Example
from nomint.task import Resources


class SmootherModel(ExampleClassifier):
    """Figure 1. It learns nothing from training but which of its two labels are in use."""

    def __init__(
        self,
        method: str = "confusion",
        resources: Resources | None = None,
        smoothing: Smoothing | None = None,
    ) -> None:
        self.method = method
        self.resources = resources
        self.smoothing = smoothing

    def fit(self, examples: Sequence[Example], labels: Sequence[str]) -> Self:
        self.classes_ = np.unique([labels[at] for at in two_way(labels)])
        return self

    def predict_proba(self, examples: Sequence[Example]) -> Floats:
        if len(self.classes_) == 1:
            return np.ones((len(examples), 1))
        knowledge = Knowledge(self.resources, self.smoothing)
        scores, j = knowledge.scores(examples, [self.method])[:, 0], knowledge.smoothing.j
        # With j = 0 this is equation 6. Otherwise even odds move to where the decision changes.
        odds = 2.0 ** (scores - j)
        odds = np.where(means_object(scores, j), np.maximum(odds, 1), odds)
        return np.column_stack([odds / (1 + odds), 1 / (1 + odds)])

    def explain(self, examples: Sequence[Example]) -> list[Evidence]:
        return Knowledge(self.resources, self.smoothing).evidence(examples, [self.method])

    def get_state(self) -> dict[str, Any]:
        return {"classes": self.classes_}

    def set_state(self, state: dict[str, Any]) -> Self:
        self.classes_ = state["classes"]
        return self


def two_way(labels: Sequence[str]) -> Sequence[int]:
    """Where the SUBJ and OBJ labels are. With none, a model can only repeat what it was given."""
    return [at for at, label in enumerate(labels) if label in ARGUMENTS] or range(len(labels))
