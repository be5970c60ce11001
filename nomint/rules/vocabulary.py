"""Named features as the columns of a matrix, and conditions on those columns as words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from nomint.rules.rule import Condition

Features = Mapping[str, bool | float | str]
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
        for name, value in dict.fromkeys(chain.from_iterable(row.items() for row in rows)):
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
        columns, values, ends = [], [], [0]
        for row in rows:
            for name, value in row.items():
                if name in column_of:
                    columns.append(column_of[name])
                    values.append(codes[name].get(str(value), -1) if name in codes else value)
            ends.append(len(columns))
        # scikit-learn refuses a matrix with no columns, which examples with no features would give.
        shape = len(rows), max(len(self.names), 1)
        return csr_array((values, columns, ends), shape=shape, dtype=np.float64)

    def words(self, condition: Condition) -> str:
        name = self.names[condition.feature]
        if name in self.categories:
            return f"{name} is {self.categories[name][int(condition.value)]}"
        if name in self.flags:
            return name if condition.comparison == ">" else f"not ({name})"
        return condition.describe(name)
