"""Accuracy, F1 and the confusion matrix of one model's labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nomint.errors import InputError
from nomint.evaluation.significance import wilson_interval


@dataclass(frozen=True)
class Score:
    """A confusion matrix with gold in rows, and every figure that follows from it.

    A figure with no denominator, such as the precision of a label never predicted, is None.
    """

    labels: list[str]
    rows: list[list[int]]

    @property
    def items(self) -> int:
        return sum(map(sum, self.rows))

    @property
    def correct(self) -> int:
        return sum(self._hits.values())

    @property
    def accuracy(self) -> float:
        return self.correct / self.items

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.correct, self.items)

    @property
    def support(self) -> dict[str, int]:
        """The number of gold items with each label."""
        return dict(zip(self.labels, map(sum, self.rows), strict=True))

    @property
    def precision(self) -> dict[str, float | None]:
        return self._hit_shares(self._predicted)

    @property
    def recall(self) -> dict[str, float | None]:
        return self._hit_shares(self.support)

    @property
    def f1(self) -> dict[str, float | None]:
        predicted = self._predicted
        return self._hit_shares({k: (n + predicted[k]) / 2 for k, n in self.support.items()})

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the labels that occur in the gold."""
        f1 = self.f1
        in_gold = [f1[label] or 0.0 for label, items in self.support.items() if items]
        return sum(in_gold) / len(in_gold)

    def as_json(self) -> dict[str, Any]:
        return {
            "items": self.items,
            "accuracy": self.accuracy,
            "accuracy_ci": list(self.interval),
            "macro_f1": self.macro_f1,
            "precision": self.precision,
            "recall": self.recall,
            "f1": {label: f1 or 0.0 for label, f1 in self.f1.items()},
            "confusion": {"labels": self.labels, "rows": self.rows},
        }

    @property
    def _hits(self) -> dict[str, int]:
        return {label: self.rows[at][at] for at, label in enumerate(self.labels)}

    @property
    def _predicted(self) -> dict[str, int]:
        return {label: sum(row[at] for row in self.rows) for at, label in enumerate(self.labels)}

    def _hit_shares(self, totals: "dict[str, int] | dict[str, float]") -> dict[str, float | None]:
        return {k: hits / totals[k] if totals[k] else None for k, hits in self._hits.items()}


def score(gold: Sequence[str], predicted: Sequence[str], labels: Sequence[str]) -> Score:
    """The matrix lists all of `labels`, in their order, whether predicted or not."""
    pairs = Counter(zip(gold, predicted, strict=True))
    if not pairs:
        raise InputError("there are no items to score")
    if unlisted := {label for pair in pairs for label in pair} - set(labels):
        raise ValueError(f"labels outside the matrix: {sorted(unlisted)}")
    return Score(list(labels), [[pairs[row, column] for column in labels] for row in labels])
