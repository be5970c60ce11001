"""Gradient-boosted trees as plain arrays, because stored models are never pickles."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import sklearn
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier

from nomint.arrays import Floats, Ints
from nomint.denotation.cues import NEVER_SEEN_LOGIT

DEPTH = 6
ROWS_AT_ONCE = 256


def new_booster(n_rows: int, seed: int) -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(
        learning_rate=0.1,
        max_iter=55,
        max_leaf_nodes=12,
        max_depth=DEPTH,
        min_samples_leaf=int(np.clip(n_rows // 50, 5, 40)),
        l2_regularization=5,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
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
        booster = new_booster(len(classes), seed).fit(numbers, classes)
        trees, sample = cls.of(booster, n_classes), numbers[:ROWS_AT_ONCE]
        # Users may install a later scikit-learn than the tests have seen.
        ours = trees.probabilities(sample)[:, booster.classes_]
        if not np.allclose(ours / ours.sum(axis=1, keepdims=True), booster.predict_proba(sample)):
            raise RuntimeError(f"cannot read the trees of scikit-learn {sklearn.__version__}")
        return trees

    @classmethod
    def of(cls, booster: HistGradientBoostingClassifier, n_classes: int) -> Self:
        """scikit-learn has no public view of these trees, so this reads its private arrays."""
        trees = [tree.nodes for step in booster._predictors for tree in step]
        sizes = [len(tree) for tree in trees]
        roots, nodes = np.cumsum([0, *sizes[:-1]]), np.concatenate(trees)
        children = np.column_stack([nodes["left"], nodes["right"]]).astype(np.intp)
        children += np.repeat(roots, sizes)[:, None]
        leaves = np.flatnonzero(nodes["is_leaf"])
        children[leaves] = leaves[:, None]
        # Of two classes, only the second has trees.
        scored = booster.classes_[-booster.n_trees_per_iteration_ :]
        start = np.full(n_classes, NEVER_SEEN_LOGIT)
        start[booster.classes_] = 0
        start[scored] = booster._baseline_prediction.ravel()
        return cls(
            roots,
            nodes["feature_idx"].astype(np.intp),
            nodes["num_threshold"].copy(),
            children,
            nodes["value"].copy(),
            np.resize(scored, len(trees)),
            start,
        )

    def probabilities(self, numbers: Floats) -> Floats:
        scores = np.tile(self.start, (len(numbers), 1))
        to_class = np.eye(len(self.start))[self.tree_classes]
        for first in range(0, len(numbers), ROWS_AT_ONCE):
            rows = numbers[first : first + ROWS_AT_ONCE]
            at = np.tile(self.roots, (len(rows), 1))
            for _ in range(DEPTH):
                right = np.take_along_axis(rows, self.features[at], axis=1) > self.thresholds[at]
                at = self.children.take(2 * at + right)
            scores[first : first + ROWS_AT_ONCE] += self.values[at] @ to_class
        return softmax(scores, axis=1)
