"""Where the disagreement lies: by label, by judge, and over time."""

from dataclasses import dataclass

import numpy as np

from nomint.agreement.coefficients import item_agreement, kappa_of_counts
from nomint.agreement.estimate import ONE_LABEL, Estimate
from nomint.agreement.ratings import Ratings
from nomint.arrays import Floats

FEWEST_USES = 10
MOST_PERIODS = 12
FEWEST_ITEMS_IN_PERIOD = 20


@dataclass(frozen=True)
class LabelAgreement:
    label: str
    votes: int
    share: float
    kappa: Estimate
    """K on the choice between this label and all the others."""


@dataclass(frozen=True)
class Period:
    start: float
    end: float
    kappa: Estimate


def per_label(ratings: Ratings) -> list[LabelAgreement]:
    votes = ratings.counts.sum(axis=1)
    rows = []
    for label, chosen in zip(ratings.label_names, ratings.counts.T, strict=True):
        total = int(chosen.sum())
        estimate = _label_kappa(chosen, votes)
        rows.append(LabelAgreement(label, total, total / max(len(ratings.item), 1), estimate))
    return rows


def _label_kappa(chosen: Floats, votes: Floats) -> Estimate:
    if not chosen.any():
        return Estimate(None, reason="No judge used this label.")
    estimate = kappa_of_counts(np.column_stack([chosen, votes - chosen]))
    # The few items that a rare label was given can look alike by luck, and so seem certain.
    if estimate.value is not None and np.count_nonzero(chosen[votes > 1]) < FEWEST_USES:
        return Estimate(estimate.value, items=estimate.items, reason="Too rare for an interval.")
    return estimate


def kappa_without_each_judge(ratings: Ratings) -> list[Estimate]:
    """For each of `judge_names`, the value of K once their votes are taken out.

    K is made of sums over items, so each vote's effect on those sums is found once for all judges.
    """
    counts, judges = ratings.counts, len(ratings.judge_names)
    votes = counts.sum(axis=1)
    agreement = item_agreement(counts, votes)
    before = votes[ratings.item]
    after = before - 1

    def by_judge(changes: Floats) -> Floats:
        return np.bincount(ratings.judge, changes, judges).astype(float)

    pairs_left = agreement[ratings.item] * before * after
    pairs_left -= 2 * (counts[ratings.item, ratings.label] - 1)
    agreement_left = pairs_left / np.maximum(after * (after - 1), 1)
    agreed = agreement.sum() + by_judge(agreement_left - agreement[ratings.item])
    shared = (votes > 1).sum() - by_judge(before == 2)

    share_sums = np.zeros((judges, counts.shape[1]))
    for label, column in enumerate(counts.T):
        chosen = column[ratings.item]
        change = (chosen - (ratings.label == label)) / np.maximum(after, 1) - chosen / before
        share_sums[:, label] = (column / np.maximum(votes, 1)).sum() + by_judge(change)
    labels_left = np.count_nonzero(counts.sum(axis=0) - ratings.tally(ratings.judge, judges), 1)

    estimates = []
    for judge, items in enumerate(shared.astype(int).tolist()):
        if not items:
            estimates.append(Estimate(None, reason="No other two judges share an item."))
        elif labels_left[judge] < 2:
            estimates.append(Estimate(None, items=items, reason=ONE_LABEL))
        else:
            chance = ((share_sums[judge] / share_sums[judge].sum()) ** 2).sum()
            value = (agreed[judge] / items - chance) / (1 - chance)
            estimates.append(Estimate(float(value), items=items))
    return estimates


def over_time(ratings: Ratings, times: Floats) -> list[Period]:
    """K on equal runs of shared items, in the order of their last vote. `times` is per vote."""
    finished = np.full(len(ratings.item_names), -np.inf)
    np.maximum.at(finished, ratings.item, times)
    shared = np.flatnonzero(ratings.counts.sum(axis=1) > 1)
    periods = min(MOST_PERIODS, len(shared) // FEWEST_ITEMS_IN_PERIOD)
    if periods < 2:
        return []
    in_order = shared[np.argsort(finished[shared], kind="stable")]
    return [
        Period(
            float(finished[run[0]]), float(finished[run[-1]]), kappa_of_counts(ratings.counts[run])
        )
        for run in np.array_split(in_order, periods)
    ]
