import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon

from benchmarks.smoothers_plain import Plain
from nomint.compounds.similarity import Neighbours
from nomint.compounds.smoothers import (
    RA_LIMIT,
    BackOff,
    ClassBased,
    Confusion,
    JensenShannon,
    means_object,
    ra_scores,
)
from nomint.compounds.table import CountTable

VERBS, NOUNS = list("abcde"), list("uvwxy")
PAIRS = [(verb, noun) for verb in [*VERBS, "unseen"] for noun in [*NOUNS, "unseen"]]
ASKED = tuple(zip(*PAIRS, strict=True))

tuples = st.tuples(st.sampled_from(VERBS), st.sampled_from(["SUBJ", "OBJ"]), st.sampled_from(NOUNS))
tables = st.dictionaries(tuples, st.integers(1, 9), min_size=1, max_size=30)
taxonomies = st.dictionaries(
    st.sampled_from([*NOUNS, "unseen"]), st.lists(st.sampled_from("123"), min_size=1, unique=True)
)


@given(tables, taxonomies, st.integers(1, 4), st.integers(1, 6), st.floats(0, 10))
def test_every_smoother_equals_its_equation(counts, classes, k, vocabulary, beta):
    table = CountTable.from_counts(counts)
    expected = Plain(counts, vocabulary, beta).all_five(PAIRS, {"classes": classes}, k)
    smoothers = {
        "backoff": BackOff(table),
        "classes": ClassBased(table, classes),
        "confusion": Confusion(table, vocabulary),
        "jensen": JensenShannon(table, vocabulary, beta),
    }
    for name, smoother in smoothers.items():
        np.testing.assert_allclose(smoother.frequencies(*ASKED, k), expected[name], err_msg=name)
        assert np.isfinite(smoother.scores(*ASKED, k)).all()


@given(tables)
def test_the_transcribed_divergence_is_scipys(counts):
    plain = Plain(counts)
    first, last = plain.vocabulary[0], plain.vocabulary[-1]
    p, q = ([plain.count(verb, *context) for context in plain.of_context] for verb in (first, last))
    assert plain.divergence(first, last) == pytest.approx(jensenshannon(p, q) ** 2, abs=1e-9)


@given(tables, st.integers(1, 4))
def test_a_sweep_gets_the_same_from_a_larger_set_of_neighbours(counts, vocabulary):
    table = CountTable.from_counts(counts)
    swept = Confusion(table, vocabulary, Neighbours(table, 100))
    np.testing.assert_allclose(
        swept.recreate(*ASKED), Confusion(table, vocabulary).recreate(*ASKED)
    )


def test_the_further_relations_do_not_touch_the_papers_scores():
    counts = {("a", "SUBJ", "u"): 2, ("b", "SUBJ", "u"): 1, ("b", "OBJ", "v"): 5}
    more = counts | {("a", "PREP", "v"): 90, ("c", "OF", "u"): 70, ("a", "SOLE", "u"): 2}
    for smoother in (BackOff, Confusion, JensenShannon):
        first, second = (smoother(CountTable.from_counts(each)) for each in (counts, more))
        assert first.scores(*ASKED).tolist() == second.scores(*ASKED).tolist()


def test_ra_is_finite_and_positive_for_objects():
    frequencies = np.array([[1, 4], [3, 1], [0, 2], [2, 0], [0, 0], [0.3, 0.1 + 0.2]])
    expected = [2, -math.log2(3), RA_LIMIT, -RA_LIMIT, 0, 0]
    assert ra_scores(frequencies).tolist() == pytest.approx(expected, abs=0, rel=1e-12)


def test_a_score_of_j_or_more_is_an_object_and_so_is_a_tie():
    scores = np.array([-1, 0, 0.5, 1, 2])
    assert means_object(scores).tolist() == [False, True, True, True, True]
    assert means_object(scores, j=1).tolist() == [False, True, False, True, True]


def test_no_pairs_give_no_scores():
    table = CountTable.from_counts({("a", "OBJ", "u"): 1})
    for smoother in (BackOff(table), Confusion(table), ClassBased(table, {"u": ["1"]})):
        assert smoother.scores([], []).shape == (0,)
