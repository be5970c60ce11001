"""How sure an accuracy is, and whether a difference is real.

Items of one document, or of one compound, tend to be right or wrong together. So each function
takes groupings, and resamples whole groups. SciPy is imported late, to keep the site's start quick.
"""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nomint.arrays import Floats, Ints

Groupings = Mapping[str, Ints]
"""At most two ways to group the items. By what a group shares, such as `document`, each item's."""


class McNemar(NamedTuple):
    only_first: int
    """Items that the first model gets right and the second wrong."""
    only_second: int
    p: float


class ChiSquared(NamedTuple):
    statistic: float
    p: float


def wilson_interval(correct: int, items: int) -> tuple[float, float]:
    """Wilson's 95% score interval for the share `correct / items`, of independent items."""
    if not items:
        return 0.0, 1.0
    return _wilson(correct / items, NormalDist().inv_cdf(0.975) ** 2 / items)


def accuracy_interval(correct: ArrayLike, groupings: Groupings) -> tuple[float, float]:
    """Wilson's 95% interval, on as many independent items as these items are worth.

    Their worth comes from the jackknife over groups, after Korn and Graubard (1998). It is a
    fraction, which SciPy's own Wilson interval does not take.
    """
    from scipy import stats

    right = np.asarray(correct, dtype=float)
    share, items = float(right.mean()), len(right)
    if not (ways := _shared(groupings)):
        return wilson_interval(int(right.sum()), items)
    quantile = stats.t.ppf(0.975, _degrees_of_freedom(ways))
    return _wilson(share, float(quantile**2 * _design_effect(right, ways) / items))


def _wilson(share: float, slack: float) -> tuple[float, float]:
    """`slack` is the squared quantile over the number of independent items."""
    centre, margin = share + slack / 2, math.sqrt(slack * share * (1 - share) + slack**2 / 4)
    low, high = (centre - margin) / (1 + slack), (centre + margin) / (1 + slack)
    # Rounding would otherwise leave a share of 0 or 1 just outside its own interval.
    return low if share > 0 else 0.0, high if share < 1 else 1.0


def _design_effect(right: Floats, ways: list[Ints]) -> float:
    """How many times the accuracy's variance is that of independent items."""
    if any(way.max() == 0 for way in ways):
        return len(right)
    if right.min() == right.max():
        return 1.0
    return max(1.0, _variance_of_mean(right, ways) / float(right.var(ddof=1) / len(right)))


def _degrees_of_freedom(ways: list[Ints]) -> float:
    """Uneven groups count as fewer even ones, since the largest decide the spread."""
    return max(1.0, min(len(way) ** 2 / float((np.bincount(way) ** 2).sum()) for way in ways) - 1)


def _variance_of_mean(values: Floats, ways: list[Ints]) -> float:
    variances = [_jackknife_variance(values, way) for way in ways]
    if len(ways) == 2:
        # Items that share both groups are in both variances (Cameron, Gelbach and Miller 2011).
        both = ways[0] * len(values) + ways[1]
        shared = _jackknife_variance(values, np.unique(both, return_inverse=True)[1])
        variances.append(sum(variances) - shared)
    return max(variances)


def _jackknife_variance(values: Floats, groups: Ints) -> float:
    sums, sizes = np.bincount(groups, values), np.bincount(groups)
    without_each = (values.sum() - sums) / (len(values) - sizes)
    return float(without_each.var() * (len(without_each) - 1))


def mcnemar(first_correct: ArrayLike, second_correct: ArrayLike, groupings: Groupings) -> McNemar:
    """The exact two-sided test that swaps two models' answers a group at a time.

    With no groups it is McNemar's own test. No swap keeps two groupings whole, so with two it gives
    the largest p of each one's test and of a t test on the jackknife variance over both.
    """
    from scipy import stats

    lead = np.asarray(first_correct, dtype=float) - np.asarray(second_correct, dtype=float)
    ways = _shared(groupings)
    leads = [np.bincount(way, lead) for way in ways] or [lead]
    p = max(_chance_of_lead(each.astype(int)) for each in leads)
    if len(ways) == 2 and p < 1 and (variance := _variance_of_mean(lead, ways)):
        t = abs(lead.mean()) / math.sqrt(variance)
        p = max(p, 2 * float(stats.t.sf(t, _degrees_of_freedom(ways))))
    return McNemar(int((lead > 0).sum()), int((lead < 0).sum()), p)


def _chance_of_lead(leads: Ints) -> float:
    """The chance of so uneven a total, if a coin decided which model each group's lead goes to."""
    from scipy.stats import binom

    sizes = np.abs(leads)
    ones = int((sizes == 1).sum())
    # The chance of each total that one model could be given.
    chances = binom.pmf(np.arange(ones + 1), ones, 0.5)
    for size in sizes[sizes > 1].tolist():
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    smaller = min(sizes[leads > 0].sum(), sizes[leads < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


def chi_squared(correct: int, baseline_correct: int, items: int) -> ChiSquared:
    """The paper's test: Pearson's χ² on right and wrong answers, with no continuity correction.

    It takes the items as independent, and the two models' items as separate samples.
    """
    from scipy.stats import chi2_contingency

    if correct == baseline_correct:
        return ChiSquared(0.0, 1.0)
    table = [[right, items - right] for right in (correct, baseline_correct)]
    result = chi2_contingency(table, correction=False)
    return ChiSquared(float(result.statistic), float(result.pvalue))


def method(groupings: Groupings) -> str:
    """How these groupings make the intervals and tests, in a sentence."""
    shared = [
        f"a {name} ({len(np.unique(groups)):,} groups)"
        for name, groups in groupings.items()
        if len(np.unique(groups)) < len(groups)
    ]
    if not shared:
        return "The intervals (Wilson's) and McNemar's exact test take the items as independent."
    return (
        f"Items that share {' or '.join(shared)} are resampled together: by the jackknife for "
        "Wilson's intervals, and by swapping whole groups for McNemar's exact test."
    )


def _shared(groupings: Groupings) -> list[Ints]:
    """Those in which some items share a group, with their groups numbered from 0."""
    numbered = (np.unique(groups, return_inverse=True)[1] for groups in groupings.values())
    return [groups for groups in numbered if groups.max() + 1 < len(groups)]
