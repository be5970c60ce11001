import io
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from nomint.corpus.model import Sentence
from nomint.corpus.parser import PARSER_MODELS
from nomint.denotation import best, extraction
from nomint.denotation.best import BestModel
from nomint.denotation.boosting import Trees, new_booster
from nomint.denotation.ensemble import LabelShares
from nomint.denotation.task import DenotationTask
from nomint.evaluation.experiment import run_experiment
from nomint.examples import Example
from nomint.model_state import load_state, save_state
from nomint.task import Resources
from tests.denotation.trees import candidates
from tests.outside import encoder_model, parser_model

TASK = DenotationTask()


def test_the_lexicon_models_need_the_lexicon(nouns):
    assert list(TASK.models(Resources(), {}, 0)) == ["default", "corpus", "best"]
    assert list(TASK.models(Resources(nouns=nouns), {}, 0)) == list(TASK.model_info)


def test_a_lemma_model_keeps_only_what_the_senses_share(treebank, nouns):
    models = TASK.models(Resources(nouns=nouns), {}, 0)
    examples = [candidate.example for candidate in candidates(treebank, nouns)]
    event, result = models["sense-lexicon"].features(examples)
    assert event["lexicon: takes arg1 with “de”"] and result["lexicon: occurs in the plural"]
    first, second = models["lemma-lexicon"].features(examples)
    assert first == second
    assert {name for name, value in first.items() if value is True} == {
        "lexicon: occurs with a definite article",
        "lexicon: takes any prepositional phrase",
    }


def test_corpus_features_read_as_a_linguist_would_say_them(treebank):
    [features] = TASK.models(Resources(), {}, 0)["corpus"].features(
        [candidates(treebank)[0].example]
    )
    assert features == {
        "specifier": "definite",
        "function": "object",
        "object of a duration verb": True,
        "has a complement: prepositional phrase": True,
        "has a complement with “de”": True,
        "main verb is a duration verb": True,
        "main verb's tense": "past",
        "main verb's class": "A21",
        "main verb's aspect": "accomplishment",
    }


@pytest.mark.parametrize("name", TASK.model_info)
def test_a_stored_model_predicts_and_explains_as_before(name, sample, nouns):
    examples, labels = sample
    fitted, fresh = (TASK.models(Resources(nouns=nouns), {}, 0)[name] for _ in range(2))
    stored = io.BytesIO()
    save_state(fitted.fit(examples, labels).get_state(), stored)
    fresh.set_state(load_state(io.BytesIO(stored.getvalue())))
    assert np.array_equal(fresh.predict_proba(examples), fitted.predict_proba(examples))
    assert fresh.explain(examples) == fitted.explain(examples)
    assert len(fresh.predict([])) == len(fresh.explain([])) == 0


@pytest.mark.parametrize(
    "labels",
    [["event"], ["result"] * 10, ["event", "result"], ["result"] * 30 + ["event", "lexicalized"]],
)
def test_best_trains_on_very_little(labels, sample):
    examples, _ = sample
    model = BestModel().fit(examples[: len(labels)], labels)
    assert np.allclose(model.predict_proba(examples).sum(axis=1), 1)
    assert set(model.predict(examples)) <= set(labels)
    assert all(model.explain(examples))


def test_best_learns_arguments_from_a_treebank_of_two_sentences(treebank, nouns):
    found = candidates(treebank, nouns)
    examples = [candidate.example for candidate in found]
    model = BestModel().fit(examples, [candidate.label for candidate in found])
    assert model.arguments_.roles(examples) == [{"de la ley": "object"}, {"sus": "subject"}]


def test_best_goes_by_the_lemma_where_there_is_no_sentence():
    rows = [Example("venta")] * 20 + [Example("informe")] * 20
    model = BestModel().fit(rows, ["event"] * 20 + ["result"] * 20)
    assert model.predict([rows[0], rows[-1]]).tolist() == ["event", "result"]
    assert model.predict_proba([Example("xyz")]).tolist() == [[0.5, 0.5]]


def test_best_reads_the_neighbouring_words_where_there_is_no_parser(sample, monkeypatch):
    monkeypatch.setitem(PARSER_MODELS, "es", "not_installed")
    examples, labels = sample
    rows = [replace(example, sentence=Sentence(example.sentence.text)) for example in examples]
    experiment = run_experiment(TASK, rows, labels, only=["default", "best"], refit=False)
    assert experiment.score("best").accuracy > experiment.score("default").accuracy


def test_what_was_read_without_a_parser_is_read_again_once_it_is_installed(monkeypatch):
    parser_model("es")
    rows = [Example("llegada", "", "llegar", Sentence("Vi la llegada del tren."), 6, 13)]
    model = TASK.models(Resources(), {}, 0)["corpus"]
    with monkeypatch.context() as patch:
        patch.setitem(PARSER_MODELS, "es", "not_installed")
        assert "function" not in model.features(rows)[0]
    assert model.features(rows)[0]["function"] == "object"


def test_an_example_that_is_edited_after_an_experiment_is_read_again(sample):
    examples, labels = deepcopy(sample)
    run_experiment(TASK, examples, labels, examples, labels, only=["corpus"])
    first = examples[0]
    first.sentence.tokens[first.head_index].feats = "Number=Plur"
    assert extraction.phrases_of([first])[0].plural
    assert not extraction.phrases_of(sample[0][:1])[0].plural


def test_best_learns_the_same_beside_other_models_as_alone(sample):
    examples, labels = sample
    experiment = run_experiment(TASK, examples, labels, examples, labels)
    alone = BestModel().fit(examples, labels).predict_proba(examples)
    assert np.array_equal(experiment.models["best"].predict_proba(examples), alone)


def test_best_uses_the_counts_that_it_is_given(sample, tmp_path):
    counts = tmp_path / "counts.tsv"
    counts.write_text("verb\trelation\tnoun\tcount\nconstruir\tOBJ\tpuente\t77\n")
    examples, labels = sample
    [evidence] = BestModel(counts).fit(examples, labels).explain(examples[:1])
    assert "as subject 0, as object 77" in dict(evidence)["“del nuevo puente”"]


def test_best_says_whether_it_read_the_encoder(sample):
    title = encoder_model().title
    assert BestModel().fit(*sample).used() == {"Encoder": title}
    assert BestModel(use_encoder=False).fit(*sample).used() == {"Encoder": "none"}


def test_best_trains_without_an_encoder_that_cannot_be_had(sample, monkeypatch):
    monkeypatch.setattr(best, "find_encoder", lambda name: None)
    assert BestModel().fit(*sample).used() == {"Encoder": "none"}


def test_a_model_from_before_the_encoder_chooses_as_it_did(sample):
    examples, _ = sample
    fitted = BestModel(tilt=0.2, use_encoder=False).fit(*sample)
    state = {k: v for k, v in fitted.get_state().items() if k not in ("tilt", "encoder", "powers")}
    close_call = np.array([fitted.prior_**0.25 * [0, 1, 1, 0]])
    loaded = BestModel().set_state(state)
    assert np.array_equal(loaded.predict_proba(examples), fitted.predict_proba(examples))
    assert loaded.choose(close_call).tolist() == fitted.choose(close_call).tolist() == ["result"]


def test_a_trained_model_quotes_no_other_item(sample):
    examples, _ = sample
    [evidence] = BestModel().fit(*sample).explain(examples[:1])
    assert not any(other.sentence.text in str(evidence) for other in examples)


def noisy_classes(present):
    """Even numbers, so that thresholds fall on odd ones."""
    numbers = 2 * np.random.default_rng(0).normal(scale=5, size=(400, 5)).round()
    return numbers, np.array(present)[(numbers[:, :2].sum(axis=1) // 6).astype(int) % len(present)]


@pytest.mark.parametrize("present", [[0, 1, 2, 3], [0, 2, 3], [1, 3]])
def test_trees_as_arrays_predict_as_scikit_learn_does(present):
    numbers, classes = noisy_classes(present)
    trees, booster = Trees.fit(numbers, classes, 4, 0), new_booster(400, 0).fit(numbers, classes)
    on_thresholds = numbers + 1
    assert np.isin(on_thresholds, trees.thresholds).any()
    for rows in (numbers, on_thresholds):
        ours = trees.probabilities(rows)[:, present]
        assert np.allclose(ours, booster.predict_proba(rows), atol=1e-4)


def test_trees_that_see_part_of_a_common_class_still_give_it_its_share():
    random = np.random.default_rng(0)
    numbers = random.integers(2, size=(12_000, 1)).astype(float)
    classes = (random.random(12_000) < 0.05 + 0.15 * numbers[:, 0]).astype(int)
    rare = Trees.fit(numbers, classes, 2, 0).probabilities(np.array([[0.0], [1.0]]))[:, 1]
    assert rare == pytest.approx([0.05, 0.2], abs=0.02)


def test_label_shares_hide_an_items_own_document():
    keys, groups = np.array([7, 7, 7, 9], np.uint32), np.array([0, 0, 1, 1])
    votes = np.eye(2)[[0, 0, 1, 1]]
    shares = LabelShares.fit(keys, votes).without_own_group(keys, votes, groups)
    assert shares[:, 0] == pytest.approx([1 / 3, 1 / 3, 3 / 4, 1 / 2])


def test_the_papers_tables_mark_the_models_that_leak(sample, nouns):
    examples, labels = sample
    resources, only = Resources(nouns=nouns), ["default", "lemma-both", "corpus"]
    experiment = run_experiment(TASK, examples, labels, resources=resources, only=only)
    overall, by_class, confusion = TASK.paper_results(experiment)
    assert [row[0].endswith("†") for row in overall.rows] == [True, False, False]
    assert overall.rows[-1][3] == labels.count("result") / len(labels)
    assert [row[1] for row in by_class.rows] == [labels.count(name) for name in TASK.label_names]
    assert confusion.rows[-1][-1] == len(labels)
    assert all("Leaks" in table.note for table in (overall, by_class, confusion))
