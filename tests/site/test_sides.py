"""A group stays on one side, even where a table sets the sides of only some of its items."""

import pytest

from annotate.jobs.running import run_queued
from annotate.studies.drawing import start_draw
from nomint.errors import InputError
from tests.site.cast import compounds_table, make_corpus, make_study, owner_of

pytestmark = pytest.mark.django_db


def table_with_sides(*sides):
    rows = [f"thing{n},observation,{side}" for side in sides for n in range(12)]
    return make_corpus("\n".join(["modifier,head,side", *rows]))


def draw(study, corpus):
    start_draw(owner_of(study), corpus, None, 0, seed=1)
    run_queued()


def test_rows_with_no_side_follow_the_rest_of_their_group():
    study = make_study(corpus=table_with_sides("", "test"))
    assert list(study.items.values_list("side", flat=True)) == ["test"] * 24


def test_items_from_a_later_corpus_follow_the_sides_that_a_table_set():
    study = make_study(corpus=table_with_sides("test"))
    draw(study, make_corpus(compounds_table(12)))
    assert list(study.items.values_list("side", flat=True)) == ["test"] * 24


def test_a_table_whose_sides_contradict_the_study_is_refused():
    study = make_study(12)
    with pytest.raises(InputError, match=r"“thing\d+ observation” on the test side"):
        draw(study, table_with_sides("test"))
    assert study.items.count() == 12
