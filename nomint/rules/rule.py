"""The rules that both learners give. In a list of them, the first that holds decides."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

COMPARISONS = {"<=": operator.le, ">": operator.gt, "==": operator.eq}
COMPARISON_WORDS = {"<=": "is at most", ">": "is above", "==": "is"}


class Condition(NamedTuple):
    feature: int
    comparison: str
    """One of `COMPARISONS`. A binary feature is compared with 0.5, and a category by `==`."""
    value: float

    def describe(self, name: str) -> str:
        return f"{name} {COMPARISON_WORDS[self.comparison]} {str(self.value).removesuffix('.0')}"


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    counts: tuple[int, ...]
    """For each class, the training rows that this rule is the first to cover."""

    @property
    def coverage(self) -> int:
        return sum(self.counts)

    @property
    def precision(self) -> float:
        return max(self.counts) / self.coverage if self.coverage else 0.0

    def describe(self, words: Callable[[Condition], str]) -> str:
        return " and ".join(map(words, self.conditions)) or "any other case"

    def to_data(self) -> dict[str, Any]:
        return {"conditions": [list(each) for each in self.conditions], "counts": list(self.counts)}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls(tuple(Condition(*each) for each in data["conditions"]), tuple(data["counts"]))


class RuleText(NamedTuple):
    text: str
    label: str
    coverage: int
    """The number of training items that this rule is the first to cover."""
    precision: float
    """The share of those that have its label."""


def simplified(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """Only the last bound on each side of a feature, which a learner always makes the tightest."""
    return tuple({(each.feature, each.comparison): each for each in conditions}.values())


def threshold_between(low: float, high: float) -> float:
    """A short number near the middle, so that a rule as printed is the rule as applied."""
    middle = low / 2 + high / 2
    for digits in range(1, 18):
        rounded = float(f"{middle:.{digits}g}")
        if low <= rounded < high and abs(rounded - middle) <= high / 4 - low / 4:
            return rounded
    return low
