"""Who gave which label to which item, as arrays that every statistic is computed from."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nomint.arrays import Floats
from nomint.errors import InputError

Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]

MAX_LABELS = 5000


class ConflictingVotes(InputError):
    """One judge gave one item two labels. `positions` says where among the votes."""

    positions: tuple[int, int]


def check_label_count(count: int, file: str = "", line: int | None = None) -> None:
    if count > MAX_LABELS:
        raise InputError(
            f"There are too many different labels: the limit is {MAX_LABELS:,}. "
            "Is a column of text being read as labels?",
            file,
            line,
        )


@dataclass(frozen=True, eq=False)
class Ratings:
    """One entry per vote in `item`, `judge` and `label`, each an index into its list of names."""

    item_names: Sequence[Any]
    judge_names: Sequence[Any]
    label_names: Sequence[str]
    item: Codes
    judge: Codes
    label: Codes
    copies: Floats
    """How many items each item stands for, so that those with the same votes are held once."""

    @classmethod
    def from_votes(
        cls, votes: Iterable[tuple[Hashable, Hashable, str]], labels: Sequence[str] = ()
    ) -> "Ratings":
        """Code (item, judge, label) triples. A vote that is repeated counts once.

        `labels` gives the scheme's order, and the labels that nobody happened to use.
        """
        items, judges, names = numbering(), numbering(), numbering(labels)
        codes: list[int] = []
        for item, judge, label in votes:
            codes += (items[item], judges[judge], names[label])
        check_label_count(len(names))
        by_item, by_judge, by_label = np.fromiter(codes, np.intp).reshape(-1, 3).T.copy()
        ratings = cls(
            list(items), list(judges), list(names), by_item, by_judge, by_label, np.ones(len(items))
        )
        return ratings._without_repeats()

    def _without_repeats(self) -> "Ratings":
        slots = self.item * len(self.judge_names) + self.judge
        if np.diff(np.sort(slots)).all():
            return self
        _, firsts, slot = np.unique(slots, return_index=True, return_inverse=True)
        first = firsts[slot]
        if (conflicts := self.label != self.label[first]).any():
            later = conflicts.argmax()
            error = ConflictingVotes(
                f"Judge “{self.judge_names[self.judge[later]]}” gave item "
                f"“{self.item_names[self.item[later]]}” two different labels, "
                f"“{self.label_names[self.label[first[later]]]}” and "
                f"“{self.label_names[self.label[later]]}”"
            )
            error.positions = (int(first[later]), int(later))
            raise error
        return self.where(first == np.arange(len(first)))

    @cached_property
    def counts(self) -> csr_array:
        """How many votes each item (row) has for each label (column)."""
        shape = len(self.item_names), len(self.label_names)
        return csr_array((np.ones(len(self.item)), (self.item, self.label)), shape=shape)

    @cached_property
    def item_votes(self) -> Floats:
        return np.bincount(self.item, minlength=len(self.item_names)).astype(float)

    @cached_property
    def judge_counts(self) -> Floats:
        """How many votes each judge (row) gave each label (column), on all copies."""
        return self.by_judge_and_label(self.copies[self.item])

    def by_judge_and_label(self, weights: Floats) -> Floats:
        """Add up a weight for each vote."""
        judges, labels = len(self.judge_names), len(self.label_names)
        cells = np.bincount(self.judge * labels + self.label, weights, judges * labels)
        return cells.reshape(judges, labels).astype(float)

    def shared(self) -> "Ratings":
        """The votes on items that have two or more."""
        return self.where(self.item_votes[self.item] > 1)

    def where(self, kept: Mask) -> "Ratings":
        """Some of the votes. Names keep their indices, so an item may be left with no vote."""
        return replace(self, item=self.item[kept], judge=self.judge[kept], label=self.label[kept])

    def sample(self, items: Codes) -> "Ratings":
        """The votes on these items, each of which counts as often as it is listed."""
        copies = np.bincount(items, minlength=len(self.item_names)).astype(float)
        return replace(self.where(copies[self.item] > 0), copies=copies)

    def among(self, labels: Collection[str]) -> "Ratings":
        """The items on which every vote is one of `labels`, as a scheme of those labels alone."""
        wanted = np.array([name in labels for name in self.label_names], dtype=bool)
        kept = self.where((self.counts @ ~wanted)[self.item] == 0)
        return replace(
            kept,
            label_names=[name for name in self.label_names if name in labels],
            label=(np.cumsum(wanted) - 1)[kept.label],
        )


def numbering(first: Iterable[Hashable] = ()) -> dict[Any, int]:
    """Gives each new key that is looked up the next number."""
    numbers = {name: at for at, name in enumerate(dict.fromkeys(first))}
    return defaultdict(count(len(numbers)).__next__, numbers)
