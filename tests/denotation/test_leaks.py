"""On a part of the real treebank: `best` must not notice when the annotation is taken away."""

import re
from itertools import islice

import numpy as np
import pytest

from nomint.denotation.lexicons import read_nouns
from nomint.denotation.task import DenotationTask
from nomint.files.opening import members
from nomint.task import Resources
from tests.denotation.trees import candidates, write
from tests.outside import shared_data

pytestmark = pytest.mark.slow

TASK = DenotationTask()
SEMANTIC = re.compile(
    r' (sense|arg|tem|lss|origin|entity|entityref|coreftype|corefsubtype|homophoricDD)="[^"]*"'
    r'| func="cn"'
)
FRAMES = re.compile(r"<frame\b[^>]*/>|<frame\b.*?</frame>", re.DOTALL)


def texts(archive):
    for member in members(shared_data(f"spanish/{archive}.tar.gz")):
        yield member.name.rpartition("/")[2], member.read_whole().decode()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaks")
    for kind in ("noun", "verb"):
        for name, text in texts(f"ancora-{kind}-es"):
            write(folder / kind, name, text)
            write(folder / f"bare-{kind}", name, FRAMES.sub("", text))
    lexicon = read_nouns(folder / "noun")

    def first_sense(found):
        return f'"noun.{found[1]}.{next(iter(lexicon[found[1].replace("_", " ")]))}.default"'

    for at, (name, text) in enumerate(islice(texts("ancora-2.0"), 0, 1400, 4)):
        write(folder / ("train" if at % 4 else "test"), name, text)
        if not at % 4:
            bare = re.sub(r'"noun\.([^.]+)\.[^"]*"', first_sense, SEMANTIC.sub("", text))
            write(folder / "bare-test", name, bare)
    return folder


@pytest.fixture(scope="module")
def runs(folder):
    """The test's gold, and each model's probabilities with the annotation and without it."""
    runs = []
    for prefix in ("", "bare-"):
        resources = Resources(None, folder / f"{prefix}noun", folder / f"{prefix}verb")
        train = candidates(folder / "train", resources.nouns)
        test = candidates(folder / f"{prefix}test", resources.nouns)
        models = TASK.models(resources, {}, 0)
        run = {"gold": np.array([c.label for c in test])}
        for name in ("best", "sense-both"):
            models[name].fit([c.example for c in train], [c.label for c in train])
            run[name] = models[name].predict_proba([c.example for c in test])
        runs.append(run | {"chosen": models["best"].predict([c.example for c in test])})
    return runs


def test_best_predicts_the_same_without_the_annotation(runs):
    full, bare = runs
    assert np.array_equal(full["best"], bare["best"])


def test_the_same_change_does_move_the_labels_and_a_leaking_model(runs):
    full, bare = runs
    assert (full["gold"] != bare["gold"]).mean() > 0.05
    assert not np.array_equal(full["sense-both"], bare["sense-both"])


def test_best_beats_the_baseline(runs):
    gold, chosen = runs[0]["gold"], runs[0]["chosen"]
    assert (chosen == gold).mean() > (gold == "result").mean()
