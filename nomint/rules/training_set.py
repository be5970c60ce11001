"""Training data, arranged so that every possible condition on some rows is counted at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from nomint.rules.rows import Matcher, Rows, pack
from nomint.rules.rule import Condition, threshold_between

Counts = NDArray[np.intp]


class TrainingSet(Matcher):
    """Each feature that varies is a flag (0 or 1), a category or a number.

    Flags, and then the values of each category, are numbered as *indicators*. A row is stored as
    the indicators that it has, so counting takes no time for the many that it lacks.
    A number is stored as its *rank* among all the numeric features' distinct values.
    """

    def __init__(self, X: Any, classes: NDArray[np.intp], categorical: Sequence[int] = ()) -> None:
        super().__init__(X)
        self.classes = classes
        self.n_classes = int(classes.max()) + 1
        self.of_class = [pack(classes == each) for each in range(self.n_classes)]

        stored = np.diff(self.matrix.indptr)
        features = np.arange(len(stored))
        numeric = np.isin(features, np.repeat(features, stored)[self.matrix.data != 1])
        plain = ~np.isin(features, categorical)
        self.flags = features[plain & ~numeric & (stored > 0) & (stored < self.size)]
        self.categories = features[~plain]
        self.numbers = features[plain & numeric]
        self._index_indicators()
        self._rank_numbers()

    def _index_indicators(self) -> None:
        self.indicators = [Condition(feature, ">", 0.5) for feature in self.flags.tolist()]
        self.category_bounds = [len(self.indicators)]
        blocks = [self.matrix[:, self.flags].tocsr()]
        for feature in self.categories.tolist():
            values, codes = np.unique(self.column(feature), return_inverse=True)
            self.indicators += [Condition(feature, "==", value) for value in values.tolist()]
            self.category_bounds.append(len(self.indicators))
            blocks.append(csr_array((np.ones(self.size), codes, np.arange(self.size + 1))))
        present = hstack(blocks, format="csr")
        lengths = np.diff(present.indptr)
        # Rows are padded with one more indicator, which stands for "nothing here".
        cells = np.full((self.size, lengths.max()), len(self.indicators))
        cells[np.arange(cells.shape[1]) < lengths[:, None]] = present.indices
        self._cells = cells + self.classes[:, None] * (len(self.indicators) + 1)

    def _rank_numbers(self) -> None:
        self.ranks = np.empty((len(self.numbers), self.size), dtype=np.intp)
        self.ranked_values: list[float] = []
        for at, feature in enumerate(self.numbers):
            values, ranks = np.unique(self.column(feature), return_inverse=True)
            self.ranks[at] = ranks + len(self.ranked_values)
            self.ranked_values += values.tolist()

    def class_counts(self, rows: Rows) -> list[int]:
        return [(rows & members).bit_count() for members in self.of_class]

    def indicator_counts(self, positions: NDArray[np.intp]) -> Counts:
        """A column for each indicator; a row for each class, and a last row with their sum."""
        width = len(self.indicators) + 1
        cells = self._cells.take(positions, axis=0).ravel()
        counts = np.bincount(cells, minlength=(self.n_classes + 1) * width).reshape(-1, width)
        np.add.reduce(counts[:-1], axis=0, out=counts[-1])
        return counts[:, :-1]

    def flag_sides(self, flag: int) -> tuple[Condition, Condition]:
        present = self.indicators[flag]
        return Condition(present.feature, "<=", present.value), present

    def number_sides(self, number: int, low: int, high: int) -> tuple[Condition, Condition]:
        """The two sides of a cut in a numeric feature, between the values of two ranks."""
        threshold = threshold_between(self.ranked_values[low], self.ranked_values[high])
        feature = int(self.numbers[number])
        return Condition(feature, "<=", threshold), Condition(feature, ">", threshold)
