"""Growing one RIPPER rule, by adding the condition with the highest FOIL gain."""

import numpy as np
from numpy.typing import NDArray

from nomint.rules.rows import Rows, positions
from nomint.rules.rule import Condition
from nomint.rules.training_set import Counts, TrainingSet

ROUNDING = 1e-9
Choice = tuple[float, Condition]


class Grower:
    """Grows rules for the class `target`."""

    def __init__(self, data: TrainingSet, target: int, min_covered: int) -> None:
        self.data = data
        self.target = target
        self.min_covered = min_covered
        # Precision is taken as (positives + 1) / (rows + 1), so that it always has a logarithm.
        self._log = np.log2(np.arange(1, data.size + 2))
        self._ranked_hits = data.ranks << 1 | (data.classes == target)

    def grow(self, conditions: tuple[Condition, ...], rows: Rows) -> tuple[Condition, ...]:
        """Add conditions until the rule makes no error on `rows`, or none gains."""
        data, positive = self.data, self.data.of_class[self.target]
        rows = data.covered(conditions, rows)
        while 0 < (hits := (rows & positive).bit_count()) < (size := rows.bit_count()):
            covered = positions(rows)
            choices = []
            if data.indicators:
                choices.append(self._best_indicator(covered, hits, size))
            if len(data.numbers):
                choices.append(self._best_cut(covered, hits, size))
            gain, condition = max(choices, default=(0.0, None))
            if condition is None or gain < ROUNDING:
                break
            rows &= data.meeting(condition)
            if (rows & positive).bit_count() < self.min_covered:
                break
            conditions += (condition,)
        return conditions

    def _gains(self, hits: Counts, sizes: Counts, all_hits: int, size: int) -> NDArray[np.float64]:
        gains = self._log.take(hits)
        gains -= self._log.take(sizes) + (self._log[all_hits] - self._log[size])
        gains *= hits
        return gains

    def _best_indicator(self, covered: NDArray[np.intp], hits: int, size: int) -> Choice:
        data = self.data
        present = data.indicator_counts(covered)[[self.target, -1]]
        absent = [[hits], [size]] - present[:, : len(data.flags)]
        side_hits, side_sizes = np.hstack([present, absent])
        gains = self._gains(side_hits, side_sizes, hits, size)
        best = int(gains.argmax())
        flag = best - len(data.indicators)
        return gains[best], data.indicators[best] if flag < 0 else data.flag_sides(flag)[0]

    def _best_cut(self, covered: NDArray[np.intp], hits: int, size: int) -> Choice:
        ordered = self._ranked_hits.take(covered, axis=1)
        ordered.sort()
        ranks = ordered >> 1
        below = (ordered[:, :-1] & 1).cumsum(axis=1)
        sizes = np.arange(1, size)
        gains = self._gains(
            np.array([below, hits - below]), np.array([[sizes], [sizes[::-1]]]), hits, size
        )
        gains *= ranks[:, 1:] != ranks[:, :-1]
        line, at = divmod(int(gains.argmax()), size - 1)
        side, number = divmod(line, len(ranks))
        sides = self.data.number_sides(number, ranks[number, at], ranks[number, at + 1])
        return gains[side, number, at], sides[side]
