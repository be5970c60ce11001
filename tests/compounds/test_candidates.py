from dataclasses import replace

import pytest

from nomint.compounds.task import CompoundsTask
from nomint.corpus.parser import parse
from nomint.corpus.spacing import lay_out
from nomint.task import Resources
from tests.compounds.trees import tree
from tests.outside import parser_model

TASK = CompoundsTask()


def found_in(*sentences):
    examples = (each.example for each in TASK.find_candidates(sentences, Resources()))
    return [f"{example.modifier}+{example.head}" for example in examples]


def tagged(words):
    sentence = tree(" ".join(f"{word}/0/" for word in words.split()))
    forms = [token.form for token in sentence.tokens]
    spaces = ["-" not in forms[at : at + 2] for at in range(len(forms))]
    sentence.text = lay_out(sentence.tokens, spaces)
    return sentence


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Water quality assessment is slow.", ["water quality+assessment"]),
        ("Law enforcement agencies met.", ["law+enforcement"]),
        ("They wrote about the Kennedy assassination.", ["Kennedy+assassination"]),
        ("Good decision-making takes time.", ["decision+making"]),
        ("Real estate development stalled.", ["real estate+development"]),
        ("Water Quality Assessment in Rural Areas", ["water quality+assessment"]),
        ("CAR PRODUCTION IN EUROPE", ["car+production"]),
        ("Government price controls failed.", ["government+control", "price+control"]),
        ("The data collection process was long.", ["data+collection", "data collection+process"]),
        ("Patient care is better now.", ["patient+care"]),
        ("We need long-term planning.", ["long-term+planning"]),
        ("They opposed the NATO bombing.", ["NATO+bombing"]),
        ("The New Zealand government met.", ["New Zealand+government"]),
        ("They asked club owner Steve Brown.", ["club+owner"]),
        ("She is a prize-winner.", ["prize+winner"]),
        ("Any cat owners out there who can help?", ["cat+owner"]),
        ("A music critic came.", ["music+critic"]),
        ("Margaret Thatcher flew to the United States.", []),
        ("Dilute the stock solution.", []),
        ("Living standards are high.", []),
        ("The room is smoke-free.", []),
    ],
)
def test_compounds_are_found_in_raw_text(text, expected):
    parser_model("en")
    assert found_in(*parse([("d", text)], "en")) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("water/NOUN quality/NOUN assessment/NOUN", ["water quality+assessment"]),
        ("real/ADJ estate/NOUN development/NOUN", ["real estate+development"]),
        ("rapid/ADJ population/NOUN growth/NOUN", ["population+growth"]),
        ("good/ADJ decision-making/NOUN", ["decision+making"]),
        ("eye/NOUN -/PUNCT tracking/VERB", ["eye+tracking"]),
        ("voter/NOUN re/X -/PUNCT registration/NOUN", ["voter+re-registration"]),
        ("price/NOUN increases/VERB are/AUX rare/ADJ", ["price+increase"]),
        ("put/VERB music/NOUN teaching/VERB back/ADV", ["music+teaching"]),
        ("poetry/NOUN reading/VERB rooms/NOUN", ["poetry+reading"]),
        ("the/DET price/NOUN increases/VERB daily/ADV", []),
        ("car/NOUN department/NOUN", []),
        ("%/NOUN increase/NOUN", []),
    ],
)
def test_tags_are_enough_even_with_mistakes_in_them(words, expected):
    assert found_in(tagged(words)) == expected


@pytest.mark.parametrize(
    ("words", "pairs"),
    [
        ("a/DET car/NOUN lover/NOUN", ["car lover"]),
        ("Car/PROPN lovers/NOUN meet/VERB", ["Car lovers"]),
        ("a/DET Paris/PROPN lover/NOUN", []),
        ("car/NOUN lover/NOUN club/NOUN", []),
        ("the/DET Ford/PROPN car/NOUN lover/NOUN", []),
        ("long/ADJ -/PUNCT term/NOUN planning/NOUN", []),
        ("insights/NOUN eye/NOUN -/PUNCT tracking/VERB", []),
    ],
)
def test_lapatas_rule_takes_two_common_nouns_alone(words, pairs):
    found = TASK.finder(Resources())(tagged(words))
    assert [each.example.text for each in found if each.is_two_nouns] == pairs


def test_a_row_marks_the_same_words_as_the_finder():
    sentence = tree("city/NOUN/4/compound real/ADJ/3/amod estate/NOUN/4/compound sales/NOUN/0/root")
    examples = [each.example for each in TASK.finder(Resources())(sentence)]
    marked = [sentence.text[slice(*example.modifier_span)] for example in examples]
    assert marked == ["city", "real estate"]
    for example in examples:
        assert TASK.complete(replace(example, start=0, end=0), Resources()) == example
