import csv
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nomint.agreement.breakdowns import kappa_without_each_judge, over_time, per_label
from nomint.agreement.coefficients import kappa
from nomint.agreement.dawid_skene import dawid_skene
from nomint.agreement.ratings import Ratings
from nomint.agreement.summary import summarise
from nomint.agreement.votes import read_votes
from tests.agreement.simulation import ratings_of, simulate, vote_lists
from tests.outside import shared_data


def test_per_label_matches_fleiss_1971():
    rows = per_label(read_votes(shared_data("agreement/fleiss1971.csv")))
    values = sorted(row.kappa.value for row in rows)
    assert values == pytest.approx([0.245, 0.245, 0.471, 0.520, 0.566], abs=5e-4)


def test_a_label_is_compared_with_all_the_others():
    votes = [(i, j, x) for j, xs in {"A": "xxyz", "B": "xxzy"}.items() for i, x in enumerate(xs)]
    x, y, _, unused = per_label(Ratings.from_votes(votes, labels="xyzw"))
    assert (x.kappa.value, x.share) == (1, 0.5)
    assert y.kappa.value == pytest.approx(-1 / 3)
    assert (y.kappa.low, y.kappa.reason) == (None, "Too few items for an interval.")
    assert (unused.kappa.value, unused.kappa.reason) == (None, "No judge used this label.")


@given(vote_lists)
def test_k_without_a_judge_is_k_on_the_other_votes(votes):
    ratings = Ratings.from_votes(votes)
    for judge, found in zip(ratings.judge_names, kappa_without_each_judge(ratings), strict=True):
        expected = kappa(Ratings.from_votes(vote for vote in votes if vote[1] != judge))
        assert (found.value, found.items) == pytest.approx((expected.value, expected.items))
        assert found.value is not None or found.reason


def leaves(value):
    if isinstance(value, dict):
        return leaves(list(value.items()))
    if isinstance(value, list | tuple):
        return [leaf for part in value for leaf in leaves(part)]
    return [value]


@given(vote_lists, st.lists(st.integers(0, 7), min_size=10, max_size=10))
def test_an_item_with_copies_counts_as_that_many_items(votes, copies):
    def figures(ratings):
        summary = summarise(ratings, dawid_skene(ratings))
        return leaves([astuple(summary), astuple(kappa(ratings.among("xy")))])

    once = Ratings.from_votes(votes, "xyz")
    listed = np.repeat(np.arange(len(once.item_names)), copies[: len(once.item_names)])
    copy, vote = np.nonzero(listed[:, None] == once.item)
    names = (range(len(listed)), once.judge_names, "xyz")
    apart = Ratings(*names, copy, once.judge[vote], once.label[vote], np.ones(len(listed)))
    assert figures(once.sample(listed)) == pytest.approx(figures(apart), abs=1e-7)


def test_agreement_over_time_shows_judges_drifting_apart():
    ratings = ratings_of(A="xy" * 20, B="yx" * 10 + "xy" * 10)
    early, late = over_time(ratings, np.arange(40), 100 - np.arange(40))
    assert (early.kappa.value, late.kappa.value) == (1, -1)
    assert (early.start, early.end, late.end) == (61, 80, 100)


def test_dawid_skene_recovers_planted_reliabilities_and_beats_the_majority():
    planted = [0.95, 0.9, 0.6, 0.5, 0.35]
    ratings, truth = simulate(np.random.default_rng(0), 3000, planted)
    model = dawid_skene(ratings)
    assert model.reliability == pytest.approx(planted, abs=0.025)
    accuracy = (model.probabilities(ratings).argmax(axis=1) == truth).mean()
    assert accuracy > (ratings.counts.toarray().argmax(axis=1) == truth).mean() + 0.04


def test_dawid_skene_is_at_least_as_good_as_the_majority_on_blimp():
    ratings = read_votes(shared_data("agreement/real/blimp.csv"))
    with shared_data("agreement/real/blimp_gold.csv").open() as lines:
        gold = dict(csv.reader(lines))
    best = dawid_skene(ratings).probabilities(ratings).argmax(axis=1)
    right = [
        ratings.label_names[b] == gold[i] for i, b in zip(ratings.item_names, best, strict=True)
    ]
    assert sum(right) >= 329


@given(vote_lists)
def test_dawid_skene_ignores_the_order_of_the_votes(votes):
    def reliabilities(ratings):
        return {j.judge: j.reliability for j in summarise(ratings, dawid_skene(ratings)).per_judge}

    forwards, backwards = Ratings.from_votes(votes), Ratings.from_votes(reversed(votes))
    assert reliabilities(forwards) == pytest.approx(reliabilities(backwards), abs=1e-3)


def test_reliability_needs_three_judges_who_share_items():
    def rated(ratings):
        return [
            j.judge for j in summarise(ratings, dawid_skene(ratings)).per_judge if j.reliability
        ]

    assert rated(ratings_of(A="xyx.", B="xyy.", C="...x")) == []
    assert rated(ratings_of(A="xyx.", B="xyy.", C="xyy.", D="...x")) == ["A", "B", "C"]
