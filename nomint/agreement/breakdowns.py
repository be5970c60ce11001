"""Where the disagreement lies: by label, by judge, and over time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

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
    by_label, copies = ratings.counts.tocsc(), ratings.copies
    all_votes = max(int(copies @ ratings.item_votes), 1)
    # Items that lack a label differ only in how many votes they have, so they are taken by size.
    sizes, size = np.unique(ratings.item_votes, return_inverse=True)
    of_size = np.bincount(size, copies, len(sizes))
    rows = []
    for label, (start, end) in zip(ratings.label_names, pairwise(by_label.indptr), strict=True):
        items, chosen = by_label.indices[start:end], by_label.data[start:end]
        lacking = of_size - np.bincount(size[items], copies[items], len(sizes))
        estimate = _label_kappa(
            np.concatenate([chosen, np.zeros(len(sizes))]),
            np.concatenate([ratings.item_votes[items], sizes]),
            np.concatenate([copies[items], lacking]),
        )
        total = int(copies[items] @ chosen)
        rows.append(LabelAgreement(label, total, total / all_votes, estimate))
    return rows


def _label_kappa(chosen: Floats, votes: Floats, copies: Floats) -> Estimate:
    if not chosen.any():
        return Estimate(None, reason="No judge used this label.")
    estimate = kappa_of_counts(np.column_stack([chosen, votes - chosen]), copies)
    # The few items that a rare label was given can look alike by luck, and so seem certain.
    if estimate.value is not None and copies[(chosen > 0) & (votes > 1)].sum() < FEWEST_USES:
        return Estimate(
            estimate.value, items=estimate.items, reason="Too few items for an interval."
        )
    return estimate


def kappa_without_each_judge(ratings: Ratings) -> list[Estimate]:
    """For each of `judge_names`, the value of K once their votes are taken out.

    K is made of sums over items, so each vote's effect on those sums is found once for all judges.
    """
    ratings = ratings.shared()
    counts, votes, copies = ratings.counts, ratings.item_votes, ratings.copies
    judges = len(ratings.judge_names)
    agreement = item_agreement(counts, votes)
    before = votes[ratings.item]
    after = before - 1

    def by_judge(changes: Floats) -> Floats:
        return np.bincount(ratings.judge, changes * copies[ratings.item], judges).astype(float)

    pairs_left = agreement[ratings.item] * before * after
    if len(pairs_left):
        pairs_left -= 2 * (counts[ratings.item, ratings.label] - 1)
    agreement_left = pairs_left / np.maximum(after * (after - 1), 1)
    agreed = copies @ agreement + by_judge(agreement_left - agreement[ratings.item])
    shared = copies @ (votes > 1) - by_judge(before == 2)

    def totals_without(weight_before: Floats, weight_after: Floats) -> Floats:
        """By judge left out and by label, the sum of a weight on each of the remaining votes."""
        old, new = weight_before * copies[ratings.item], weight_after * copies[ratings.item]
        changes = csr_array((new - old, (ratings.judge, ratings.item)), shape=(judges, len(votes)))
        everyone = np.bincount(ratings.label, old, len(ratings.label_names))
        return everyone + (changes @ counts).toarray() - ratings.by_judge_and_label(new)

    # An item that is left with one vote drops out.
    stays = (after > 1).astype(float)
    share_sums = totals_without(1 / before, stays / after)
    labels_left = np.count_nonzero(totals_without(np.ones(len(before)), stays), axis=1)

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
    is_shared = (ratings.item_votes > 1)[items]
    in_order = np.argsort(times, kind="stable")
    in_order = in_order[is_shared[in_order]]
    periods = min(MOST_PERIODS, len(in_order) // FEWEST_ITEMS_IN_PERIOD)
    if periods < 2:
        return []
    return [
        Period(int(times[run[0]]), int(times[run[-1]]), kappa(ratings.sample(items[run])))
        for run in np.array_split(in_order, periods)
    ]
