"""Accuracy, F1 and the confusion matrix of one model's labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from nomint.errors import InputError


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix, with gold in rows."""

    labels: list[str]
    rows: list[list[int]]

    @property
    def items(self) -> int:
        return sum(map(sum, self.rows))

    @property
    def correct(self) -> int:
        return sum(row[at] for at, row in enumerate(self.rows))

    @property
    def accuracy(self) -> float:
        return self.correct / self.items

    @property
    def support(self) -> dict[str, int]:
        """The number of gold items with each label."""
        return dict(zip(self.labels, map(sum, self.rows), strict=True))


@dataclass(frozen=True)
class Score(Confusion):
    """A figure with no denominator, such as the precision of a label never predicted, is None."""

    precision: dict[str, float | None]
    recall: dict[str, float | None]
    f1: dict[str, float | None]

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the labels that occur in the gold."""
        in_gold = [self.f1[label] or 0.0 for label, items in self.support.items() if items]
        return sum(in_gold) / len(in_gold)

    def as_json(self) -> dict[str, Any]:
        return {
            "items": self.items,
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "precision": self.precision,
            "recall": self.recall,
            "f1": {label: f1 or 0.0 for label, f1 in self.f1.items()},
            "confusion": {"labels": self.labels, "rows": self.rows},
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        precision, recall = stored["precision"], stored["recall"]
        f1 = {
            label: None if precision[label] is recall[label] is None else value
            for label, value in stored["f1"].items()
        }
        return cls(**stored["confusion"], precision=precision, recall=recall, f1=f1)


def score(gold: Sequence[str], predicted: Sequence[str], labels: Sequence[str]) -> Score:
    """The matrix lists all of `labels`, in their order, whether predicted or not."""
    if not len(gold):
        raise InputError("there are no items to score")
    if unlisted := {*gold, *predicted} - set(labels):
        raise ValueError(f"labels outside the matrix: {sorted(unlisted)}")
    pairs = Counter(zip(gold, predicted, strict=True))
    rows = [[pairs[label, given] for given in labels] for label in labels]
    precision, recall, f1 = {}, {}, {}
    for label, row, column in zip(labels, rows, zip(*rows, strict=True), strict=True):
        right, in_gold, given = pairs[label, label], sum(row), sum(column)
        precision[label] = right / given if given else None
        recall[label] = right / in_gold if in_gold else None
        f1[label] = 2 * right / (given + in_gold) if given + in_gold else None
    return Score(list(labels), rows, precision, recall, f1)
