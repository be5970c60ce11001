"""The shares of the similarity, as the labels adjust them."""

import numpy as np
import pytest
from scipy.special import log_softmax

from nomint.context import shares
from nomint.context.kernel import RIDGE, kernel, sharpness
from nomint.context.shares import leave_one_out_loss, with_fitted_shares
from nomint.context.space import Space


def random_items(seed, count=12):
    random = np.random.default_rng(seed)
    points = random.normal(size=(count, 8)) / 3
    return points @ points.T, np.eye(3)[random.integers(3, size=count)]


@pytest.mark.parametrize("seed", range(3))
def test_the_loss_is_that_of_fits_which_each_leave_one_item_out(seed):
    similarities, targets = random_items(seed)
    gram, expected = kernel(similarities) + RIDGE * np.eye(len(targets)), 0
    for item, others in enumerate(~np.eye(len(targets), dtype=bool)):
        scores = gram[item, others] @ np.linalg.solve(gram[others][:, others], targets[others])
        expected -= log_softmax(scores * sharpness(3)) @ targets[item]
    assert leave_one_out_loss(similarities, targets)[0] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_says_how_the_loss_changes(seed):
    (similarities, targets), (direction, _) = random_items(seed), random_items(seed + 10)
    loss, gradient = leave_one_out_loss(similarities, targets)
    moved, _ = leave_one_out_loss(similarities + 1e-7 * direction, targets)
    assert (moved - loss) / 1e-7 == pytest.approx((gradient * direction).sum(), rel=1e-3)


@pytest.mark.parametrize("deciding", ["head in context", "phrase in context", "forms"])
def test_the_block_that_decides_the_labels_gains_what_the_others_lose(deciding, monkeypatch):
    monkeypatch.setattr(shares, "MOST_ITEMS", 100)
    random = np.random.default_rng(0)
    names = "head in context", "phrase in context"
    vectors = {name: random.normal(size=(150, 6)).astype(np.float32) for name in names}
    endings = random.choice(["-a", "-b"], 150)
    descriptions = [{"forms": {"ending": ending}} for ending in endings]
    gold = endings == "-a" if deciding == "forms" else vectors[deciding][:, 0] > 0
    usual = Space.of(vectors, descriptions)
    fitted = with_fitted_shares(usual, vectors, descriptions, np.eye(2)[gold.astype(int)]).shares
    assert fitted[deciding] > usual.shares[deciding] + 0.1
    assert sum(fitted.values()) == pytest.approx(1)
