"""Dawid and Skene's (1979) estimates of each judge's reliability and each item's label."""

from dataclasses import dataclass

import numpy as np

from nomint.agreement.ratings import Ratings
from nomint.arrays import Floats, softmax

# Each row of a judge's confusion matrix starts as this many votes of the average judge, so that a
# few lucky votes do not make a judge look infallible.
PRIOR_VOTES = 5.0
TOLERANCE = 1e-5
MAX_ROUNDS = 200
# The model has a number for each judge and each two labels, and votes cannot fill many more.
MOST_LABELS = 200
MOST_CELLS = 2_000_000


@dataclass(frozen=True)
class DawidSkene:
    shares: Floats
    """How common each true label is."""
    confusion: Floats
    """For each judge and true label, the probability of each answer."""

    @property
    def reliability(self) -> Floats:
        """The share of items that each judge is estimated to get right."""
        return self.confusion.diagonal(axis1=1, axis2=2) @ self.shares

    def probabilities(self, ratings: Ratings) -> Floats:
        """Each item's (row) chance of each true label (column), given its votes.

        `ratings` must list the same judges and labels as those that were fitted.
        """
        labels, items = len(self.shares), len(ratings.item_names)
        answer = ratings.judge * labels + ratings.label
        evidence = np.log(self.confusion).transpose(1, 0, 2).reshape(labels, -1)
        scores = np.array([np.bincount(ratings.item, row[answer], items) for row in evidence])
        return softmax(scores + np.log(self.shares)[:, None], axis=0).T


def dawid_skene(ratings: Ratings) -> DawidSkene | None:
    """Fit by expectation-maximisation, starting from the vote shares.

    None unless three judges share items: with two, the votes cannot say which one erred. None too
    where the labels are too many.
    """
    votes, labels = ratings.item_votes, len(ratings.label_names)
    if labels > MOST_LABELS or len(ratings.judge_names) * labels**2 > MOST_CELLS:
        return None
    # A lone vote says nothing of who is right.
    ratings = ratings.shared()
    if np.count_nonzero(np.bincount(ratings.judge)) < 3:
        return None
    copies = (ratings.copies * (votes > 1))[:, None]
    shares = ratings.counts.toarray() / np.maximum(votes, 1)[:, None]
    model = _most_likely(ratings, copies * shares)
    for _ in range(MAX_ROUNDS):
        previous, model = model, _most_likely(ratings, copies * model.probabilities(ratings))
        if np.abs(model.confusion - previous.confusion).max() < TOLERANCE:
            break
    return model


def _most_likely(ratings: Ratings, beliefs: Floats) -> DawidSkene:
    """`beliefs` shares out each item's (row) copies among the true labels (columns)."""
    judges, labels = len(ratings.judge_names), len(ratings.label_names)
    answer = ratings.judge * labels + ratings.label
    counts = np.array(
        [np.bincount(answer, truth[ratings.item], judges * labels) for truth in beliefs.T]
    )
    counts = counts.reshape(labels, judges, labels).transpose(1, 0, 2)
    # The added fraction of a vote keeps every logarithm finite.
    average_judge = _as_shares(counts.sum(axis=0) + 1 / labels)
    return DawidSkene(
        _as_shares(beliefs.sum(axis=0) + 1 / labels),
        _as_shares(counts + PRIOR_VOTES * average_judge),
    )


def _as_shares(counts: Floats) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)
