"""Gradient-boosted trees as plain arrays, because stored models are never pickles."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier

from nomint.arrays import Floats, Ints, softmax
from nomint.context.regression import NEVER_SEEN_LOGIT

DEPTH = 6
ROWS_AT_ONCE = 256
MOST_OF_A_CLASS = 2000
"""On AnCora, more of the commonest label took three times as long and gained nothing."""


def new_booster(n_rows: int, seed: int) -> GradientBoostingClassifier:
    """scikit-learn's histogram booster is faster, but has no public way to read its trees."""
    return GradientBoostingClassifier(
        learning_rate=0.12,
        n_estimators=50,
        max_leaf_nodes=12,
        max_depth=DEPTH,
        min_samples_leaf=int(np.clip(n_rows // 50, 5, 40)),
        subsample=0.7,
        max_features=0.1,
        random_state=seed,
    )


@dataclass
class Trees:
    """The nodes of all the trees in one table. A leaf's children are itself."""

    roots: Ints
    features: Ints
    thresholds: Floats
    children: Ints
    values: Floats
    tree_classes: Ints
    """The class whose score each tree adds to."""
    start: Floats

    @classmethod
    def fit(cls, numbers: Floats, classes: Ints, n_classes: int, seed: int) -> Self:
        share = np.minimum(1, MOST_OF_A_CLASS / np.bincount(classes, minlength=n_classes).clip(1))
        kept = np.random.default_rng(seed).random(len(classes)) < share[classes]
        booster = new_booster(kept.sum(), seed).fit(numbers[kept], classes[kept])
        trees = [estimator.tree_ for estimator in booster.estimators_.ravel()]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.vstack([np.column_stack([t.children_left, t.children_right]) for t in trees])
        leaves = np.flatnonzero(children[:, 0] < 0)
        children += np.repeat(roots, sizes)[:, None]
        children[leaves] = leaves[:, None]
        # Of two classes, only the second has trees.
        scored = booster.classes_[-booster.n_trees_per_iteration_ :]
        found = cls(
            roots,
            np.concatenate([tree.feature for tree in trees]).clip(min=0),
            np.concatenate([tree.threshold for tree in trees]),
            children,
            booster.learning_rate * np.concatenate([tree.value.ravel() for tree in trees]),
            np.resize(scored, len(trees)),
            np.full(n_classes, NEVER_SEEN_LOGIT),
        )
        # The scores start from whatever the booster adds to its trees' sum.
        found.start[booster.classes_] = 0
        row = numbers[:1].astype(np.float32).astype(np.float64)  # as the booster rounds it
        found.start[scored] = booster.decision_function(row).ravel() - found._scores(row)[0, scored]
        # A class of which some items were left out is that much likelier than the trees think.
        found.start -= np.log(share)
        return found

    def probabilities(self, numbers: Floats) -> Floats:
        return softmax(self._scores(numbers), axis=1)

    def _scores(self, numbers: Floats) -> Floats:
        scores = np.tile(self.start, (len(numbers), 1))
        to_class = np.eye(len(self.start))[self.tree_classes]
        for first in range(0, len(numbers), ROWS_AT_ONCE):
            rows = numbers[first : first + ROWS_AT_ONCE]
            at = np.tile(self.roots, (len(rows), 1))
            for _ in range(DEPTH):
                right = np.take_along_axis(rows, self.features[at], axis=1) > self.thresholds[at]
                at = self.children.take(2 * at + right)
            scores[first : first + ROWS_AT_ONCE] += self.values[at] @ to_class
        return scores
