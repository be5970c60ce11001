from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nomint.compounds.counts import (
    count_tuples,
    merge_counts,
    read_counts,
    without_words_seen_once,
    write_counts,
)
from nomint.compounds.table import CountTable, load_table
from nomint.compounds.tuples import RELATIONS
from nomint.errors import InputError
from tests.compounds.trees import tree

CHASE = "chase SUBJ dog, chase OBJ cat"
TREES = {
    "dog/NOUN/2/nsubj chase/VERB/0/root cat/NOUN/2/obj": CHASE,
    "Dog/PROPN/2/nsubj chase/VERB/0/root cat/NOUN/2/dobj": CHASE,
    "cat/NOUN/2/nsubj:pass chase/VERB/0/root by/ADP/4/case dog/NOUN/2/obl:agent": CHASE,
    "cat/NOUN/2/nsubjpass chase/VERB/0/root by/ADP/2/agent dog/NOUN/3/pobj": CHASE,
    "cat/NOUN/3/nsubj be/AUX/3/aux:pass chase/VERB/0/root by/ADP/5/case dog/NOUN/3/obl": CHASE,
    "price/NOUN/2/nsubj rise/VERB/0/root": "rise SUBJ price, rise SOLE price",
    "dog/NOUN/2/nsubj chase/VERB/0/root it/PRON/2/obj": "chase SUBJ dog",
    "go/VERB/0/root by/ADP/3/case train/NOUN/1/obl": "go PREP train",
    "go/VERB/0/root by/ADP/1/prep train/NOUN/2/pobj": "go PREP train",
    "loss/NOUN/0/root of/ADP/3/case ice/NOUN/1/nmod": "loss OF ice",
    "attack/NOUN/0/root by/ADP/1/prep dog/NOUN/2/pobj": "attack BY dog",
    "dog/NOUN/3/nmod:poss 's/PART/1/case attack/NOUN/0/root": "attack POSS dog",
    "dog/NOUN/2/compound attack/NOUN/0/root": "attack COMPOUND dog",
    "city/NOUN/0/root of/ADP/3/case ice/NOUN/1/nmod": "",
    "dog/NOUN/3/nsubj be/AUX/3/cop big/ADJ/0/root": "",
    "earn/VERB/0/root %/NOUN/1/obj": "",
}


@pytest.mark.parametrize("written", TREES)
def test_tuples_in_both_sets_of_labels(written):
    expected = [tuple(each.split()) for each in TREES[written].split(",") if each]
    assert count_tuples([tree(written)]) == Counter(expected)


def test_spanish_has_subjects_and_objects_alone():
    sentences = [
        tree(
            "ley/NOUN/3/nsubj ser/AUX/3/aux:pass votar/VERB/0/root por/ADP/5/case país/NOUN/3/obl"
        ),
        tree("precio/NOUN/2/nsubj subir/VERB/0/root en/ADP/4/case mayo/NOUN/2/obl"),
    ]
    expected = {("votar", "OBJ", "ley"), ("votar", "SUBJ", "país"), ("subir", "SUBJ", "precio")}
    assert set(count_tuples(sentences, "es")) == expected


def test_a_word_seen_once_in_each_of_two_shards_is_kept(tmp_path):
    write_counts({("eat", "OBJ", "fig"): 1, ("eat", "OBJ", "yam"): 1}, tmp_path / "1.tsv.gz")
    write_counts(
        {("eat", "SUBJ", "fig"): 1, ("eat", "SUBJ", "ox"): 1, ("eat", "SOLE", "ox"): 1},
        tmp_path / "2.tsv",
    )
    merged = without_words_seen_once(merge_counts(tmp_path.iterdir()))
    assert merged == {("eat", "OBJ", "fig"): 1, ("eat", "SUBJ", "fig"): 1}


words = st.sampled_from(["a", "año", "null", "verb", "x-ray"])


@given(st.dictionaries(st.tuples(words, st.sampled_from(RELATIONS), words), st.integers(1, 10**12)))
def test_counts_come_back_from_either_kind_of_file(tmp_path_factory, counts):
    folder = tmp_path_factory.mktemp("counts")
    write_counts(counts, folder / "counts.tsv.gz")
    assert read_counts(folder / "counts.tsv.gz") == counts
    CountTable.from_counts(counts).save(folder / "counts.npz")
    table = CountTable.load(folder / "counts.npz")
    assert {key: table.count(*key) for key in counts} == counts
    assert sum(map(table.types, RELATIONS)) == len(counts)


def test_a_table_from_a_spreadsheet_reads_as_a_clean_one(tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text("Noun;Verb;Relation;Count\r\nFig;eat;obj; 2\r\nfig;eat;OBJ;3\r\n", "utf-16")
    assert read_counts(path) == {("eat", "OBJ", "fig"): 5}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("eat\tOBJ\tfig\t-1", "line 2: “-1” is not a count"),
        ("eat\tDOBJ\tfig\t1", "line 2: “DOBJ” is not a relation"),
        ("eat\tOBJ\t\t1", "line 2: the verb or the noun is missing"),
        ("eat\tPREP\tfig\t1", "no SUBJ or OBJ rows"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, row, message):
    path = tmp_path / "bad.tsv"
    path.write_text(f"verb\trelation\tnoun\tcount\n{row}\n")
    with pytest.raises(InputError, match=f"bad.tsv.*{message}"):
        load_table(path)


def test_the_bundled_table_is_at_the_papers_scale():
    table = load_table()
    assert table.types("SUBJ") + table.types("OBJ") > 1_200_000
    assert table.count("drink", "OBJ", "water") > 10 * table.count("drink", "SUBJ", "water")
    assert table.count("production", "OF", "energy")
