"""Who is handed which item, and what their answers count for."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from annotate.adjudication.decisions import decide
from annotate.items.counts import counts_of
from annotate.jobs.running import run_queued
from annotate.judging.aliases import item_alias, real_item, real_round, round_alias
from annotate.judging.exchange import exchange
from annotate.measuring.figures import study_agreement
from annotate.models import Assignment, Item, Judgment, Member, Occurrence, Purpose, Role, Study
from annotate.studies import people
from annotate.studies.drawing import start_draw
from annotate.studies.rounds import start_round
from annotate.studies.set_aside import set_aside
from annotate.studies.setup import change_settings, revise_guidelines
from nomint.errors import InputError
from tests.site.cast import (
    compounds_table,
    join,
    label,
    label_all,
    make_corpus,
    make_study,
    owner_of,
    sync,
)

pytestmark = pytest.mark.django_db


def judges(study, count):
    return [join(study, f"judge{n}") for n in range(1, count + 1)]


def standings(item):
    rows = Judgment.objects.filter(item=item, is_current=True).order_by("pk")
    return list(rows.values_list("standing", flat=True))


def idle(member, minutes):
    Member.objects.filter(pk=member.pk).update(
        active_at=timezone.now() - timedelta(minutes=minutes)
    )


def test_an_item_stays_open_until_exactly_its_judges_have_answered():
    study = make_study(1, judges_per_item=3)
    seen = []
    for judge in judges(study, 4):
        labelled = label_all(judge)
        seen.append((len(labelled), study.items.get().status))
    assert seen == [(1, "open"), (1, "open"), (1, "agreed"), (0, "agreed")]


def test_a_second_judge_gets_what_the_first_has_done_and_both_reach_a_finish():
    study = make_study(4)
    first, second = judges(study, 2)
    assert label_all(first) == label_all(second)
    assert sync(first)["state"] == sync(second)["state"] == "finished"
    assert sync(first)["done"] == 4


def test_a_skip_passes_the_item_on_and_is_no_label():
    study = make_study(1)
    first, second, third = judges(study, 3)
    [item] = sync(first)["queue"]
    assert sync(first, {"item": item, "action": "skip"})["queue"] == []
    assert label_all(second) == label_all(third) == [item]
    assert Judgment.objects.filter(in_agreement=True).count() == 2
    assert study.items.get().gold == "OBJ"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({}, "Choose a label"),
        ({"label": "VERB"}, "not a label"),
        ({"label": "OBJ", "detail": "verbal"}, "no type"),
        ({"label": 3}, "not a label"),
        ({"label": "OBJ", "comment": "x" * 2001}, "more than 2000"),
        ({"label": "OBJ", "item": 10**9}, "not one that you were shown"),
        ({"label": "OBJ", "action": "guess"}, "not a valid choice"),
    ],
)
def test_a_bad_answer_is_refused_and_the_good_one_behind_it_is_kept(answer, cause):
    study = make_study(1)
    [judge] = judges(study, 1)
    item = study.items.get().pk
    reply = sync(judge, {"item": item, **answer}, {"item": item, "label": "subj"})
    assert cause in reply["results"][0]["error"]
    assert [each.label for each in Judgment.objects.all()] == ["SUBJ"]


def test_a_resent_answer_is_stored_once_and_does_not_undo_a_later_one():
    study = make_study(1, judges_per_item=1)
    [judge] = judges(study, 1)
    item = study.items.get().pk
    for key, name in [("a", "OBJ"), ("a", "OBJ"), ("b", "SUBJ"), ("a", "OBJ")]:
        assert label(judge, item, name, key=key)["results"] == [{}]
    assert list(Judgment.objects.order_by("pk").values_list("label", "is_current")) == [
        ("OBJ", False),
        ("SUBJ", True),
    ]
    assert study.items.get().gold == "SUBJ"


def test_undo_takes_the_label_back_and_keeps_the_item_for_the_same_judge():
    study = make_study(1, judges_per_item=1)
    first, second = judges(study, 2)
    [item] = label_all(first)
    reply = sync(first, {"item": item, "action": "undo"})
    assert (reply["queue"], reply["done"]) == ([item], 0)
    assert study.items.get().gold == ""
    assert sync(second)["state"] == "waiting"


def test_an_idle_judges_items_come_back_and_their_late_label_is_surplus():
    study = make_study(40, judges_per_item=1)
    first, second = judges(study, 2)
    held = sync(first)["queue"]
    sync(second)
    idle(first, minutes=21)
    assert set(held) < set(label_all(second))
    assert label(first, held[0], "SUBJ")["results"] == [{"surplus": True}]
    assert standings(held[0]) == ["counted", "surplus"]
    assert Item.objects.get(pk=held[0]).gold == "OBJ"


def test_a_late_label_counts_while_the_item_has_room():
    study = make_study(1, judges_per_item=1)
    first, second = judges(study, 2)
    [item] = sync(first)["queue"]
    idle(first, minutes=3)
    assert sync(second)["queue"] == [item]
    label(first, item, "SUBJ")
    assert standings(item) == ["counted"]
    assert sync(second)["state"] == "finished"


def test_an_answer_to_an_item_that_the_judge_was_never_handed_is_refused():
    study = make_study(40)
    [judge] = judges(study, 1)
    never = study.items.exclude(pk__in=sync(judge)["queue"]).first()
    reply = label(judge, never, "OBJ", fingerprint="")
    assert "not one that you were shown" in reply["results"][0]["error"]
    assert not Judgment.objects.exists()


def test_an_answer_to_another_item_with_the_same_id_is_refused_and_the_page_is_put_right():
    study = make_study(40)
    [judge] = judges(study, 1)
    on_page = {item["id"]: item["fingerprint"] for item in sync(judge)["items"]}
    # As after a restore and a new draw, which gives the same ids to other words.
    Occurrence.objects.update(text="We saw the animal source.")
    item, fingerprint = on_page.popitem()
    answer = {"key": "k", "item": item, "fingerprint": fingerprint, "label": "OBJ"}
    reply = exchange(judge.user, study.pk, [answer], have=[item_alias(study, pk) for pk in on_page])
    assert "not one that you were shown" in reply["results"][0]["error"]
    assert not Judgment.objects.exists()
    assert {item["id"] for item in reply["items"]} == set(reply["queue"])


@pytest.mark.parametrize("how", ["idle", "taken over", "stopped"])
def test_a_programs_late_answer_needs_no_fingerprint(how):
    study = make_study(1, judges_per_item=1)
    first, second = judges(study, 2)
    [item] = sync(first)["queue"]
    idle(first, minutes=3 if how == "taken over" else 21)
    people.choose_judging(first, how != "stopped")
    assert sync(second)["queue"] == [item]
    assert label(first, item, "OBJ", fingerprint="")["results"] == [{}]
    assert label(first, item, "SUBJ", fingerprint="")["results"] == [{}]
    assert study.items.get().gold == "SUBJ"


def test_a_judge_who_joins_a_small_study_takes_over_only_from_one_who_is_away():
    study = make_study(6, judges_per_item=1)
    first = join(study, "judge1")
    held = sync(first)["queue"]
    second = join(study, "judge2")
    assert len(label_all(second)) == len(held) == 3
    assert sync(second)["state"] == "waiting"
    idle(first, minutes=3)
    assert label_all(second) == held[::-1]


@pytest.mark.parametrize("seed", range(4))
def test_judges_who_answer_all_that_they_were_handed_never_waste_a_label(seed):
    chance = random.Random(seed)
    study = make_study(12)
    in_hand = {}
    for number in range(3):
        judge = join(study, f"judge{number}")
        in_hand[judge] = sync(judge)["queue"]
    while working := [judge for judge, items in in_hand.items() if items]:
        judge = chance.choice(working)
        queue = label(judge, in_hand[judge].pop(0), "OBJ")["queue"]
        in_hand[judge] += [item for item in queue if item not in in_hand[judge]]
    assert Counter(Judgment.objects.values_list("standing", flat=True)) == {"counted": 24}


@given(st.integers(0, 2**62), st.integers(1, 10**8), st.integers(1, 10**8))
def test_an_alias_fits_in_32_bits_and_turns_back_into_its_id(key, item, round_):
    study = Study(alias_key=key)
    assert item < item_alias(study, item) < 2**31
    assert real_item(study, item_alias(study, item)) == item
    assert real_round(study, item, round_alias(study, item, round_)) == round_


def test_the_aliases_of_neighbours_are_in_no_order():
    aliases = [item_alias(Study(alias_key=2**61 + 12345), pk) for pk in range(1, 201)]
    steps = [second - first for first, second in pairwise(aliases)]
    assert len(set(steps)) == len(steps)
    assert 80 < sum(step > 0 for step in steps) < 120


def test_an_answer_that_waited_in_a_browser_since_before_aliases_is_stored():
    study = make_study(1)
    [judge] = judges(study, 1)
    item = study.items.get()
    answer = {"key": "k", "item": item.pk, "round": item.round_id, "fingerprint": item.fingerprint}
    exchange(judge.user, study.pk, [answer | {"label": "OBJ"}], have=[])
    assert standings(item) == ["counted"]


def test_a_judge_who_leaves_frees_their_items_and_keeps_their_labels():
    study = make_study(10, judges_per_item=1)
    first, second = judges(study, 2)
    label(first, sync(first)["queue"][0], "SUBJ")
    people.remove_member(owner_of(study), first)
    assert len(label_all(second)) == 9
    assert Counter(study.items.values_list("gold", flat=True)) == {"OBJ": 9, "SUBJ": 1}


def test_shared_items_go_to_everyone_and_the_rest_to_one_judge_each():
    study = make_study(12, shared=4, judges_per_item=1)
    for judge in judges(study, 3):
        label_all(judge)
    assert len(label_all(join(study, "latecomer"))) == 4
    assert Counter(study.items.values_list("votes", "status")) == {
        (4, "agreed"): 4,
        (1, "agreed"): 8,
    }


def test_items_and_slots_added_in_mid_study_reach_a_judge_who_had_finished():
    study = make_study(3, judges_per_item=1)
    first, second = judges(study, 2)
    label_all(first)
    assert label_all(second) == []
    start_draw(owner_of(study), make_corpus(compounds_table(5)), 2, 0, seed=3)
    run_queued()
    assert len(label_all(first)) == 2
    change_settings(owner_of(study), judges_per_item=2)
    run_queued()
    assert len(label_all(second)) == 5


def test_a_judgment_records_the_guidelines_that_were_on_screen_and_its_time():
    study = make_study(2)
    [judge] = judges(study, 1)
    revise_guidelines(owner_of(study), {"en": "New"}, "", based_on=1)
    first, second = study.items.all()
    assert label(judge, first, "OBJ", guidelines=1, milliseconds=900)["guidelines"] == 2
    label(judge, second, "OBJ")
    stored = Judgment.objects.order_by("pk").values_list("guidelines_version", "milliseconds")
    assert list(stored) == [(1, 900), (2, None)]


def test_a_new_round_asks_again_about_disputes_and_keeps_the_old_votes():
    study = make_study(3)
    first, second = judges(study, 2)
    disputed = label_all(first)[0]
    label_all(second, lambda item: "SUBJ" if item == disputed else "OBJ")
    old_round = study.current_round().pk
    start_round(owner_of(study), "", "disputed")
    run_queued()
    label(second, disputed, "OTHER", round=old_round)
    assert label_all(first) == label_all(second) == [disputed]
    votes = Judgment.objects.filter(in_agreement=True).values_list("round__number", "label")
    assert Counter(votes) == {(1, "OBJ"): 5, (1, "OTHER"): 1, (2, "OBJ"): 2}
    assert Item.objects.get(pk=disputed).gold == "OBJ"


@pytest.mark.parametrize(("name", "state"), [("OBJ", "finished"), ("SUBJ", "failed")])
def test_practice_comes_first_with_feedback_and_a_pass_mark(name, state):
    study = make_study(12, labels=["OBJ"])
    set_aside(owner_of(study), Purpose.PRACTICE, 3)
    [judge] = judges(study, 1)
    reply = sync(judge)
    assert [item["isPractice"] for item in reply["items"]] == [True] * 3
    for item in reply["queue"]:
        assert label(judge, item, name)["results"] == [{"reference": "OBJ"}]
    assert len(label_all(judge)) == (9 if state == "finished" else 0)
    assert sync(judge)["state"] == state
    assert not Judgment.objects.filter(item__in=reply["queue"], in_agreement=True).exists()
    assert study.items.with_gold().count() == 9


def test_a_repeated_round_counts_towards_what_is_left():
    study = make_study(40, judges_per_item=1)
    [judge] = judges(study, 1)
    label_all(judge)
    start_round(owner_of(study), "", "all")
    run_queued()
    assert sync(judge)["left"] == 40


def test_setting_agreed_items_aside_does_not_move_k():
    study = make_study(12)
    first, second = judges(study, 2)
    label_all(first, lambda item: "OBJ" if item % 2 else "SUBJ")
    label_all(second, lambda item: "OBJ" if item % 2 or item % 3 == 0 else "SUBJ")
    study.refresh_from_db()
    before = study_agreement(study).latest.kappa
    set_aside(owner_of(study), Purpose.PRACTICE, 3)
    study.refresh_from_db()
    assert study_agreement(study).latest.kappa == before


def test_a_researcher_can_let_in_a_judge_who_failed():
    study = make_study(8, labels=["OBJ"])
    set_aside(owner_of(study), Purpose.PRACTICE, 2)
    [judge] = judges(study, 1)
    label_all(judge, lambda item: "SUBJ")
    people.choose_judging(judge, True)
    assert len(label_all(judge)) == 6


def test_check_items_look_like_any_other_and_count_for_nothing():
    study = make_study(22, labels=["OBJ"], check_every=5)
    set_aside(owner_of(study), Purpose.CHECK, 2)
    checks = set(study.items.filter(purpose="check").values_list("pk", flat=True))
    [judge] = judges(study, 1)
    reply = sync(judge)
    assert checks < set(reply["queue"])
    assert not any(item["isPractice"] for item in reply["items"])
    assert label(judge, min(checks), "SUBJ")["results"] == [{}]
    label_all(judge)
    assert Judgment.objects.filter(in_agreement=True).count() == 20


def test_what_is_left_goes_down_by_one_after_a_check_as_after_any_item():
    study = make_study(22, labels=["OBJ"], check_every=3, judges_per_item=1)
    set_aside(owner_of(study), Purpose.CHECK, 2)
    first, second = judges(study, 2)
    for _ in range(8):
        label(first, sync(first)["queue"][0], "OBJ")
    people.choose_judging(first, False)
    reply, left = sync(second), []
    while reply["queue"]:
        left.append(reply["left"])
        reply = label(second, reply["queue"][0], "OBJ")
    assert second.judgments.filter(standing="check").count() == 2
    assert {before - after for before, after in pairwise(left)} == {1}


def test_saving_a_label_takes_few_queries_at_any_size(django_assert_max_num_queries, settings):
    study = make_study(300)
    [judge] = judges(study, 1)
    queue = sync(judge)["queue"]
    fingerprint = Item.objects.get(pk=queue[0]).fingerprint
    answer = {"key": "k", "item": queue[0], "fingerprint": fingerprint, "label": "OBJ"}
    have = [item_alias(study, pk) for pk in queue]
    # PostgreSQL locks the study with a query, where SQLite's transaction is the lock.
    with django_assert_max_num_queries(12 + settings.ON_POSTGRES):
        assert exchange(judge.user, study.pk, [answer | {"item": have[0]}], have)["results"] == [{}]


@pytest.mark.parametrize("seed", range(4))
def test_whatever_happens_slots_and_counts_add_up_and_the_study_can_finish(seed):
    chance = random.Random(seed)
    study = make_study(14, shared=2, labels=["", "OBJ"], judges_per_item=2)
    owner, team = owner_of(study), judges(study, 4)
    ids = list(study.items.order_by("pk").values_list("pk", flat=True))
    for _ in range(90):
        judge, roll = chance.choice(team), chance.random()
        item = chance.choice(sync(judge)["queue"] or ids) if roll < 0.5 else chance.choice(ids)
        if roll < 0.65:
            label(judge, item, chance.choice(["OBJ", "SUBJ"]))
        elif roll < 0.8:
            sync(judge, {"item": item, "action": chance.choice(["skip", "undo", "report"])})
        elif roll < 0.86:
            idle(judge, minutes=30)
        elif roll < 0.91:
            people.choose_judging(judge, chance.random() < 0.5)
        elif roll < 0.95:
            decide(owner, item, Item.objects.get(pk=item).version, chance.choice(["OBJ", ""]))
        elif roll < 0.98:
            change_settings(owner, judges_per_item=chance.randint(1, 3))
        else:
            with suppress(InputError):
                start_round(owner, "", chance.choice(["none", "disputed", "all"]))
        run_queued()
        assert_adds_up(study)

    Member.objects.update(active_at=timezone.now() - timedelta(hours=1))
    fresh = [join(study, f"fresh{n}", Role.JUDGE) for n in range(3)]
    for judge in team:
        people.choose_judging(judge, False)
    for judge in fresh:
        label_all(judge)
    assert not study.items.filter(status="open").exists()


def assert_adds_up(study):
    study.refresh_from_db()
    totals = Counter()
    held = Counter(Assignment.objects.values_list("item", flat=True))
    counted = Judgment.objects.filter(is_current=True, standing="counted")
    votes = Counter(counted.values_list("item", "round"))
    for item in study.items.all():
        totals.update(counts_of(item))
        assert item.votes == votes[item.pk, item.round_id]
        assert item.votes + held[item.pk] + item.free_slots == item.slots
    assert {name: getattr(study, name) for name in totals} == dict(totals)
