"""Agreement among any number of judges, on nominal labels.

Each coefficient is (observed - chance) / (1 - chance). Its standard error is the spread of the
items' linearised contributions, after Gwet (2014), Handbook of Inter-Rater Reliability.
"""

import math
from collections.abc import Callable

import numpy as np

from nomint.agreement.estimate import NO_SHARED_ITEMS, ONE_LABEL, Estimate, with_interval
from nomint.agreement.pairs import pairs
from nomint.agreement.ratings import Ratings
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
    counts, votes = _with_votes(ratings.counts, 2)
    if not len(votes):
        return NO_OVERLAP
    agreement = item_agreement(counts, votes)
    value = float(agreement.mean())
    return _estimate(value, agreement - value, 0.0, len(votes), ITEM_MEAN)


def kappa(ratings: Ratings) -> Estimate:
    """Siegel and Castellan's K, whose chance agreement comes from the pooled label shares.

    It is Fleiss's kappa, Scott's pi for two judges, and Gwet's generalisation for uneven votes.

    >>> votes = [(i, "A", x) for i, x in enumerate("SSSO")]
    >>> votes += [(i, "B", x) for i, x in enumerate("SOOO")]
    >>> kappa(Ratings.from_votes(votes)).value
    0.0
    """
    return kappa_of_counts(ratings.counts)


def kappa_of_counts(counts: Floats) -> Estimate:
    """K from each item's votes per label."""
    return _chance_corrected(counts, lambda shares: shares)


def ac1(ratings: Ratings) -> Estimate:
    """Gwet's AC1, which stays high when judges agree and one label dominates."""
    return _chance_corrected(ratings.counts, lambda shares: (1 - shares) / (len(shares) - 1))


def alpha(ratings: Ratings) -> Estimate:
    """Krippendorff's alpha. Items with one vote play no part."""
    counts, votes = _with_votes(ratings.counts, 2)
    if not len(votes):
        return NO_OVERLAP
    total = votes.sum()
    shares = counts.sum(axis=0) / total
    if np.count_nonzero(shares) < 2:
        return Estimate(None, items=len(votes), reason=ONE_LABEL)
    chance = float(shares @ shares)
    weights = votes / votes.mean()
    agreement = item_agreement(counts, votes) * weights
    corrected = agreement.mean() + (1 - agreement.mean()) / total
    large_sample = (agreement.mean() - chance) / (1 - chance)
    item_chance = counts @ shares / votes.mean() - chance * (weights - 1)
    terms = agreement - corrected * (weights - 1) - chance
    terms -= 2 * (1 - large_sample) * (item_chance - chance)
    value = float((corrected - chance) / (1 - chance))
    return _estimate(value, terms / (1 - chance) - large_sample, chance, len(votes), LINEARISED)


def cohen(ratings: Ratings) -> Estimate:
    """Cohen's kappa, whose chance agreement comes from each of two judges' own label shares."""
    if np.count_nonzero(np.bincount(ratings.judge)) > 2:
        return Estimate(None, reason="Cohen’s kappa compares exactly two judges.")
    return next((pair.cohen for pair in pairs(ratings)), NO_OVERLAP)


def item_agreement(counts: Floats, votes: Floats) -> Floats:
    """Each item's share of agreeing pairs of votes, and 0 where it has no pair."""
    agreeing = np.einsum("il,il->i", counts, counts) - votes
    return agreeing / np.maximum(votes * (votes - 1), 1)


def _with_votes(counts: Floats, fewest: int) -> tuple[Floats, Floats]:
    votes = counts.sum(axis=1)
    kept = votes >= fewest
    return (counts, votes) if kept.all() else (counts[kept], votes[kept])


def _chance_corrected(counts: Floats, luck: Callable[[Floats], Floats]) -> Estimate:
    """From the labels' shares, `luck` gives the chance that a vote for each is matched by luck."""
    counts, votes = _with_votes(counts, 1)
    shared = votes > 1
    if not shared.any():
        return NO_OVERLAP
    shares = (1 / votes) @ counts / len(votes)
    if np.count_nonzero(shares) < 2:
        return Estimate(None, items=int(shared.sum()), reason=ONE_LABEL)
    item_chance = counts @ luck(shares) / votes
    agreement = item_agreement(counts, votes)
    chance = float(item_chance.mean())
    value = float((agreement[shared].mean() - chance) / (1 - chance))
    terms = (agreement - chance) / (1 - chance)
    if 1 - shared.mean() > MOST_UNSHARED:
        deviations, method = (terms - value) * shared / shared.mean(), FIXED_OVERLAP
    else:
        deviations, method = terms * shared / shared.mean() - value, LINEARISED
    deviations -= 2 * (1 - value) * (item_chance - chance) / (1 - chance)
    return _estimate(value, deviations, chance, int(shared.sum()), method)


def _estimate(value: float, deviations: Floats, chance: float, items: int, method: str) -> Estimate:
    size = len(deviations)
    error = math.sqrt(deviations @ deviations / max(size * (size - 1), 1))
    sampled = items if method == FIXED_OVERLAP else size
    return with_interval(
        value, error=error, chance=chance, items=items, sampled=sampled, method=method
    )
