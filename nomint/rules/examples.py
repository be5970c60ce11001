"""The adapter from `Example`s to either rule learner."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nomint.classifier import Evidence, ExampleClassifier
from nomint.errors import InputError
from nomint.examples import Example
from nomint.rules.base import RuleListClassifier, class_shares
from nomint.rules.rule import RuleText
from nomint.rules.vocabulary import Features, Vocabulary


class RuleModel(ExampleClassifier):
    """A list of rules over named features. A subclass supplies `features` and `learner`."""

    @abstractmethod
    def features(self, examples: Sequence[Example]) -> Sequence[Features]:
        """Each example's features, under the names that the rules will show."""

    @abstractmethod
    def learner(self) -> RuleListClassifier:
        """A new, unfitted learner. Its `categorical_features` are set from the features."""

    def fit(self, examples: Sequence[Example], labels: Sequence[str]) -> Self:
        if not len(examples):
            raise InputError("There are no labelled examples to learn rules from")
        rows = self.features(examples)
        self.vocabulary_ = Vocabulary.of(rows)
        self.learner_ = self.learner()
        self.learner_.set_params(categorical_features=self.vocabulary_.categorical_columns)
        groups = [example.document or example.lemmas for example in examples]
        matrix = self.vocabulary_.matrix(rows)
        self.learner_.fit(matrix, labels, groups=groups)
        self.fired_in_training_ = self.learner_.apply(matrix)
        self.classes_ = self.learner_.classes_
        return self

    @property
    def n_features_(self) -> int:
        return len(self.vocabulary_.names)

    def fired(self, examples: Sequence[Example]) -> NDArray[np.intp]:
        """For each example, the index in `rule_texts()` of the rule that decides it."""
        if not len(examples):
            return np.empty(0, dtype=np.intp)
        return self.learner_.apply(self.vocabulary_.matrix(self.features(examples)))

    def predict_proba(self, examples: Sequence[Example]) -> NDArray[np.float64]:
        return class_shares(self.learner_.rules_)[self.fired(examples)]

    def rule_texts(self) -> list[RuleText]:
        return self.learner_.rule_texts(self.vocabulary_.words)

    def explain(self, examples: Sequence[Example]) -> list[Evidence]:
        by_rule = [_evidence(rule, number) for number, rule in enumerate(self.rule_texts(), 1)]
        return [list(by_rule[index]) for index in self.fired(examples).tolist()]

    def get_state(self) -> dict[str, Any]:
        return {"vocabulary": asdict(self.vocabulary_), "learner": self.learner_.get_state()}

    def set_state(self, state: dict[str, Any]) -> Self:
        self.vocabulary_ = Vocabulary(**state["vocabulary"])
        self.learner_ = self.learner().set_state(state["learner"])
        self.classes_ = self.learner_.classes_
        return self


def _evidence(rule: RuleText, number: int) -> Evidence:
    right = round(rule.precision * rule.coverage)
    return [
        (f"Rule {number}", f"{rule.text} → {rule.label}"),
        ("On the items that it was learnt from", f"right on {right:,} of {rule.coverage:,}"),
    ]
