"""Votes drawn from judges whose true agreement is known."""

import numpy as np
from hypothesis import strategies as st

from nomint.agreement.ratings import Ratings

SHARES = np.array([0.55, 0.3, 0.15])

vote_lists = st.dictionaries(
    st.tuples(st.integers(0, 9), st.sampled_from("ABCD")), st.sampled_from("xyz"), min_size=1
).map(lambda labels: [(item, judge, label) for (item, judge), label in labels.items()])


def simulate(random, items, accuracies):
    """Each judge gives the true label at their own rate, and otherwise either wrong one."""
    truth = random.choice(3, size=items, p=SHARES)
    item = np.repeat(np.arange(items), len(accuracies))
    judge = np.tile(np.arange(len(accuracies)), items)
    wrong = random.random(len(item)) > np.array(accuracies)[judge]
    label = (truth[item] + wrong * random.integers(1, 3, len(item))) % 3
    judges = range(len(accuracies))
    return Ratings(range(items), judges, "xyz", item, judge, label, np.ones(items)), truth


def true_values(accuracy):
    slip = (1 - accuracy) / 2
    observed = accuracy**2 + 2 * slip**2
    shares = SHARES * accuracy + (1 - SHARES) * slip
    chance, gwet_chance = shares @ shares, shares @ (1 - shares) / 2
    kappa = (observed - chance) / (1 - chance)
    ac1 = (observed - gwet_chance) / (1 - gwet_chance)
    return {"observed": observed, "kappa": kappa, "alpha": kappa, "cohen": kappa, "ac1": ac1}


def ratings_of(**answers):
    """`A="xy."` is judge A's label for each item in turn, with a dot for none."""
    return Ratings.from_votes(
        (item, judge, label)
        for judge, labels in answers.items()
        for item, label in enumerate(labels)
        if label != "."
    )
