import numpy as np
import pytest

from nomint.evaluation.doubts import doubt, most_doubted_first
from nomint.evaluation.selection import most_useful_first


def two_way(*chances):
    return np.array([[chance, 1 - chance] for chance in chances])


def test_the_least_sure_come_first():
    assert most_useful_first(two_way(0.99, 0.5, 0.1, 0.4), list("abcd")) == [1, 3, 2, 0]


def test_a_fair_chance_of_a_rare_label_beats_a_toss_up_between_common_ones():
    sure = [[0.99, 0.009, 0.001], [0.009, 0.99, 0.001]] * 50
    probabilities = np.array([[0.5, 0.499, 0.001], [0.75, 0.18, 0.07], *sure])
    assert most_useful_first(probabilities, list(map(str, range(102))))[:2] == [1, 0]


def test_one_lemma_cannot_fill_the_front():
    order = most_useful_first(two_way(*[0.5] * 50, 0.7, 0.75), ["a"] * 50 + ["b", "c"])
    assert order[0] == 0 and {50, 51} < set(order[:12])


@pytest.mark.parametrize("seed", range(20))
def test_any_pool_is_ordered_whole(seed):
    random = np.random.default_rng(seed)
    size, labels = random.integers(1, 40), random.integers(1, 5)
    probabilities = random.dirichlet(np.ones(labels), size)
    before = probabilities.copy()
    order = most_useful_first(probabilities, random.choice(list("abc"), size).tolist())
    assert sorted(order) == list(range(size))
    assert (probabilities == before).all()


def test_doubt_is_the_lead_of_the_strongest_rival():
    probabilities = np.array([[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.3, 0.3, 0.4]])
    gold = np.array([0, 0, 1])
    assert doubt(probabilities, gold) == pytest.approx([-0.5, 0.7, 0.1])
    assert most_doubted_first(probabilities, gold).tolist() == [1, 2, 0]
