"""Every model takes strings and DataFrames as well as Examples."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV

from nomint.baseline import DefaultModel
from nomint.compounds.best import BestModel, default_model
from nomint.errors import InputError
from nomint.examples import Example
from nomint.model_input import as_examples
from nomint.schemes.files import bundled_scheme
from nomint.task import Resources
from nomint.tasks import TASKS, task_for
from tests.outside import parser_model

PAIRS = ["car lover", "child behaviour", "data analysis", "government decision"]
LABELS = ["OBJ", "SUBJ", "OBJ", "SUBJ"]
EXAMPLES = [Example(*pair.split()[::-1]) for pair in PAIRS]


def reader(task="compounds"):
    return TASKS[task].models(Resources(), {}, 0)["default"].reader


@pytest.mark.parametrize("name", TASKS["compounds"].model_info)
def test_strings_rows_and_examples_give_the_same_answers(name):
    frame = pd.DataFrame([pair.split() for pair in PAIRS], [9, 3, 7, 1], ["Modifier", "head"])
    model = TASKS["compounds"].models(Resources(), {}, 0)[name]
    expected = clone(model).fit(EXAMPLES, LABELS).predict_proba(EXAMPLES)
    model = clone(model).fit(frame, pd.Series(LABELS, frame.index))
    compounds = pd.DataFrame({"compound": PAIRS})
    for given in (PAIRS, np.array(PAIRS), pd.Series(PAIRS), iter(PAIRS), frame, compounds):
        assert model.predict_proba(given) == pytest.approx(expected)
    assert len(model.explain("car lover")) == 1


def test_a_model_made_without_a_task_reads_compounds():
    assert clone(BestModel()).fit(PAIRS, labels=LABELS).predict(PAIRS).tolist() == LABELS
    assert default_model().predict(PAIRS).tolist() == LABELS
    with pytest.raises(InputError, match="learns from compounds in their sentences"):
        clone(default_model()).fit(PAIRS, LABELS)
    with pytest.raises(InputError, match="made without a task"):
        DefaultModel().fit(["The car production fell."], ["OBJ"])


def test_a_sentence_stands_for_its_one_candidate():
    parser_model("en")
    [example] = as_examples(["The car production fell."], reader())
    assert (example.text, example.verb) == ("car production", "produce")
    with pytest.raises(InputError, match="has “car production”, “data analysis”"):
        as_examples(["The car production fell after the data analysis ended."], reader())
    with pytest.raises(InputError, match="has none"):
        as_examples(["It rained all day."], reader())


def test_a_possessive_is_read_with_its_construction():
    parser_model("en")
    model = task_for(bundled_scheme("dependent-roles")).models(Resources(), {}, 0)["default"]
    [example] = as_examples(["John's refusal"], model.reader)
    assert example.sentence.tokens[example.modifier_index].form == "John"


def test_labels_that_are_numbers_are_scored():
    assert DefaultModel().fit(PAIRS, [1, 1, 1, 0]).score(PAIRS, pd.Series([1, 1, 1, 0])) == 0.75


def test_a_spanish_phrase_is_no_compound():
    parser_model("es")
    examples = as_examples(["llegada", "la llegada", "la llegada del tren"], reader("denotation"))
    assert {(each.head, each.modifier, each.verb) for each in examples} == {
        ("llegada", "", "llegar")
    }


def test_gaps_in_a_frame_are_empty_cells():
    frame = pd.DataFrame(
        {
            "head": ["llegada", "venta"],
            "sentence": ["Tras la llegada", None],
            "start": [8, None],
            "end": pd.array([15, None], "Int64"),
            "label": ["not read", "at all"],
        }
    )
    marked, bare = as_examples(frame, reader("denotation"))
    assert (marked.start, marked.end, bare.sentence, bare.end) == (8, 15, None, 0)


@pytest.mark.parametrize(
    ("examples", "labels", "cause"),
    [
        (pd.DataFrame({"word": ["a"]}), ["OBJ"], "needs a column “modifier”"),
        (pd.DataFrame({"modifier": [None], "head": ["a"]}), ["OBJ"], "position 0: the modifier"),
        ([("car", "lover")], ["OBJ"], "list of strings or Examples"),
        ({"head": ["lover"]}, ["OBJ"], "takes a DataFrame"),
        (PAIRS, LABELS[:2], "4 examples and 2 labels"),
        (PAIRS[:2], pd.Series(["OBJ", None]), "label at position 1 is missing"),
    ],
)
def test_bad_input_is_named(examples, labels, cause):
    with pytest.raises(InputError, match=cause):
        TASKS["compounds"].models(Resources(), {}, 0)["default"].fit(examples, labels)


def test_pandas_is_not_needed():
    code = (
        "import sys; sys.modules['pandas'] = None\n"
        "from nomint.baseline import DefaultModel\n"
        "assert DefaultModel().fit(['car lover'], ['OBJ']).predict(['a b']) == ['OBJ']"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_scikit_learn_can_search_over_a_models_parameters():
    grid = GridSearchCV(BestModel(vectors=False), {"profiles": [True, False]}, cv=2)
    assert is_classifier(grid.estimator)
    grid.fit(PAIRS * 2, LABELS * 2)
    assert grid.best_estimator_.profiles == grid.best_params_["profiles"]
    assert grid.predict(PAIRS).tolist() == LABELS
    with pytest.raises(ValueError, match="no parameter depth"):
        BestModel().set_params(depth=3)


def test_a_bare_compound_is_interpreted_without_scikit_learn():
    script = (
        "import sys; from nomint_site.entry import run; run(['interpret', 'oil spill']); "
        "sys.exit('sklearn' in sys.modules or 'scipy.special' in sys.modules)"
    )
    assert b"oil spill: " in subprocess.check_output([sys.executable, "-c", script])
