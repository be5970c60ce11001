"""What PART and RIPPER both promise."""

import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import coo_array, csr_array
from sklearn.utils.estimator_checks import parametrize_with_checks

from nomint.errors import InputError
from nomint.rules.part import PartClassifier, TunedPartClassifier
from nomint.rules.ripper import RipperClassifier
from nomint.rules.rule import COMPARISONS, Condition, threshold_between
from tests.rules import synthetic

LEARNERS = [PartClassifier, TunedPartClassifier, RipperClassifier]
each_learner = pytest.mark.parametrize("learner", LEARNERS)


@parametrize_with_checks([learner() for learner in LEARNERS])
def test_is_a_scikit_learn_classifier(estimator, check):
    check(estimator)


@st.composite
def small_tables(draw):
    size = draw(st.integers(1, 60))
    kinds = [st.integers(0, 1), st.integers(0, 1), st.integers(0, 4), st.floats(-1e30, 1e30)]
    columns = [draw(arrays(float, size, elements=kind, fill=st.nothing())) for kind in kinds]
    X, noise = np.column_stack(columns), draw(arrays(int, size, elements=st.integers(0, 3)))
    return X, (X[:, draw(st.integers(0, 3))] > 0) + noise


def first_rule_that_holds(rules, row):
    for index, rule in enumerate(rules):
        if all(COMPARISONS[how](row[feature], value) for feature, how, value in rule.conditions):
            return index
    raise AssertionError("the last rule must hold")


@each_learner
@given(small_tables())
def test_the_rules_as_listed_are_the_rules_as_applied(learner, table):
    X, y = table
    model = learner(categorical_features=[2]).fit(X, y)
    fired = model.apply(X)
    assert fired.tolist() == [first_rule_that_holds(model.rules_, row) for row in X]
    for index, rule in enumerate(model.rule_texts()):
        labels = Counter(y[fired == index].astype(str))
        assert rule.coverage == labels.total()
        assert labels[rule.label] == max(labels.values(), default=0)
        assert rule.precision * rule.coverage == pytest.approx(labels[rule.label])
        assert set(model.predict(X)[fired == index].astype(str)) <= {rule.label}
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)


@each_learner
@pytest.mark.parametrize("make", [synthetic.flags, synthetic.mixed])
def test_recovers_a_clean_concept(learner, make):
    X, y, categorical = make(3000, noise=0)
    model = learner(categorical_features=categorical).fit(X[:2000], y[:2000])
    assert model.score(X[2000:], y[2000:]) > 0.99


@each_learner
def test_storage_makes_no_difference(learner):
    X, y, categorical = synthetic.mixed(500)
    rows, columns = np.indices(X.shape).reshape(2, -1)
    # Every cell is stored twice, as halves, and the zeros too.
    halves = coo_array((np.tile(X.ravel() / 2, 2), (np.tile(rows, 2), np.tile(columns, 2))))
    expected = learner(categorical_features=categorical).fit(X, y)
    for stored in (csr_array(X), halves, X.tolist()):
        model = learner(categorical_features=np.isin(range(8), categorical)).fit(stored, y)
        assert model.rules_ == expected.rules_
        assert (model.apply(stored) == expected.apply(X)).all()


@each_learner
def test_state_survives_json(learner):
    X, y, categorical = synthetic.mixed(500)
    model = learner(categorical_features=categorical).fit(X, y)
    restored = learner().set_state(json.loads(json.dumps(model.get_state())))
    assert restored.rules_ == model.rules_
    assert (restored.predict_proba(X) == model.predict_proba(X)).all()


@each_learner
@pytest.mark.parametrize(
    ("X", "y"),
    [([[1]], ["a"]), ([[0], [1], [2]], ["a"] * 3), ([[0, 1, 7]] * 9, ["b"] * 4 + ["a"] * 5)],
    ids=["one row", "one class", "constant features"],
)
def test_with_nothing_to_learn_gives_the_commonest_class(learner, X, y):
    model = learner().fit(X, y)
    assert [(rule.text, rule.label) for rule in model.rule_texts()] == [("any other case", "a")]


@each_learner
def test_categories_have_no_order(learner):
    codes = np.arange(300) % 10
    model = learner(categorical_features=[0]).fit(codes[:, None], codes == 4)
    assert {each.comparison for rule in model.rules_ for each in rule.conditions} == {"=="}
    assert model.predict([[4], [3]]).tolist() == [True, False]
    assert model.apply([[99]]) == [len(model.rules_) - 1]


@each_learner
@pytest.mark.parametrize("columns", [[2], [-1], [0.5], ["colour"], [True]])
def test_refuses_categorical_features_that_are_no_columns(learner, columns):
    with pytest.raises(InputError, match="column numbers below 2"):
        learner(categorical_features=columns).fit([[0, 1], [1, 0]], [0, 1])


@pytest.mark.parametrize(
    ("learner", "name", "value"),
    [
        (PartClassifier, "confidence", 0),
        (PartClassifier, "confidence", 0.6),
        (PartClassifier, "min_leaf", 0),
        (RipperClassifier, "folds", 1),
        (RipperClassifier, "min_covered", 0),
        (RipperClassifier, "optimizations", -1),
    ],
)
def test_refuses_settings_out_of_range(learner, name, value):
    with pytest.raises(ValueError, match=name):
        learner(**{name: value}).fit([[0], [1]], [0, 1])


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, unique=True))
def test_a_printed_threshold_separates_its_neighbours(values):
    low, high = sorted(values[:2])
    for above in (high, float(np.nextafter(low, high))):
        text = Condition(0, ">", threshold_between(low, above)).describe("x")
        assert low <= float(text.removeprefix("x is above ")) < above


def test_thresholds_are_short():
    assert threshold_between(0.31871, 0.47112) == 0.4
    assert Condition(0, "<=", threshold_between(99, 101)).describe("x") == "x is at most 100"
