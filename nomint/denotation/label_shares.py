"""How the training items that share something, such as their lemma, were labelled."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nomint.arrays import Floats, Ints
from nomint.denotation.cues import Codes, look_up

PRIOR_ITEMS = 2


@dataclass
class LabelShares:
    keys: Codes
    counts: Floats
    """A row per key and a column per label, and a last row of zeros for every new key."""
    prior: Floats

    @classmethod
    def fit(cls, keys: Codes, votes: Floats) -> Self:
        """`votes` has a row per item, with the item's weight in its label's column."""
        known, key = np.unique(keys, return_inverse=True)
        totals = votes.sum(axis=0) + 1 / votes.shape[1]
        return cls(known, _summed(key, votes, len(known) + 1), totals / totals.sum())

    def of(self, keys: Codes) -> Floats:
        """The smoothed share of each label, and then the weight of the evidence."""
        return self._shares(self.counts[look_up(self.keys, keys)])

    def without_own_group(self, keys: Codes, votes: Floats, groups: Ints) -> Floats:
        """For the training items: each is told of other documents only, as a new item will be."""
        key = look_up(self.keys, keys)
        pairs, pair = np.unique(key * (groups.max() + 1) + groups, return_inverse=True)
        others = self.counts[key] - _summed(pair, votes, len(pairs))[pair]
        # What rounding leaves of an item's own vote could still tell a tree its label.
        return self._shares(others.round(6).clip(min=0))

    def _shares(self, counts: Floats) -> Floats:
        total = counts.sum(axis=1, keepdims=True)
        shares = (counts + PRIOR_ITEMS * self.prior) / (total + PRIOR_ITEMS)
        return np.hstack([shares, np.log1p(total)])


def _summed(rows: Ints, votes: Floats, size: int) -> Floats:
    return np.column_stack([np.bincount(rows, column, size) for column in votes.T])
