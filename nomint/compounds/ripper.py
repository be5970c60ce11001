"""The paper's last model: RIPPER over the five smoothers."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from nomint.classifier import Evidence
from nomint.compounds.knowledge import Knowledge
from nomint.compounds.paper_models import two_way
from nomint.compounds.smoothers import RA_RANGE, SMOOTHER_TITLES, Smoothing
from nomint.examples import Example
from nomint.rules.examples import RuleModel
from nomint.rules.ripper import RipperClassifier
from nomint.rules.vocabulary import Features
from nomint.task import Resources


class RipperModel(RuleModel):
    def __init__(
        self,
        resources: Resources | None = None,
        smoothing: Smoothing | None = None,
        random_state: int = 0,
    ) -> None:
        self.resources = resources
        self.smoothing = smoothing
        self.random_state = random_state

    def fit(self, examples: Sequence[Example], labels: Sequence[str]) -> Self:
        kept = two_way(labels)
        return super().fit([examples[at] for at in kept], [labels[at] for at in kept])

    def features(self, examples: Sequence[Example]) -> Sequence[Features]:
        """Each smoother's score as Figure 1 has it, and from its recreated counts alone.

        On an attested pair the first five are all the same number, which leaves nothing to combine.
        """
        knowledge = Knowledge(self.resources, self.smoothing)
        columns = {}
        for kind, scores in zip(
            ("RA", "recreated RA"), knowledge.both_scores(*knowledge.pairs(examples)), strict=True
        ):
            for title, column in zip(SMOOTHER_TITLES.values(), scores.T, strict=True):
                columns[f"{title} {kind}"] = column
            columns[f"Mean {kind}"] = scores.clip(-RA_RANGE, RA_RANGE).mean(axis=1)
        rows = np.column_stack(list(columns.values())).round(2).tolist()
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def learner(self) -> RipperClassifier:
        return RipperClassifier(random_state=self.random_state)

    def explain(self, examples: Sequence[Example]) -> list[Evidence]:
        knowledge = Knowledge(self.resources, self.smoothing)
        scores = knowledge.evidence(examples, list(SMOOTHER_TITLES))
        return [rule + each for rule, each in zip(super().explain(examples), scores, strict=True)]
