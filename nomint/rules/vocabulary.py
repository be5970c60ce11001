"""Named features as the columns of a matrix, and conditions on those columns as words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from nomint.rules.rule import Condition

Features = Mapping[str, bool | float | str]
Pair = tuple[str, bool | float | str]
NO_CATEGORY = "none"


@dataclass
class Vocabulary:
    """A feature that an example leaves out is false, zero or the category `none`."""

    names: list[str]
    flags: list[str]
    """The features that are only ever true or false."""
    categories: dict[str, list[str]]
    """The values of each feature that is a string, in the order of their codes."""

    @classmethod
    def of(cls, rows: Sequence[Features]) -> Self:
        seen: dict[str, list[bool | float | str]] = {}
        for name, value in dict.fromkeys(_pairs(_by_identity(rows).values())):
            seen.setdefault(name, []).append(value)
        names = sorted(seen)
        flags = [name for name in names if all(isinstance(v, bool | np.bool_) for v in seen[name])]
        categories = {
            name: [NO_CATEGORY, *sorted({str(value) for value in seen[name]} - {NO_CATEGORY})]
            for name in names
            if any(isinstance(value, str) for value in seen[name])
        }
        return cls(names, flags, categories)

    @property
    def categorical_columns(self) -> list[int]:
        return [column for column, name in enumerate(self.names) if name in self.categories]

    def matrix(self, rows: Sequence[Features]) -> csr_array:
        """New features are left out, and a new category meets no condition."""
        column_of = {name: column for column, name in enumerate(self.names)}
        codes = {
            name: {value: code for code, value in enumerate(values)}
            for name, values in self.categories.items()
        }
        distinct = _by_identity(rows)
        # Rows repeat the same few pairs of a name and a value, so each is looked up only once.
        numbers: defaultdict[Pair, int] = defaultdict(count().__next__)
        pairs = np.fromiter(map(numbers.__getitem__, _pairs(distinct.values())), np.intp)
        columns = np.array([column_of.get(name, len(column_of)) for name, _ in numbers], np.intp)
        values = [
            codes[name].get(str(value), -1) if name in codes else name in column_of and value
            for name, value in numbers
        ]
        ends = np.cumsum([0, *map(len, distinct.values())])
        cells = np.array(values, np.float64)[pairs], columns[pairs], ends
        whole = csr_array(cells, shape=(len(distinct), len(column_of) + 1))
        row_of = dict(zip(distinct, count()))
        # scikit-learn refuses a matrix with no columns, which examples with no features would give.
        return whole[[row_of[id(row)] for row in rows]][:, : max(len(column_of), 1)]

    def words(self, condition: Condition) -> str:
        name = self.names[condition.feature]
        if name in self.categories:
            return f"{name} is {self.categories[name][int(condition.value)]}"
        if name in self.flags:
            return name if condition.comparison == ">" else f"not ({name})"
        return condition.describe(name)


def _by_identity(rows: Sequence[Features]) -> dict[int, Features]:
    """Examples with one entry in a lexicon may share one row."""
    return {id(row): row for row in rows}


def _pairs(rows: Iterable[Features]) -> Iterator[Pair]:
    return chain.from_iterable(row.items() for row in rows)
