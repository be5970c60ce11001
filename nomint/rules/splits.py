"""C4.5's choice of a split: the best gain ratio among the splits of at least average gain.

Information is in bits times rows throughout, so that it is a sum of looked-up n·log₂(n) terms.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nomint.rules.rows import Rows, positions
from nomint.rules.rule import Condition
from nomint.rules.training_set import Counts, TrainingSet

ROUNDING = 1e-6
AVERAGE_GAIN_SLACK = 1e-3
LARGEST_NUMERIC_MINIMUM = 25


class Scores(NamedTuple):
    """One entry for each feature of a kind."""

    allowed: NDArray[np.bool_]
    gain: NDArray[np.float64]
    split_information: NDArray[np.float64]


class Splitter:
    def __init__(self, data: TrainingSet, min_leaf: int) -> None:
        self.data = data
        self.min_leaf = min_leaf
        sizes = np.arange(data.size + 1)
        self._n_log_n = sizes * np.log2(np.maximum(sizes, 1))
        self._signs = np.array([-1.0] * data.n_classes + [1.0])
        self._class_bits = data.n_classes.bit_length()
        self._ranked_classes = data.ranks << self._class_bits | data.classes

    def information(self, counts: Counts) -> NDArray[np.float64]:
        """The entropy times the size of each column of class counts followed by their sum."""
        return self._signs @ self._n_log_n.take(counts)

    def choose(
        self, rows: Rows, totals: Counts, counts: Counts
    ) -> tuple[tuple[Condition, ...], Counts] | None:
        """The best split's branches and a column of class counts for each, if any split gains."""
        data, size = self.data, int(totals[-1])
        n_flags, first_number = len(data.flags), len(data.flags) + len(data.categories)
        before = float(self.information(totals))
        kinds = [self._score_cuts(counts[:, :n_flags], totals, before, self.min_leaf)]
        if len(data.categories):
            kinds.append(self._score_categories(counts, size, before))
        if len(data.numbers):
            scores, cuts, below = self._score_numbers(rows, totals, before)
            kinds.append(scores)
        allowed, gain, split_information = (
            map(np.concatenate, zip(*kinds, strict=True)) if len(kinds) > 1 else kinds[0]
        )
        n_allowed = np.count_nonzero(allowed)
        if not n_allowed:
            return None
        gain *= allowed
        least = max(gain.sum() / n_allowed - AVERAGE_GAIN_SLACK * size, ROUNDING)
        contenders = (gain >= least).nonzero()[0]
        if not len(contenders):
            return None
        best = int(contenders[(gain[contenders] / split_information[contenders]).argmax()])

        if best < n_flags:
            return data.flag_sides(best), np.array([totals - counts[:, best], counts[:, best]]).T
        if best < first_number:
            start, stop = data.category_bounds[best - n_flags : best - n_flags + 2]
            seen = start + counts[-1, start:stop].nonzero()[0]
            return tuple(data.indicators[at] for at in seen), counts[:, seen]
        number = best - first_number
        sides = data.number_sides(number, *cuts[number])
        return sides, np.array([below[:, number], totals - below[:, number]]).T

    def _score_cuts(self, one: Counts, totals: Counts, before: float, least: float) -> Scores:
        """Two-way splits, given a column of counts for one side of each."""
        other = totals[:, None] - one
        terms = self._n_log_n.take(one)
        terms += self._n_log_n.take(other)
        return Scores(
            np.minimum(one[-1], other[-1]) >= least,
            before - self._signs @ terms,
            self._n_log_n[totals[-1]] - terms[-1],
        )

    def _score_categories(self, counts: Counts, size: int, before: float) -> Scores:
        """Splits with a branch for each value, of which two must be large enough."""
        bounds = self.data.category_bounds
        starts = np.array(bounds[:-1]) - bounds[0]
        counts = counts[:, bounds[0] :]
        terms = np.add.reduceat(self._n_log_n.take(counts), starts, axis=1)
        return Scores(
            np.add.reduceat(counts[-1] >= self.min_leaf, starts) >= 2,
            before - self._signs @ terms,
            self._n_log_n[size] - terms[-1],
        )

    def _score_numbers(
        self, rows: Rows, totals: Counts, before: float
    ) -> tuple[Scores, NDArray[np.intp], Counts]:
        """Each number's best cut: its scores, the ranks on either side, and the counts below."""
        size, n_numbers = int(totals[-1]), len(self.data.numbers)
        ordered = np.sort(self._ranked_classes.take(positions(rows), axis=1)).ravel()
        ranks = ordered >> self._class_bits
        is_last = np.append(ranks[1:] != ranks[:-1], True)
        ends = is_last.nonzero()[0]
        cells = (ordered & ((1 << self._class_bits) - 1)) * len(ends) + is_last.cumsum() - is_last
        below = np.bincount(cells, minlength=len(totals) * len(ends)).reshape(len(totals), -1)
        below = below.cumsum(axis=1)
        below[-1] = ends + 1
        number = ends // size
        below -= totals[:, None] * number

        tenth_of_class = 0.1 * size / self.data.n_classes
        least = max(self.min_leaf, min(tenth_of_class, LARGEST_NUMERIC_MINIMUM))
        allowed, gain, split_information = self._score_cuts(below, totals, before, least)
        gain *= allowed
        starts = number.searchsorted(np.arange(n_numbers))
        winners = (gain == np.maximum.reduceat(gain, starts)[number]).nonzero()[0]
        best = winners[winners.searchsorted(starts)]
        # Quinlan (1996) charges a numeric split for naming one threshold among many.
        net_gain = gain[best] - np.log2(np.maximum(np.add.reduceat(allowed, starts), 1))
        cuts = ranks.take(ends[best, None] + np.arange(2), mode="clip")
        return Scores(net_gain > ROUNDING, net_gain, split_information[best]), cuts, below[:, best]
