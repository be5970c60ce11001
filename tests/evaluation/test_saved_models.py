"""`evaluate own`, `evaluate --save` and `interpret --model`."""

import json
import zipfile

import pytest
from django.core.management import CommandError

from nomint.errors import InputError
from nomint.saved_model import load_model, read_model
from nomint.schemes.files import scheme_toml
from nomint.table_scheme import scheme_from_tables
from tests.evaluation.test_commands import printed, results
from tests.outside import parser_model

MATERIALS = ["steel", "wood", "glass", "paper", "stone", "plastic", "leather", "cotton"]
TIMES = ["morning", "evening", "winter", "summer", "night", "weekend", "spring", "autumn"]
HEADS = ["table", "box", "coat", "door"]


@pytest.fixture
def table(tmp_path):
    labels = dict.fromkeys(MATERIALS, "made of") | dict.fromkeys(TIMES, "for a time")
    rows = [f"{word}\t{head}\t{labels[word]}\n" for word in labels for head in HEADS]
    (path := tmp_path / "relations.tsv").write_text("modifier\thead\tlabel\n" + "".join(rows))
    return path


@pytest.fixture
def saved(table):
    printed("evaluate", "own", "--language=en", "--train", table, "--save", table.parent / "model")
    return table.parent / "model"


def test_own_labels_get_three_models_and_the_papers_json(table):
    result = json.loads(printed("evaluate", "own", "--language=en", "--train", table, "--json"))
    assert (result["task"], result["items"], result["folds"]) == ("own", 64, 5)
    assert list(result["models"]) == ["default", "rules", "best"]
    best = result["models"]["best"]
    assert sorted(best["confusion"]["labels"]) == ["for a time", "made of"]
    assert best["accuracy"] > 0.9 > result["models"]["default"]["accuracy"]


def test_a_scheme_gives_the_language_and_the_labels(table):
    (scheme := table.with_suffix(".toml")).write_text(
        scheme_toml(scheme_from_tables([table], "en"))
    )
    command = "evaluate", "own", "--train", table, "--scheme", scheme, "--models=rules"
    assert "made of" in printed(*command)
    with pytest.raises(CommandError, match="for the language en, and not ca"):
        printed(*command, "--language=ca")
    table.write_text(table.read_text() + "car\tdoor\tpart of\n")
    with pytest.raises(CommandError, match="line 66: “part of” is not a label"):
        printed(*command)


def test_a_saved_model_answers_alone(table, saved):
    table.unlink()
    new = ["iron gate", "afternoon walk"]
    assert load_model(saved).predict(new).tolist() == ["made of", "for a time"]
    found = results("--model", saved, "\n".join(new))
    assert [each["label"] for each in found] == ["made of", "for a time"]
    assert found[0]["model"].startswith("best in model") and found[0]["evidence"]


def test_a_saved_model_finds_its_candidates_in_prose_of_its_language(saved):
    parser_model("en")
    [found] = results("--model", saved, "She bought a leather bag.")
    assert (found["label"], found["modifier_start"], found["start"]) == ("made of", 13, 21)
    with pytest.raises(CommandError, match="seems to be in Spanish"):
        results("--model", saved, "Tras la llegada del tren hubo dos reclamaciones graves.")


def test_a_papers_model_carries_its_count_table_and_settings(tmp_path):
    (train := tmp_path / "train.csv").write_text(
        "modifier,head,label\ncar,lover,OBJ\nchild,behaviour,SUBJ\ndata,analysis,OBJ\n"
    )
    (counts := tmp_path / "counts.tsv").write_text(
        "verb\trelation\tnoun\tcount\nlove\tSUBJ\tcar\t9\nlove\tOBJ\tbook\t9\n"
    )
    files = "--train", train, "--counts", counts, "--save", tmp_path / "model.zip"
    printed("evaluate", "compounds", *files, "--models=backoff", "--set", "k=2")
    counts.unlink()
    saved = read_model(tmp_path / "model.zip")
    assert (saved.task.name, saved.name, saved.settings["k"]) == ("compounds", "backoff", 2)
    assert saved.model.predict(["car lover", "book lover"]).tolist() == ["SUBJ", "OBJ"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "give the items' --language"),
        (["--language=english"], "not a language code"),
        (["--language=en", "--paper"], "comes from no paper"),
        (["--language=en", "--save", "nowhere/model"], "cannot be written"),
        (["--language=en", "--save", "relations.tsv"], "would overwrite"),
    ],
)
def test_a_mistaken_command_is_refused_before_training(table, monkeypatch, options, cause):
    monkeypatch.chdir(table.parent)
    with pytest.raises(CommandError, match=cause):
        printed("evaluate", "own", "--train", table, *options)


def test_other_files_are_not_taken_for_models(table, saved):
    (cut := saved.with_name("cut")).write_bytes(saved.read_bytes()[:-200])
    with zipfile.ZipFile(other := saved.with_name("other"), "w") as archive:
        archive.writestr("notes.txt", "")
    for path in (table, cut, other):
        with pytest.raises(InputError, match="not a Nomint model, or it is damaged"):
            load_model(path)
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("model.json", '{"format": 99}')
    with pytest.raises(InputError, match="Upgrade Nomint"):
        load_model(other)
