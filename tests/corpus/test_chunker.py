import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tuples import BOTH, RELATIONS, chunked, gold_sentences, scores
from nomint.compounds.counts import count_tuples
from nomint.corpus.lemmas import lemmatize
from nomint.corpus.model import Token
from nomint.corpus.tagsets import PENN_BY_TAG
from tests.corpus.helpers import tagged
from tests.outside import shared_data

CASES = {
    "Cats/NNS have/VBP not/RB chased/VBN grey/JJ mice/NNS": "chase SUBJ cat, chase OBJ mouse",
    "Mice/NNS were/VBD chased/VBN by/IN cats/NNS": "chase OBJ mouse, chase SUBJ cat",
    "Mice/NN2 were/VBD chased/VVN by/PRP cats/NN2": "chase OBJ mouse, chase SUBJ cat",
    "Mice/NNS got/VBD chased/VBN": "chase OBJ mouse",
    "Mice/NNS chased/VBN by/IN cats/NNS hide/VBP": "chase SUBJ cat, hide SUBJ mouse",
    "Mice/NNS in/IN barns/NNS (/( not/RB dogs/NNS )/) sleep/VBP": "sleep SUBJ mouse",
    "Cats/NNS that/WDT chase/VBP mice/NNS sleep/VBP": "chase OBJ mouse, sleep SUBJ cat",
    "He/PRP said/VBD cats/NNS sleep/VBP": "sleep SUBJ cat",
    "We/PRP fed/VBD cats/NNS and/CC dogs/NNS barked/VBD": "feed OBJ cat, bark SUBJ dog",
    "We/PRP fed/VBD cats/NNS before/IN dogs/NNS barked/VBD": "feed OBJ cat, bark SUBJ dog",
    "She/PRP gave/VBD the/DT cat/NN a/DT fish/NN": "give OBJ fish",
    "Do/VBP cats/NNS eat/VB fish/NN ?/.": "eat SUBJ cat, eat OBJ fish",
    "Cats/NNS are/VBP animals/NNS": "",
    "We/PRP left/VBD last/JJ week/NN": "",
    "observation/NN of/IN cats/NNS": "observation OF cat",
    "an/DT observation/NN by/IN cats/NNS": "observation BY cat",
    "the/DT cat/NN 's/POS observation/NN": "observation POSS cat",
    "cat/NN observations/NNS": "observation COMPOUND cat",
}


@pytest.mark.parametrize("text", CASES)
def test_tuples(text):
    found = {
        " ".join(each) for each in count_tuples([chunked(tagged(text))]) if each[1] in RELATIONS
    }
    assert found == set(filter(None, CASES[text].split(", ")))


@pytest.mark.parametrize(
    "case",
    [
        *("hoped VBD hope", "hopped VBD hop", "singing VBG sing", "used VBN use", "saw VBD see"),
        *("tried VBD try", "died VBD die", "googled VBD google", "realised VBD realise"),
        *("goes VBZ go", "saw VB saw", "’s VBZ be", "Children NNS child", "losses NNS loss"),
        *("churches NNS church", "caches NNS cache", "movies NNS movie", "cities NNS city"),
        *("species NNS species", "women NNS woman", "cookies NNS cookie", "blogs NNS blog"),
        *("Texas NNP Texas", "teeth NNS tooth", "buses NNS bus", "uses NNS use"),
    ],
)
def test_lemmas(case):
    form, tag, lemma = case.split()
    assert lemmatize(form, tag) == lemma


FORMS = [
    "cat",
    "be",
    "have",
    "get",
    "by",
    "of",
    "for",
    "that",
    "after",
    "today",
    "say",
    "give",
    ",",
]
TAGS = sorted(PENN_BY_TAG) + ["NN", "VBD", "VBN", "IN", "POS", "HYPH", "CC"] * 20


@given(st.randoms(use_true_random=True))
def test_any_run_of_tags_gives_a_forest(random):
    for _ in range(50):
        length = random.randrange(1, 15)
        words = [Token(random.choice(FORMS), xpos=random.choice(TAGS)) for _ in range(length)]
        tokens = chunked(words).tokens
        for token in tokens:
            assert token.lemma and token.upos and bool(token.deprel) == (token.head is not None)
            for _ in tokens:
                token = token if token.head is None else tokens[token.head]
            assert token.head is None


def test_it_finds_most_of_a_treebanks_tuples():
    gold = gold_sentences(shared_data(""), held_out=False)[::10]
    precision, recall, _ = scores(gold, [[chunked(each.tokens)] for each in gold])[BOTH]
    assert precision > 0.82 and recall > 0.82
