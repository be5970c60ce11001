"""A researcher is told what an action does to gold, and can undo it."""

import random
import re

import pytest
from django.contrib.auth.models import User
from django.db import connection

from annotate.access import is_researcher
from annotate.accounts.people import deactivate, reactivate
from annotate.adjudication.decisions import decide
from annotate.items.blindness import reveal
from annotate.items.slots import choose_judging
from annotate.jobs.queue import cancel, retry
from annotate.jobs.running import Attempt, run_queued
from annotate.models import Corpus, Item, Judgment, Member, Purpose, Role, Study
from annotate.studies import drawing
from annotate.studies.people import add_member, remove_member
from annotate.studies.rounds import start_round
from annotate.studies.set_aside import correct_answer, put_back, set_aside
from annotate.studies.setup import create_study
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
from tests.site.test_judging import assert_adds_up

pytestmark = pytest.mark.django_db

SETTINGS = {"form": "basics", "name": "Pilot", "pass_mark": 80, "check_every": 20}


def gold(study):
    return Study.objects.get(pk=study.pk).gold_count


def act(client, study, page, **fields):
    """Send a form and agree to its question, checking what it says of gold. Gives the question."""
    client.force_login(owner_of(study).user)
    address, before = study.get_absolute_url() + page, gold(study)
    reply = client.post(address, fields)
    question = reply.text if "Yes, go ahead" in reply.text else ""
    if question:
        run_queued()
        assert gold(study) == before
        reply = client.post(address, fields | {"confirmed": ""})
    assert reply.status_code == 302
    run_queued()
    told = re.search(r"go from (\d+) to (\d+)", question)
    assert (before, gold(study)) == (tuple(map(int, told.groups())) if told else (before, before))
    assert_adds_up(study)
    return question


def judged_study(count=12, **fields):
    study = make_study(count, **fields)
    label_all(join(study, "judge1"))
    label_all(join(study, "judge2"), lambda item: "OBJ" if item % 3 else "SUBJ")
    return study


@pytest.mark.parametrize("seed", range(3))
def test_every_action_changes_gold_by_just_what_it_said(client, seed):
    chance = random.Random(seed)
    study = make_study(16, labels=["", "OBJ", "SUBJ"], shared=3)
    team = [join(study, f"judge{number}") for number in range(3)]
    for _ in range(10):
        for judge in team:
            for item in sync(judge)["queue"][: chance.randint(0, 6)]:
                label(judge, item, chance.choice(["OBJ", "OBJ", "OBJ", "SUBJ"]))
        match chance.randrange(4):
            case 0:
                rule = chance.choice(Study.GoldRule.values)
                changes = {"gold_rule": rule, "judges_per_item": chance.randint(1, 3)}
                act(client, study, "settings/", **SETTINGS, **changes)
            case 1:
                before = gold(study)
                act(client, study, "settings/", form="round", again="all")
                act(client, study, f"rounds/{study.current_round().pk}/remove/")
                assert gold(study) >= before
            case 2:
                act(client, study, "settings/", form="round", again="all")
            case 3:
                act(client, study, "judging/", **{chance.choice(["start", "stop"]): ""})


def test_a_draw_is_taken_back_but_for_what_was_labelled_and_its_corpus_can_then_go(client):
    study = make_study(6)
    wrong = make_corpus(compounds_table(10, ["OBJ"]))
    client.force_login(owner_of(study).user)
    form = client.get(f"{study.get_absolute_url()}items/add/").context["form"]
    assert form["corpus"].value() == study.corpora().get().pk
    drawing.start_draw(owner_of(study), wrong, None, 2, seed=1)
    run_queued()
    judge = join(study, "judge1")
    label(judge, sync(judge)["queue"][0], "OBJ")

    first, second = study.draws.order_by("pk")
    assert "The 10 items" in act(client, study, f"draws/{second.pk}/take-back/")
    client.post(f"{wrong.get_absolute_url()}delete/")
    run_queued()
    assert not Corpus.objects.filter(pk=wrong.pk).exists()
    assert "The other 1 stay" in act(client, study, f"draws/{first.pk}/take-back/")
    assert list(study.draws.values_list("item_count", "size")) == [(1, 6)]

    drawing.start_draw(owner_of(study), first.corpus, None, 0, seed=2)
    run_queued()
    assert len(label_all(judge)) == 5


def test_a_cancelled_draw_leaves_no_items_and_can_be_tried_again(monkeypatch):
    study = make_study(2)
    job = drawing.start_draw(owner_of(study), make_corpus(compounds_table(9)), None, 0, seed=1)
    with monkeypatch.context() as patch:
        patch.setattr(drawing, "DRAW_BATCH", 3)
        patch.setattr(Attempt, "progress", lambda *arguments: cancel(job))
        run_queued()
    assert list(study.draws.order_by("pk").values_list("item_count", flat=True)) == [2, 0]
    assert_adds_up(study)
    retry(job)
    run_queued()
    assert study.items.count() == 11


@pytest.mark.skipif(connection.vendor != "postgresql", reason="about PostgreSQL's planner")
def test_a_draw_does_not_read_the_whole_study_for_each_candidate_after_analyze():
    make_study(500)
    corpus = make_corpus(compounds_table(3000))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    study = make_study(corpus=corpus)
    plan = drawing.not_yet_in(study, corpus.occurrences.all()).explain(analyze=True)
    assert sum(map(int, re.findall(r"Removed by Join Filter: (\d+)", plan))) < 3000, plan


def test_an_archived_study_hands_nothing_out_until_it_is_restored(client):
    study = make_study(3)
    judge = join(study, "judge1")
    on_its_way = sync(judge)["queue"][0]
    act(client, study, "archive/")
    assert client.get("/").context["archived"] == [study]
    assert label(judge, on_its_way, "OBJ")["queue"] == []
    act(client, study, "archive/", restore="")
    assert len(label_all(judge)) == 2
    assert Judgment.objects.filter(standing="counted").count() == 3


def test_only_a_study_with_no_judgments_can_be_deleted(client):
    kept, study = judged_study(2), make_study(3)
    sync(join(study, "judge1"))
    decide(owner_of(study), study.items.first().pk, 0, "OBJ")
    client.force_login(owner_of(study).user)
    for each in (kept, study):
        client.post(f"{each.get_absolute_url()}delete/")
        run_queued()
        assert Study.objects.count() == 2
        client.post(f"{each.get_absolute_url()}delete/", {"confirmed": ""})
    run_queued()
    assert list(Study.objects.all()) == [kept]
    assert (Item.objects.count(), Corpus.objects.count()) == (2, 2)


def test_those_whose_only_study_is_deleted_stay_researchers_until_their_next(client):
    study = make_study(3)
    owner, judge = owner_of(study).user, join(study, "judge1").user
    colleague = join(study, "colleague", Role.RESEARCHER).user
    client.force_login(owner)
    client.post(f"{study.get_absolute_url()}delete/", {"confirmed": ""})
    run_queued()
    assert not Study.objects.exists()
    assert client.get(Corpus.objects.get().get_absolute_url()).status_code == 200
    assert [is_researcher(each) for each in (owner, colleague, judge)] == [True, True, False]

    following = create_study(owner, name="Next", task_name="compounds")
    remove_member(owner_of(following), add_member(following, colleague, Role.RESEARCHER))
    assert not is_researcher(colleague) and not owner.groups.exists()


def test_a_draw_that_was_all_answered_is_not_taken_back(client):
    study = judged_study(2)
    client.force_login(owner_of(study).user)
    address = f"{study.get_absolute_url()}draws/{study.draws.get().pk}/take-back/"
    assert "so they all stay" in client.post(address, follow=True).text


def test_items_set_aside_can_be_corrected_and_put_back(client):
    study = judged_study()
    before = gold(study)
    act(client, study, "settings/", form="aside", purpose="check", count=2)
    first, second = study.items.filter(purpose="check")
    act(client, study, f"items/{first.pk}/aside/", answer="OTHER")
    assert Item.objects.get(pk=first.pk).reference == "OTHER"
    for item in (first, second):
        act(client, study, f"items/{item.pk}/aside/")
    assert gold(study) == before
    # Its gold is not the answer that the researcher gave it.
    assert list(study.items.filter(status="agreed", needs_review=True)) == [first]


def test_a_round_on_disputes_leaves_those_that_nobody_could_finish_with_the_adjudicator(client):
    study = make_study(12)
    owner = owner_of(study)
    choose_judging(owner, True)
    label_all(owner)
    label_all(join(study, "judge1"), lambda item: "OBJ" if item % 3 else "SUBJ")
    *seen, unseen = study.items.filter(status="disputed")
    reveal(owner_of(study), [item.pk for item in seen])
    question = act(client, study, "settings/", form="round", again="disputed")
    assert "Can label all 4 again: judge1." in question
    assert "owner has seen the labels of 3 of them" in question
    assert list(study.items.filter(round__number=2)) == [unseen]
    assert set(study.items.filter(needs_review=True)) == set(seen)

    sent = {"form": "round", "again": "disputed", "confirmed": ""}
    assert "3 would have too few judges" in client.post(f"/studies/{study.pk}/settings/", sent).text
    assert study.rounds.count() == 2


def test_the_overview_says_when_an_item_has_nobody_left(client):
    study = make_study(40)
    owner, judge = owner_of(study), join(study, "judge1")
    choose_judging(owner, True)
    client.force_login(owner.user)
    skipped = sync(judge)["queue"][0]
    sync(judge, {"item": skipped, "action": "skip"})
    label(owner, sync(owner)["queue"][0], "OBJ")
    page = client.get(study.get_absolute_url()).text
    assert "No judge is left who can label 1 open item" in page
    assert "The judges have work to do" in page

    label_all(judge)
    label_all(owner)
    reveal(owner_of(study), study.items.values_list("pk", flat=True))
    start_round(owner, "", "all")
    run_queued()
    label_all(judge)
    page = client.get(study.get_absolute_url()).text
    assert "No judge is left who can label 40 open items" in page
    assert "The judges have work to do" not in page


def test_shared_items_ask_for_a_second_judge_before_a_decision(client):
    study = make_study(6, shared=3, judges_per_item=1)
    owner = owner_of(study)
    choose_judging(owner, True)
    label_all(owner)
    client.force_login(owner.user)
    page = client.get(study.get_absolute_url()).text
    assert "the study needs at least 2" in page and "No judge is left" not in page
    join(study, "judge1")
    assert "The judges have work to do" in client.get(study.get_absolute_url()).text


def test_a_deactivated_judge_is_marked_and_cannot_be_let_in(client):
    study = judged_study(4, shared=4)
    absent = join(study, "absent")
    deactivate(absent.user)
    before = gold(study)
    act(client, study, f"members/{absent.pk}/", admit="")
    page = client.get(f"{study.get_absolute_url()}members/").text
    assert "deactivated</span>" in page
    assert "Let them judge" not in page
    assert f"When a judge joins, {before} of the items" in page
    assert "Remove judge2?" in act(
        client, study, f"members/{study.members.get(user__username='judge2').pk}/", remove=""
    )


def test_reactivating_a_site_admin_does_not_make_them_a_judge(client):
    study, admin = make_study(1), User.objects.create_superuser("admin")
    client.force_login(admin)
    client.get(study.get_absolute_url())
    deactivate(admin)
    reactivate(admin)
    assert not study.members.filter(is_judging=True).exists()


def test_new_practice_items_cost_no_label_and_change_no_result(client):
    study = make_study(40, labels=["OBJ"], pass_mark=50)
    owner, at_work = owner_of(study), join(study, "at-work")
    in_hand = sync(at_work)["queue"]
    set_aside(owner, Purpose.PRACTICE, 1)
    label(at_work, in_hand[0], "OBJ")
    assert Judgment.objects.get().standing == "counted"
    for name, answer in (("passer", "OBJ"), ("failer", "SUBJ")):
        judge = join(study, name)
        label(judge, sync(judge)["queue"][0], answer)
    choose_judging(Member.objects.get(pk=judge.pk), True)

    correct_answer(owner, study.items.get(purpose="practice").pk, "SUBJ")
    set_aside(owner, Purpose.PRACTICE, 4)
    client.force_login(owner.user)
    page = re.sub("<span[^>]*>", "", client.get(f"/studies/{study.pk}/members/").text)
    assert re.findall(r"<td>([^<]*)</span></td>", page) == [
        "exempt",
        "1 of 1 right passed",
        "0 of 1 right let in",
    ]


def test_whoever_was_told_a_practice_answer_never_labels_that_item():
    study = make_study(8, labels=["OBJ"])
    set_aside(owner_of(study), Purpose.PRACTICE, 2)
    judge = join(study, "judge1")
    answered, unanswered = sync(judge)["queue"]
    label(judge, answered, "OBJ")
    put_back(owner_of(study), unanswered)
    assert Member.objects.get(pk=judge.pk).practice == "passed"
    put_back(owner_of(study), answered)
    start_round(owner_of(study), "", "all")
    run_queued()
    assert set(label_all(judge)) == set(
        study.items.exclude(pk=answered).values_list("pk", flat=True)
    )
