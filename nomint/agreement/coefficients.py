"""Agreement among any number of judges, on nominal labels.

Each coefficient is (observed - chance) / (1 - chance). Its standard error is the spread of the
items' linearised contributions, after Gwet (2014), Handbook of Inter-Rater Reliability.
"""

import math
from collections.abc import Callable

import numpy as np

from nomint.agreement.estimate import NO_SHARED_ITEMS, ONE_LABEL, Estimate, with_interval
from nomint.agreement.pairs import pairs
from nomint.agreement.ratings import Mask, Ratings
from nomint.arrays import Floats

LINEARISED = "t interval from Gwet’s linearised variance"
FIXED_OVERLAP = "t interval from the linearised variance, with the number of shared items fixed"
ITEM_MEAN = "t interval on the mean over items"

# Gwet's variance counts it as luck which items got a second vote. That hardly matters with a few
# gaps, but where a study shares only some of its items it makes the interval far too wide.
MOST_UNSHARED = 0.1

NO_OVERLAP = Estimate(None, reason=NO_SHARED_ITEMS)


def observed(ratings: Ratings) -> Estimate:
    """The share of pairs of votes on an item that agree, averaged over items."""
    counts, votes, copies = _with_votes(ratings.counts, ratings.copies, 2)
    if not len(votes):
        return NO_OVERLAP
    agreement = item_agreement(counts, votes)
    value = _mean(agreement, copies)
    return _estimate(value, agreement - value, copies, 0.0, int(copies.sum()), ITEM_MEAN)


def kappa(ratings: Ratings) -> Estimate:
    """Siegel and Castellan's K, whose chance agreement comes from the pooled label shares.

    It is Fleiss's kappa, Scott's pi for two judges, and Gwet's generalisation for uneven votes.

    >>> votes = [(i, "A", x) for i, x in enumerate("SSSO")]
    >>> votes += [(i, "B", x) for i, x in enumerate("SOOO")]
    >>> kappa(Ratings.from_votes(votes)).value
    0.0
    """
    return kappa_of_counts(ratings.counts, ratings.copies)


def kappa_of_counts(counts: Floats, copies: Floats) -> Estimate:
    """K from each item's votes per label."""
    return _chance_corrected(counts, copies, lambda shares: shares)


def ac1(ratings: Ratings) -> Estimate:
    """Gwet's AC1, which stays high when judges agree and one label dominates."""
    return _chance_corrected(
        ratings.counts, ratings.copies, lambda shares: (1 - shares) / (len(shares) - 1)
    )


def alpha(ratings: Ratings) -> Estimate:
    """Krippendorff's alpha. Items with one vote play no part."""
    counts, votes, copies = _with_votes(ratings.counts, ratings.copies, 2)
    if not len(votes):
        return NO_OVERLAP
    items, total = int(copies.sum()), copies @ votes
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
    return _estimate(value, terms / (1 - chance) - large_sample, copies, chance, items, LINEARISED)


def cohen(ratings: Ratings) -> Estimate:
    """Cohen's kappa, whose chance agreement comes from each of two judges' own label shares."""
    if np.count_nonzero(np.bincount(ratings.judge)) > 2:
        return Estimate(None, reason="Cohen’s kappa compares exactly two judges.")
    return next((pair.cohen for pair in pairs(ratings)), NO_OVERLAP)


def item_agreement(counts: Floats, votes: Floats) -> Floats:
    """Each item's share of agreeing pairs of votes, and 0 where it has no pair."""
    agreeing = np.einsum("il,il->i", counts, counts) - votes
    return agreeing / np.maximum(votes * (votes - 1), 1)


def _with_votes(counts: Floats, copies: Floats, fewest: int) -> tuple[Floats, Floats, Floats]:
    votes = counts.sum(axis=1)
    kept = votes >= fewest
    return (counts, votes, copies) if kept.all() else (counts[kept], votes[kept], copies[kept])


def _mean(values: Floats | Mask, copies: Floats) -> float:
    return float(copies @ values / copies.sum())


def _chance_corrected(counts: Floats, copies: Floats, luck: Callable[[Floats], Floats]) -> Estimate:
    """From the labels' shares, `luck` gives the chance that a vote for each is matched by luck."""
    counts, votes, copies = _with_votes(counts, copies, 1)
    shared = votes > 1
    items = int(copies @ shared)
    if not items:
        return NO_OVERLAP
    shares = (copies / votes) @ counts / copies.sum()
    if np.count_nonzero(shares) < 2:
        return Estimate(None, items=items, reason=ONE_LABEL)
    item_chance = counts @ luck(shares) / votes
    agreement = item_agreement(counts, votes)
    chance, overlap = _mean(item_chance, copies), _mean(shared, copies)
    value = (_mean(agreement, copies * shared) - chance) / (1 - chance)
    terms = (agreement - chance) / (1 - chance)
    if 1 - overlap > MOST_UNSHARED:
        deviations, method = (terms - value) * shared / overlap, FIXED_OVERLAP
    else:
        deviations, method = terms * shared / overlap - value, LINEARISED
    deviations -= 2 * (1 - value) * (item_chance - chance) / (1 - chance)
    return _estimate(value, deviations, copies, chance, items, method)


def _estimate(
    value: float, deviations: Floats, copies: Floats, chance: float, items: int, method: str
) -> Estimate:
    size = int(copies.sum())
    error = math.sqrt(copies @ deviations**2 / max(size * (size - 1), 1))
    sampled = items if method == FIXED_OVERLAP else size
    return with_interval(
        value, error=error, chance=chance, items=items, sampled=sampled, method=method
    )
