"""Agreement between each two judges, on the items that both labelled."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from nomint.agreement.estimate import ONE_LABEL, Estimate, with_interval
from nomint.agreement.ratings import Ratings
from nomint.arrays import Floats

LARGE_SAMPLE = "t interval from Fleiss, Cohen and Everitt’s variance"


@dataclass(frozen=True)
class Pair:
    first: Any
    second: Any
    observed: float
    kappa: float | None
    """K for these two, which is Scott's pi. Where it is undefined, `cohen` gives the reason."""
    cohen: Estimate
    confusion: list[list[int]]
    """Items by the first judge's label (rows) and the second's (columns)."""


def pairs(ratings: Ratings) -> Iterator[Pair]:
    """Every two judges who share an item, in the order of `judge_names`."""
    from scipy.sparse import csr_array

    judges, labels = len(ratings.judge_names), len(ratings.label_names)
    # One product of the item-by-(judge, label) matrix with itself holds every confusion matrix.
    chosen = csr_array(
        (np.ones(len(ratings.item)), (ratings.item, ratings.judge * labels + ratings.label)),
        shape=(len(ratings.item_names), judges * labels),
    )
    together = (chosen.T @ (chosen * ratings.copies[:, None])).tocsr()
    for first in np.flatnonzero(np.bincount(ratings.judge)).tolist():
        cells = together[first * labels : (first + 1) * labels].tocoo()
        later = cells.col // labels > first
        seconds, pair = np.unique(cells.col[later] // labels, return_inverse=True)
        tables = np.zeros((len(seconds), labels, labels))
        tables[pair, cells.row[later], cells.col[later] % labels] = cells.data[later]
        for second, figures in zip(seconds, _compare(tables), strict=True):
            yield Pair(ratings.judge_names[first], ratings.judge_names[second], *figures)


def _compare(tables: Floats) -> Iterator[tuple[float, float | None, Estimate, list[list[int]]]]:
    sizes = tables.sum(axis=(1, 2))
    shares = tables / sizes[:, None, None]
    rows, columns = shares.sum(axis=2), shares.sum(axis=1)
    agreed = np.trace(tables, axis1=1, axis2=2) / sizes
    chances = (rows * columns).sum(axis=1)
    pooled = (((rows + columns) / 2) ** 2).sum(axis=1)
    # Chance is 1 where a pair used one label. Those pairs get a reason instead, below.
    with np.errstate(divide="ignore", invalid="ignore"):
        kappas = (agreed - pooled) / (1 - pooled)
        values = (agreed - chances) / (1 - chances)
        margins = columns[:, :, None] + rows[:, None, :]
        terms = np.eye(tables.shape[1]) - (1 - values)[:, None, None] * margins
        terms -= (shares * terms).sum(axis=(1, 2), keepdims=True)
        errors = np.sqrt((shares * terms**2).sum(axis=(1, 2)) / sizes) / (1 - chances)
    figures = (sizes.astype(int), agreed, kappas, values, errors, chances, tables.astype(int))
    for size, agreement, kappa, value, error, chance, table in zip(
        *(column.tolist() for column in figures), strict=True
    ):
        if chance == 1:
            yield agreement, None, Estimate(None, items=size, reason=ONE_LABEL), table
        else:
            estimate = with_interval(
                value, error=error, chance=chance, items=size, sampled=size, method=LARGE_SAMPLE
            )
            yield agreement, kappa, estimate, table
