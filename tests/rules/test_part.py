"""PART against a plain transcription of its description, and the choice of its pruning."""

from collections import Counter
from math import log2

import numpy as np
import pytest
from scipy.stats import binom

from nomint.rules.part import PRUNINGS, PartClassifier, TunedPartClassifier
from nomint.rules.partial_tree import pessimistic_errors
from tests.rules import synthetic


def entropy(values):
    return -sum(n / len(values) * log2(n / len(values)) for n in Counter(values).values())


class PlainPart:
    """Counts everything afresh at every node."""

    def __init__(self, X, y, categorical, confidence, min_leaf):
        self.X, self.y, self.confidence, self.min_leaf = X, y, confidence, min_leaf
        self.nominal = [at in categorical or set(X[:, at]) <= {0, 1} for at in range(X.shape[1])]
        self.order = sorted(
            range(X.shape[1]), key=lambda at: (not self.nominal[at], at in categorical)
        )

    def fired(self):
        fired, rows, index = np.zeros(len(self.y), int), np.arange(len(self.y)), 0
        while len(rows):
            largest = max(reversed(self.leaves(rows)), key=len)
            fired[largest] = index
            rows, index = np.setdiff1d(rows, largest), index + 1
        return fired

    def leaves(self, rows):
        subsets, found = self.split(rows), []
        for subset in sorted(subsets, key=lambda subset: round(entropy(self.y[subset]), 9)):
            below = self.leaves(subset)
            found += below
            if len(below) > 1:
                return found
        return found if found and self.errors(rows) > sum(map(self.errors, found)) + 0.1 else [rows]

    def errors(self, rows):
        wrong = len(rows) - max(Counter(self.y[rows]).values())
        return pessimistic_errors(len(rows), wrong, self.confidence)

    def gain(self, rows, branch):
        parts = [self.y[rows[branch == each]] for each in set(branch)]
        return entropy(self.y[rows]) - sum(len(part) * entropy(part) for part in parts) / len(rows)

    def candidates(self, rows):
        least = max(self.min_leaf, min(25, 0.1 * len(rows) / len(set(self.y))))
        for feature in self.order:
            values = self.X[rows, feature]
            if self.nominal[feature]:
                if sum(n >= self.min_leaf for n in Counter(values).values()) >= 2:
                    yield self.gain(rows, values), values
                continue
            cuts = [values > cut for cut in np.unique(values)]
            if cuts := [cut for cut in cuts if least <= cut.sum() <= len(rows) - least]:
                cut = max(cuts, key=lambda cut: round(self.gain(rows, cut), 9))
                if (gain := self.gain(rows, cut) - log2(len(cuts)) / len(rows)) > 1e-9:
                    yield gain, cut

    def split(self, rows):
        found = list(self.candidates(rows))
        average = sum(gain for gain, _ in found) / max(len(found), 1)
        good = [(gain, branch) for gain, branch in found if gain >= max(average - 1e-3, 1e-9)]
        if not good:
            return []
        _, branch = max(good, key=lambda each: round(each[0] / entropy(each[1]), 9))
        return [rows[branch == each] for each in np.unique(branch)]


@pytest.mark.parametrize("make", [synthetic.flags, synthetic.numbers, synthetic.mixed])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("pruning", [(0.25, 2), (0.05, 5)])
def test_equals_the_plain_transcription(make, seed, pruning):
    X, y, categorical = make(150, seed, noise=0.3)
    model = PartClassifier(*pruning, categorical_features=categorical).fit(X, y)
    assert len(model.rules_) > 1
    assert model.apply(X).tolist() == PlainPart(X, y, categorical, *pruning).fired().tolist()


@pytest.mark.parametrize(("size", "rate"), [(6, 0.206), (9, 0.143), (1, 0.750)])
def test_the_error_limit_of_a_pure_leaf_is_the_binomial_one(size, rate):
    assert pessimistic_errors(size, 0, 0.25) / size == pytest.approx(rate, abs=5e-4)


@pytest.mark.parametrize(("size", "errors"), [(20, 3), (100, 10), (1000, 400)])
def test_the_error_limit_is_near_the_binomial_one(size, errors):
    rate = pessimistic_errors(size, errors, 0.25) / size
    assert binom.cdf(errors, size, rate) == pytest.approx(0.25, abs=0.01)


def test_chosen_pruning_beats_the_default_on_noisy_labels():
    X, y, _ = synthetic.flags(6000, noise=0.3)
    plain, tuned = (
        each().fit(X[:3000], y[:3000]) for each in (PartClassifier, TunedPartClassifier)
    )
    assert tuned.score(X[3000:], y[3000:]) > plain.score(X[3000:], y[3000:]) + 0.03
    assert (
        tuned.rules_
        == PartClassifier(tuned.confidence_, tuned.min_leaf_).fit(X[:3000], y[:3000]).rules_
    )


def test_pruning_is_chosen_on_whole_groups():
    X, y, _ = synthetic.flags(300, noise=0.6)
    groups = np.repeat(np.arange(300), 6)
    # Each row has copies in its group, so learning by heart pays only if groups are split.
    assert TunedPartClassifier().fit(X[groups], y[groups]).min_leaf_ == PRUNINGS[-1][1]
    assert TunedPartClassifier().fit(X[groups], y[groups], groups).min_leaf_ > 6
