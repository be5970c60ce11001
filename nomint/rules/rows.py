"""Sets of rows as the bits of a Python integer: `&` on 16,000 rows takes under a microsecond."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from nomint.rules.rule import COMPARISONS, Condition

Rows = int


def pack(chosen: NDArray[np.bool_]) -> Rows:
    return int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little")


def positions(rows: Rows) -> NDArray[np.intp]:
    packed = np.frombuffer(rows.to_bytes((rows.bit_length() + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, bitorder="little").view(np.bool_).nonzero()[0]


class Matcher:
    """Finds the rows of a matrix that meet conditions, testing each condition only once."""

    def __init__(self, X: Any) -> None:
        self.matrix = csc_array(X, dtype=np.float64, copy=True)
        self.matrix.sum_duplicates()
        self.matrix.eliminate_zeros()
        self.size: int = X.shape[0]
        self.all_rows: Rows = (1 << self.size) - 1
        self._meeting: dict[Condition, Rows] = {}

    def column(self, feature: int) -> NDArray[np.float64]:
        stored = slice(self.matrix.indptr[feature], self.matrix.indptr[feature + 1])
        values = np.zeros(self.size)
        values[self.matrix.indices[stored]] = self.matrix.data[stored]
        return values

    def meeting(self, condition: Condition) -> Rows:
        rows = self._meeting.get(condition)
        if rows is None:
            compare = COMPARISONS[condition.comparison]
            rows = pack(compare(self.column(condition.feature), condition.value))
            self._meeting[condition] = rows
        return rows

    def covered(self, conditions: Iterable[Condition], rows: Rows) -> Rows:
        for condition in conditions:
            if not rows:
                break
            rows &= self.meeting(condition)
        return rows
