"""The models that any scheme gets, on a small treebank in a language with no parser."""

import io
from dataclasses import replace

import numpy as np
import pytest

from nomint.compounds.dictionary import EnglishDictionary
from nomint.context import best, features
from nomint.context.dictionary import Dictionary
from nomint.context.features import descriptions_of
from nomint.context.kernel import fit_kernel, kernel
from nomint.context.trees import with_trees
from nomint.corpus import parser
from nomint.corpus.model import Sentence, Token
from nomint.examples import Example
from nomint.model_state import load_state, save_state
from nomint.schemes.pattern import Pattern
from nomint.schemes.scheme import Label, Scheme
from nomint.task import Resources
from nomint.tasks import task_for
from tests.outside import parser_model

NOUNS = ["construcció", "traducció", "decisió", "edició", "tria", "creació", "pintura", "venda"]
LABELS = {"durant": "event", "després": "event", "sobre": "result", "dins": "result"}
PATTERN = Pattern(pos=("NOUN",))
TASK = task_for(Scheme("Denotació", "ca", (Label("event"), Label("result")), pattern=PATTERN))


def example(preposition, noun, verb="passa"):
    tokens, start = [], 0
    for form, upos, head, relation in [
        (verb, "VERB", None, "root"),
        (preposition, "ADP", 3, "case"),
        ("la", "DET", 3, "det"),
        (noun, "NOUN", 0, "obl"),
    ]:
        tokens.append(Token(form, form, upos, "", "", head, relation, start, start + len(form)))
        start += len(form) + 1
    sentence = Sentence(" ".join(token.form for token in tokens), tokens)
    return Example(noun, sentence=sentence, start=tokens[3].start, end=tokens[3].end)


TRAIN = [example(preposition, noun) for noun in NOUNS for preposition in LABELS]
GOLD = list(LABELS.values()) * len(NOUNS)
NEW = [example("durant", "reunió"), example("sobre", "escultura")]


@pytest.fixture(autouse=True)
def encoder(tiny, monkeypatch):
    monkeypatch.setenv("NOMINT_ENCODER", str(tiny))


def new_model(name="best"):
    return TASK.models(Resources(), {}, 0)[name]


def through_storage(model, name):
    save_state(model.get_state(), stored := io.BytesIO())
    return new_model(name).set_state(load_state(io.BytesIO(stored.getvalue())))


def without_tree(each):
    return replace(each, sentence=Sentence(each.sentence.text))


@pytest.mark.parametrize("name", ["rules", "best"])
@pytest.mark.parametrize("given", [lambda each: each, without_tree])
def test_a_cue_carries_over_to_new_nouns_and_through_storage(name, given):
    model = new_model(name).fit(list(map(given, TRAIN)), GOLD)
    new = list(map(given, NEW))
    assert model.predict(new).tolist() == ["event", "result"]
    loaded = through_storage(model, name)
    assert loaded.predict_proba(new) == pytest.approx(model.predict_proba(new))
    assert (loaded.explain(new), loaded.used()) == (model.explain(new), model.used())


@pytest.mark.parametrize("name", ["rules", "best"])
@pytest.mark.parametrize("count", [1, 2, 3, 8])
def test_a_few_bare_words_are_enough_to_answer_anything(name, count):
    model = new_model(name).fit(NOUNS[:count], (["event", "result"] * 4)[:count])
    asked = [*NEW, Example("reunió"), Example("x", "y")]
    assert model.predict_proba(asked).sum(axis=1) == pytest.approx(1)
    assert all(model.explain(asked))
    assert model.predict([]).tolist() == model.explain([]) == []


def test_best_goes_without_the_encoder_and_says_so(monkeypatch):
    assert "tiny" in new_model().fit(TRAIN, GOLD).used()["Encoder"]
    monkeypatch.setattr(best, "find_encoder", lambda name: None)
    model = new_model().fit(TRAIN, GOLD)
    assert model.used() == {"Encoder": "none", "Word vectors": "none", "Trees": "the corpus's"}
    assert model.predict(NEW).tolist() == ["event", "result"]


def test_evidence_counts_training_items_and_quotes_them_only_if_allowed():
    model = new_model().fit(TRAIN, GOLD)
    [evidence] = model.explain(NEW[:1])
    sign, count = next(line for line in evidence if line[0].startswith("For: "))
    assert sign.endswith("is “durant”")
    assert count == "event in 8 of 8 training items"
    assert "passa" not in "".join(found for _, found in evidence)
    model.quotes_items = True
    assert model.explain(TRAIN[:1])[0][-2] == (
        "Similar, labelled event",
        "passa durant la [construcció]",
    )


@pytest.mark.parametrize(("feature", "by_rule"), [("Number", True), ("Case", False)])
def test_one_feature_that_decides_the_labels_wins_in_a_small_study(feature, by_rule):
    """It is not in the text, so no vector has it, and all else that is read is noise.

    The rules take over for the one, and the fitted shares are enough for the other.
    """
    random = np.random.default_rng(1)
    values = {"Number": ["Sing", "Sing", "Sing", "Plur"], "Case": ["Nom", "Nom", "Acc", "Gen"]}
    labels = values[feature] * 35
    items = [example(*map(random.choice, (list(LABELS), NOUNS, NOUNS))) for _ in labels]
    for each, label in zip(items, labels, strict=True):
        each.sentence.tokens[3].feats = f"{feature}={label}"
    model = new_model().fit(items[:40], labels[:40])
    for each in (model, through_storage(model, "best")):
        assert each.predict(items[40:]).tolist() == labels[40:]
        sign, found = each.explain(items[43:44])[0][0]
        assert f"head’s {feature.lower()} is" in (found if by_rule else sign)


def test_random_labels_give_no_confidence():
    verbs = [f"verb{letter}" for letter in "abcdefgh"]
    items = [example(word, noun, verb) for word in LABELS for noun in NOUNS for verb in verbs]
    random = np.random.default_rng(0)
    items = [items[at] for at in random.permutation(len(items))]
    model = new_model().fit(items[:200], random.choice(["event", "result"], 200))
    assert model.predict_proba(items[200:]).max(axis=1).mean() < 0.6


def test_held_out_scores_are_those_of_a_fit_on_the_earlier_items():
    model = new_model().fit(TRAIN, GOLD)
    space, points, targets = model.space_, model.points_, np.eye(2)[model.gold_]
    _, [held_out] = fit_kernel(space, points, targets, [20, 32])
    weights, _ = fit_kernel(space, points[:20], targets[:20])
    nearness = kernel(space.similarities(points[20:], points[:20]))
    assert held_out == pytest.approx(nearness @ weights, abs=1e-4)


def test_the_bundled_counts_carry_a_label_over_to_new_english_words(monkeypatch):
    """With no vectors and no classes, nothing else says that these words are alike."""
    monkeypatch.setattr(best, "find_encoder", lambda name: None)

    class OnlyCounts(Dictionary):
        usage = EnglishDictionary.usage

    people, places = "teacher soldier priest woman", "city village island valley"
    labels = ["person"] * 4 + ["place"] * 4
    model = best.BestModel("en", OnlyCounts()).fit(f"{people} {places}".split(), labels)
    asked = ["king", "boy", "student", "town", "river", "region"]
    assert model.predict(asked).tolist() == ["person"] * 3 + ["place"] * 3


def test_a_model_that_was_trained_without_counts_answers_the_same_with_them():
    class WithCounts(Dictionary):
        usage = EnglishDictionary.usage

    model = best.BestModel("ca").fit(TRAIN, GOLD)
    opened = best.BestModel("ca", WithCounts()).set_state(model.get_state())
    assert opened.predict_proba(NEW).tolist() == model.predict_proba(NEW).tolist()


def test_many_items_are_fitted_in_parts(monkeypatch):
    monkeypatch.setattr(best, "LARGEST_FIT", 20)
    assert new_model().fit(TRAIN, GOLD).predict(NEW).tolist() == ["event", "result"]


def test_only_the_words_and_their_sentence_are_read(monkeypatch):
    monkeypatch.setattr(features, "REMEMBERED", 1)
    tagged = [
        replace(each, id=label, document=label, previous=label)
        for each, label in zip(TRAIN, GOLD, strict=True)
    ]
    assert descriptions_of(tagged, "ca", Dictionary()) == descriptions_of(TRAIN, "ca", Dictionary())


def test_a_parser_that_is_installed_later_is_used_on_sentences_that_were_read_before(monkeypatch):
    parser_model("en")
    given = [Example("arrival", sentence=Sentence("The late arrival annoyed us."), start=9, end=16)]
    with monkeypatch.context() as without_parser:
        without_parser.setattr(parser, "find_spec", lambda name: None)
        [before] = descriptions_of(given, "en", Dictionary())
    [after] = descriptions_of(given, "en", Dictionary())
    assert "head’s relation" not in before["surroundings"]
    assert after["surroundings"]["head’s relation"] == "nsubj"


def test_a_tables_sentence_is_parsed_where_it_stands():
    parser_model("en")
    text = "It rained.   Then came the destruction  of the city."
    given = Example("destruction", "city", "", Sentence(text), 27, 38)
    given.modifier_start, given.modifier_end = 47, 51
    [parsed] = with_trees([given], "en")
    assert all(text[token.start : token.end] == token.form for token in parsed.sentence.tokens)
    assert parsed.sentence.tokens[parsed.modifier_index].head == parsed.head_index
    [description] = descriptions_of([given], "en", Dictionary())
    assert description["construction"]["construction"] == "of-phrase"
    assert [*description["head with construction"].values()] == ["destruction, of-phrase"]
