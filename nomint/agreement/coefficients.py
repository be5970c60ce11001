"""Agreement among any number of judges, on nominal labels.

Each coefficient is (observed - chance) / (1 - chance). Its standard error is the spread of the
items' linearised contributions, after Gwet (2014), Handbook of Inter-Rater Reliability.
Items with one vote play no part: counted towards chance alone, they can push K far below -1.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from nomint.agreement.estimate import NO_SHARED_ITEMS, ONE_LABEL, Estimate, with_interval
from nomint.agreement.pairs import pairs
from nomint.agreement.ratings import Ratings
from nomint.arrays import Floats

LINEARISED = "t interval from Gwet’s linearised variance"
ITEM_MEAN = "t interval on the mean over items"

NO_OVERLAP = Estimate(None, reason=NO_SHARED_ITEMS)


def observed(ratings: Ratings) -> Estimate:
    """The share of pairs of votes on an item that agree, averaged over items."""
    counts, votes, copies = _shared(ratings.counts, ratings.copies)
    if not len(votes):
        return NO_OVERLAP
    agreement = item_agreement(counts, votes)
    value = _mean(agreement, copies)
    return _estimate(value, agreement - value, copies, 0.0, ITEM_MEAN)


def kappa(ratings: Ratings) -> Estimate:
    """Siegel and Castellan's K, whose chance agreement comes from the pooled label shares.

    It is Fleiss's kappa, Scott's pi for two judges, and Gwet's generalisation for uneven votes.

    >>> votes = [(i, "A", x) for i, x in enumerate("SSSO")]
    >>> votes += [(i, "B", x) for i, x in enumerate("SOOO")]
    >>> kappa(Ratings.from_votes(votes)).value
    0.0
    """
    return kappa_of_counts(ratings.counts, ratings.copies)


def kappa_of_counts(counts: Floats | csr_array, copies: Floats) -> Estimate:
    """K from each item's votes per label."""
    return _chance_corrected(counts, copies, lambda shares: shares)


def ac1(ratings: Ratings) -> Estimate:
    """Gwet's AC1, which stays high when judges agree and one label dominates."""
    return _chance_corrected(
        ratings.counts, ratings.copies, lambda shares: (1 - shares) / (len(shares) - 1)
    )


def alpha(ratings: Ratings) -> Estimate:
    """Krippendorff's alpha."""
    counts, votes, copies = _shared(ratings.counts, ratings.copies)
    if not len(votes):
        return NO_OVERLAP
    items, total = int(copies.sum()), _total(votes, copies)
    shares = copies @ counts / total
    if np.count_nonzero(shares) < 2:
        return Estimate(None, items=items, reason=ONE_LABEL)
    chance = float(shares @ shares)
    mean_votes = total / items
    weights = votes / mean_votes
    agreement = item_agreement(counts, votes) * weights
    agreed = _mean(agreement, copies)
    corrected = agreed + (1 - agreed) / total
    large_sample = (agreed - chance) / (1 - chance)
    item_chance = counts @ shares / mean_votes - chance * (weights - 1)
    terms = agreement - corrected * (weights - 1) - chance
    terms -= 2 * (1 - large_sample) * (item_chance - chance)
    value = float((corrected - chance) / (1 - chance))
    return _estimate(value, terms / (1 - chance) - large_sample, copies, chance, LINEARISED)


def cohen(ratings: Ratings) -> Estimate:
    """Cohen's kappa, whose chance agreement comes from each of two judges' own label shares."""
    if np.count_nonzero(np.bincount(ratings.judge)) > 2:
        return Estimate(None, reason="Cohen’s kappa compares exactly two judges.")
    return next((pair.cohen for pair in pairs(ratings)), NO_OVERLAP)


def item_agreement(counts: Floats | csr_array, votes: Floats) -> Floats:
    """Each item's share of agreeing pairs of votes, and 0 where it has no pair."""
    agreeing = (counts * counts).sum(axis=1) - votes
    return agreeing / np.maximum(votes * (votes - 1), 1)


def _shared(
    counts: Floats | csr_array, copies: Floats
) -> tuple[Floats | csr_array, Floats, Floats]:
    votes = counts.sum(axis=1)
    kept = (votes > 1) & (copies > 0)
    return (counts, votes, copies) if kept.all() else (counts[kept], votes[kept], copies[kept])


def _total(values: Floats, copies: Floats) -> float:
    """Not `@`, for which BLAS wakes threads that cost far more than the sum."""
    return float((values * copies).sum())


def _mean(values: Floats, copies: Floats) -> float:
    return _total(values, copies) / float(copies.sum())


def _chance_corrected(
    counts: Floats | csr_array, copies: Floats, luck: Callable[[Floats], Floats]
) -> Estimate:
    """From the labels' shares, `luck` gives the chance that a vote for each is matched by luck."""
    counts, votes, copies = _shared(counts, copies)
    if not len(votes):
        return NO_OVERLAP
    shares = (copies / votes) @ counts / copies.sum()
    if np.count_nonzero(shares) < 2:
        return Estimate(None, items=int(copies.sum()), reason=ONE_LABEL)
    item_chance = counts @ luck(shares) / votes
    chance = _mean(item_chance, copies)
    agreement = item_agreement(counts, votes)
    value = (_mean(agreement, copies) - chance) / (1 - chance)
    terms = (agreement - chance) / (1 - chance)
    deviations = terms - value - 2 * (1 - value) * (item_chance - chance) / (1 - chance)
    return _estimate(value, deviations, copies, chance, LINEARISED)


def _estimate(
    value: float, deviations: Floats, copies: Floats, chance: float, method: str
) -> Estimate:
    items = int(copies.sum())
    error = math.sqrt(_total(deviations**2, copies) / max(items * (items - 1), 1))
    return with_interval(value, error=error, chance=chance, items=items, method=method)
