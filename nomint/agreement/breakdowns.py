"""Where the disagreement lies: by label, by judge, and over time."""

from dataclasses import dataclass

import numpy as np

from nomint.agreement.coefficients import item_agreement, kappa, kappa_of_counts
from nomint.agreement.estimate import ONE_LABEL, Estimate
from nomint.agreement.ratings import Codes, Ratings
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
    start: int
    end: int
    kappa: Estimate


def per_label(ratings: Ratings) -> list[LabelAgreement]:
    votes, copies = ratings.counts.sum(axis=1), ratings.copies
    rows = []
    for label, chosen in zip(ratings.label_names, ratings.counts.T, strict=True):
        total = int(copies @ chosen)
        estimate = _label_kappa(chosen, votes, copies)
        rows.append(LabelAgreement(label, total, total / max(int(copies @ votes), 1), estimate))
    return rows


def _label_kappa(chosen: Floats, votes: Floats, copies: Floats) -> Estimate:
    if not chosen.any():
        return Estimate(None, reason="No judge used this label.")
    estimate = kappa_of_counts(np.column_stack([chosen, votes - chosen]), copies)
    # The few items that a rare label was given can look alike by luck, and so seem certain.
    if estimate.value is not None and copies[(chosen > 0) & (votes > 1)].sum() < FEWEST_USES:
        return Estimate(estimate.value, items=estimate.items, reason="Too rare for an interval.")
    return estimate


def kappa_without_each_judge(ratings: Ratings) -> list[Estimate]:
    """For each of `judge_names`, the value of K once their votes are taken out.

    K is made of sums over items, so each vote's effect on those sums is found once for all judges.
    """
    counts, copies, judges = ratings.counts, ratings.copies, len(ratings.judge_names)
    votes = counts.sum(axis=1)
    agreement = item_agreement(counts, votes)
    before = votes[ratings.item]
    after = before - 1

    def by_judge(changes: Floats) -> Floats:
        return np.bincount(ratings.judge, changes * copies[ratings.item], judges).astype(float)

    pairs_left = agreement[ratings.item] * before * after
    pairs_left -= 2 * (counts[ratings.item, ratings.label] - 1)
    agreement_left = pairs_left / np.maximum(after * (after - 1), 1)
    agreed = copies @ agreement + by_judge(agreement_left - agreement[ratings.item])
    shared = copies @ (votes > 1) - by_judge(before == 2)

    share_sums = np.zeros((judges, counts.shape[1]))
    for label, column in enumerate(counts.T):
        chosen = column[ratings.item]
        change = (chosen - (ratings.label == label)) / np.maximum(after, 1) - chosen / before
        share_sums[:, label] = copies @ (column / np.maximum(votes, 1)) + by_judge(change)
    labels_left = np.count_nonzero(copies @ counts - ratings.judge_counts, 1)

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


def over_time(ratings: Ratings, items: Codes, times: Codes) -> list[Period]:
    """K on equal runs of shared items, in the order of their last vote.

    `items` lists each copy of an item, and `times` says when that copy had its last vote.
    """
    is_shared = (ratings.counts.sum(axis=1) > 1)[items]
    in_order = np.argsort(times, kind="stable")
    in_order = in_order[is_shared[in_order]]
    periods = min(MOST_PERIODS, len(in_order) // FEWEST_ITEMS_IN_PERIOD)
    if periods < 2:
        return []
    return [
        Period(int(times[run[0]]), int(times[run[-1]]), kappa(ratings.sample(items[run])))
        for run in np.array_split(in_order, periods)
    ]
