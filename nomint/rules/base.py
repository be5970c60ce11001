"""What PART and RIPPER share: a scikit-learn classifier that is an ordered list of rules."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from nomint.errors import InputError
from nomint.rules.rows import Matcher, Rows, positions
from nomint.rules.rule import Condition, Rule, RuleText, simplified
from nomint.rules.training_set import TrainingSet


class RuleListClassifier(ClassifierMixin, BaseEstimator, ABC):
    """After `fit`, `rules_` holds the rules in order. The last has no conditions."""

    categorical_features: Sequence[int] | None
    rules_: list[Rule]

    @abstractmethod
    def _learn(self, data: TrainingSet, groups: Any) -> Iterable[Sequence[Condition]]:
        """The conditions of each rule but the last."""

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with one value in `groups` stay together in any validation of the settings."""
        X, y = validate_data(self, X, y, accept_sparse="csc", dtype=np.float64)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        data = TrainingSet(X, classes, self._categorical_columns())
        self.rules_ = counted_rules(self._learn(data, groups), data, data.all_rows)
        return self

    def _categorical_columns(self) -> list[int]:
        given = np.asarray([] if self.categorical_features is None else self.categorical_features)
        if given.dtype == np.bool_ and given.shape == (self.n_features_in_,):
            given = np.flatnonzero(given)
        if given.dtype == np.bool_ or not np.isin(given, np.arange(self.n_features_in_)).all():
            raise InputError(
                f"categorical_features must be column numbers below {self.n_features_in_}, "
                "or a mask with a value for each column"
            )
        return [int(column) for column in given]

    def apply(self, X: Any) -> NDArray[np.intp]:
        """For each row, the index in `rules_` of the rule that fires."""
        check_is_fitted(self)
        matcher = Matcher(validate_data(self, X, accept_sparse="csc", reset=False))
        fired = np.empty(matcher.size, dtype=np.intp)
        remaining = matcher.all_rows
        for index, rule in enumerate(self.rules_):
            if covered := matcher.covered(rule.conditions, remaining):
                fired[positions(covered)] = index
                remaining ^= covered
        return fired

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        fired = self.apply(X)
        return class_shares(self.rules_)[fired]

    def predict(self, X: Any) -> NDArray[Any]:
        chosen = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    def rule_texts(self, words: Callable[[Condition], str] | None = None) -> list[RuleText]:
        """The rules for reading. Without `words`, features go by their columns' names."""
        check_is_fitted(self)
        labels = self.classes_[class_shares(self.rules_).argmax(axis=1)]
        return [
            RuleText(rule.describe(words or self._words), str(label), rule.coverage, rule.precision)
            for rule, label in zip(self.rules_, labels, strict=True)
        ]

    def _words(self, condition: Condition) -> str:
        names = getattr(self, "feature_names_in_", None)
        feature = condition.feature
        return condition.describe(f"x{feature}" if names is None else names[feature])

    def get_state(self) -> dict[str, Any]:
        """What `fit` learnt, as JSON data."""
        check_is_fitted(self)
        return {
            "classes": self.classes_.tolist(),
            "n_features": self.n_features_in_,
            "feature_names": list(getattr(self, "feature_names_in_", [])),
            "rules": [rule.to_data() for rule in self.rules_],
        }

    def set_state(self, state: dict[str, Any]) -> Self:
        self.classes_ = np.array(state["classes"])
        self.n_features_in_: int = state["n_features"]
        if state["feature_names"]:
            self.feature_names_in_ = np.array(state["feature_names"], dtype=object)
        self.rules_ = [Rule.from_data(rule) for rule in state["rules"]]
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def counted_rules(
    learnt: Iterable[Sequence[Condition]], data: TrainingSet, rows: Rows
) -> list[Rule]:
    """The rules that fire on some of `rows`, with their counts, and then the default rule."""
    rules = []
    for conditions in learnt:
        if covered := data.covered(conditions, rows):
            rules.append(Rule(simplified(conditions), tuple(data.class_counts(covered))))
            rows ^= covered
    return [*rules, Rule((), tuple(data.class_counts(rows)))]


def class_shares(rules: Sequence[Rule]) -> NDArray[np.float64]:
    """Each rule's class shares, with one more row shared out as in the whole training set.

    So a rule from two rows is not certain, a majority stands, and a tie goes to the commoner class.
    """
    counts = np.array([rule.counts for rule in rules], dtype=np.float64)
    counts += counts.sum(axis=0) / counts.sum()
    return counts / counts.sum(axis=1, keepdims=True)
