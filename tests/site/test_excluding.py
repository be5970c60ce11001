"""The table for paying, and taking a judge's labels out of everything."""

import csv
import io
import random
import zipfile
from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Count, F
from django.test.utils import CaptureQueriesContext

from annotate.crowds.work import work_of, work_of_judges
from annotate.items.excluding import exclude, undo_exclusion
from annotate.jobs.running import run_queued
from annotate.measuring.figures import study_agreement
from annotate.measuring.judges import judge_counts
from annotate.models import Item, Judgment, Member, Purpose, Study
from annotate.releases.making import start_release
from annotate.studies.people import add_member
from annotate.studies.rounds import start_round
from annotate.studies.set_aside import set_aside
from annotate.studies.setup import change_settings
from models_app.runs.record import judges_agreement
from tests.site.cast import join, label, label_all, make_corpus, make_study, owner_of, sync
from tests.site.crowds import Device, make_link

pytestmark = pytest.mark.django_db


def by_parity(item_id):
    return ("SUBJ", "OBJ")[item_id % 2]


def state_of(study):
    items = study.items.order_by("pk").values("votes", "slots", "status", "gold", "needs_review")
    judgments = Judgment.objects.order_by("pk").values("standing", "in_agreement", "is_current")
    counts = Study.objects.values("vote_count", "gold_count", "finished_count", "review_count")
    return list(items), list(judgments), list(counts)


def kappa_of(study):
    return study_agreement(study).latest.kappa["value"]


def rows_in(response):
    text = b"".join(response.streaming_content).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def judged():
    """Two judges who agree on all six items, and a third who gives one label to all."""
    study = make_study(6, judges_per_item=3)
    for name in ("one", "two"):
        label_all(join(study, name), by_parity)
    careless = join(study, "careless")
    label_all(careless)
    return study, careless


def test_excluding_asks_first_reopens_the_slots_and_is_undone_exactly(client, judged):
    study, careless = judged
    before, kappa = state_of(study), kappa_of(study)
    client.force_login(owner_of(study).user)
    url = f"/studies/{study.pk}/crowd/judges/{careless.pk}/"
    question = client.post(url, {"exclude": "", "reason": "one key"}).text
    assert "go from 3 to 0" in question and "takes 6 labels out" in question
    assert state_of(study) == before

    client.post(url, {"exclude": "", "reason": "one key", "confirmed": ""})
    assert kappa < kappa_of(study) == 1
    assert set(study.items.values_list("votes", "free_slots", "gold")) == {(2, 1, "")}
    assert "one key" in client.get(url).text
    assert (judge_counts(study).excluded, judge_counts(study).excluded_labels) == (1, 6)
    exported = rows_in(client.get(f"/api/studies/{study.pk}/export/judgments.csv"))
    own = {(r["standing"], r["counted_label"]) for r in exported if r["judge"] == "careless"}
    assert own == {("excluded", "")}

    assert "go from 0 to 3" in client.post(url, {"undo": ""}).text
    client.post(url, {"undo": "", "confirmed": ""})
    assert (state_of(study), kappa_of(study)) == (before, kappa)


def test_an_excluded_judge_is_in_no_pair_slice_round_or_ceiling(client):
    rows = [f"thing{n},observation,{('news', 'law')[n // 4]}" for n in range(8)]
    corpus = make_corpus("\n".join(["modifier,head,genre", *rows]))
    study = make_study(corpus=corpus, judges_per_item=3)
    one, two, careless = (join(study, name) for name in ("one", "two", "careless"))
    for is_first in (True, False):
        label_all(one, by_parity), label_all(two, by_parity), label_all(careless)
        if is_first:
            start_round(owner_of(study), "", "all")
            run_queued()
    client.force_login(owner_of(study).user)
    api = f"/api/studies/{study.pk}/agreement/"

    def every_kappa():
        found = [each.kappa["value"] for each in study_agreement(study).rounds]
        slices = client.get(api + "slices/?field=genre").json()["results"]
        found += [each["kappa"]["value"] for each in slices]
        ids = study.items.values_list("pk", flat=True)
        ceiling = judges_agreement(study, ids, study.history.at())
        return [*found, ceiling["kappa"], ceiling["all_items"]["kappa"]]

    def is_shown():
        pair = client.get(f"{api}{study.current_round().pk}/{one.pk}/{careless.pk}/")
        page = client.get(f"/studies/{study.pk}/agreement/")
        return len(pair.json()["results"]), "careless" in page.text

    assert max(every_kappa()) < 1 and client.get(api).json()["kappa"]["value"] < 1
    assert is_shown() == (4, True)
    exclude(careless)
    assert every_kappa() == [1] * 6 and client.get(api).json()["kappa"]["value"] == 1
    assert is_shown() == (0, False)


def test_undoing_never_overfills_an_item_whose_slot_was_filled_meanwhile(client, judged):
    study, careless = judged
    exclude(careless)
    fresh = join(study, "fresh")
    for _ in range(2):
        item = sync(fresh)["queue"][0]
        label(fresh, item, by_parity(item))
    client.force_login(owner_of(study).user)
    url = f"/api/studies/{study.pk}/judges/{careless.pk}/exclusion/"
    asked = client.delete(url)
    assert asked.status_code == 409 and "replaced 2 more" in asked.json()["detail"]
    assert client.delete(url + "?confirmed=true").json()["replaced"] == 2
    assert set(study.items.values_list("votes", "slots", "free_slots")) == {(3, 3, 0)}
    assert Judgment.objects.filter(in_agreement=True).count() == 18
    assert sync(fresh)["queue"] == []
    assert client.delete(url).status_code == 400


def test_undoing_restores_votes_beyond_what_the_study_now_asks_for(judged):
    study, careless = judged
    kept = {
        name: getattr(study, name) for name in ("name", "gold_rule", "pass_mark", "check_every")
    }
    change_settings(owner_of(study), judges_per_item=2, **kept)
    run_queued()
    before = state_of(study)
    exclude(careless)
    assert study.items.with_gold().count() == 6
    undo_exclusion(careless)
    assert state_of(study) == before


def test_excluding_takes_no_more_queries_for_more_labels():
    def queries(count):
        study = make_study(count, shared=count // 2)
        judge, other = join(study, "one"), join(study, "two")
        label_all(judge)
        label_all(other)
        with CaptureQueriesContext(connection) as made:
            exclude(judge)
            undo_exclusion(judge)
        return len(made)

    assert queries(4) == queries(16)


def test_the_slots_of_an_excluded_judge_go_to_one_who_had_passed_them(judged):
    study, careless = judged
    late = join(study, "late")
    assert sync(late)["queue"] == []
    exclude(careless)
    assert len(label_all(late)) == 6


def test_an_excluded_judge_cannot_bring_a_label_back_in():
    study = make_study(6)
    judge = join(study, "judge")
    first = sync(judge)["queue"][0]
    second = label(judge, first, "OBJ")["queue"][0]
    exclude(judge)
    add_member(study, judge.user, judge.role)
    assert "error" in label(judge, first, "SUBJ")["results"][0]
    late = label(judge, second, "SUBJ")
    assert (late["results"], late["state"]) == ([{"surplus": True}], "stopped")
    assert not Judgment.objects.filter(in_agreement=True).exists()


@pytest.mark.parametrize("seed", range(4))
def test_counts_and_slots_hold_through_any_order_of_labels_rounds_and_exclusions(seed):
    chance = random.Random(seed)
    study = make_study(5, shared=1)
    judges = [join(study, f"judge{number}") for number in range(4)]
    for step in range(40):
        judge = Member.objects.get(pk=chance.choice(judges).pk)
        own = list(judge.judgments.values_list("item", flat=True))
        if step == 25:
            start_round(owner_of(study), "", "all")
            run_queued()
        elif judge.excluded_at:
            undo_exclusion(judge)
        elif chance.random() < 0.25:
            exclude(judge)
        elif items := sync(judge)["queue"] + own[-1:]:
            action = chance.choice(["label"] * 4 + ["skip", "undo"])
            label(judge, chance.choice(items), chance.choice(["SUBJ", "OBJ"]), action=action)

        counted = Judgment.objects.filter(standing="counted", is_current=True)
        assert set(counted) == set(Judgment.objects.filter(in_agreement=True))
        assert not counted.exclude(member__excluded_at=None).exists()
        per_round = counted.filter(item__is_shared=False).values("item", "round")
        assert not per_round.annotate(votes=Count("pk")).filter(votes__gt=2).exists()
        study.refresh_from_db()
        assert study.vote_count == counted.filter(round=F("item__round")).count()
        assert study.gold_count == Item.objects.with_gold().count()


@pytest.fixture
def crowd():
    """A careful worker, a fast one, one who gives one label to all, and one who left."""
    study = make_study(40, labels=("OBJ", "SUBJ"), judges_per_item=4, check_every=4)
    set_aside(owner_of(study), Purpose.CHECK, 4)
    link = make_link(study, ["First language?"], quota=12)

    def right(item):
        return ("OBJ", "SUBJ")[int(item["lemmas"].split()[0].removeprefix("thing")) % 2]

    for name, choose, milliseconds, most in [
        ("careful", right, 6000, 12),
        ("quick", right, 1500, 12),
        ("samekey", lambda item: "OTHER", 7000, 12),
        ("gone", right, 600_000, 2),
    ]:
        device = Device(link, name)
        device.agree(question1='=HYPERLINK("Basque")')
        device.label(most, choose, milliseconds=milliseconds)
    Member.objects.update(joined=F("joined") - timedelta(hours=1))
    return study


def test_the_table_for_paying_gives_each_workers_figures(crowd):
    def figures():
        return {
            r.platform_id: (r.labels, r.active_seconds, r.checks_right, r.checks, r.warnings)
            for r in work_of_judges(crowd)
        }

    found = figures()
    assert found.pop("gone")[:2] == (2, 240)
    assert found == {
        "careful": (12, 72, 3, 3, []),
        "quick": (12, 18, 3, 3, ["fast"]),
        "samekey": (12, 84, 0, 3, ["uniform"]),
    }
    # A script can claim any time, but the server knows when its answers came.
    careful = Member.objects.get(worker__platform_id="careful")
    careful.judgments.update(created=careful.joined + timedelta(seconds=3))
    assert figures()["careful"] == (12, 3, 3, 3, ["fast"])


def test_one_judges_work_is_their_row_of_the_table(crowd):
    rows = work_of_judges(crowd)
    assert len(rows) == 4
    for row in rows:
        assert work_of(Member.objects.get(pk=row.member)) == replace(row, warnings=[])
    assert work_of(owner_of(crowd)) is None


def test_one_label_for_all_is_no_warning_where_the_others_give_it_too():
    study = make_study(12)
    label_all(join(study, "one"))
    label_all(join(study, "two"))
    assert [row.warnings for row in work_of_judges(study)] == [[], []]


def test_the_ids_to_approve_are_of_those_who_finished_and_are_not_excluded(client, crowd):
    client.force_login(owner_of(crowd).user)
    samekey = Member.objects.get(worker__platform_id="samekey")
    api = f"/api/studies/{crowd.pk}/judges/"
    client.put(f"{api}{samekey.pk}/exclusion/?confirmed=true", {}, "application/json")
    ids = client.get(f"/studies/{crowd.pk}/crowd/approve.csv")
    assert b"".join(ids.streaming_content) == b"careful\nquick\n"
    later = make_link(crowd, quota=1)
    Device(later, "later").enter().label()
    for link, expected in ((samekey.worker.link, b"careful\nquick\n"), (later, b"later\n")):
        ids = client.get(f"{api}approve.csv?link={link.pk}")
        assert b"".join(ids.streaming_content) == expected
    listed = client.get(api).json()["results"]
    assert [row["is_to_approve"] for row in listed] == [True, True, False, False, True]
    rows = rows_in(client.get(f"{api}work.csv?link={samekey.worker.link_id}"))
    assert [row["platform_id"] for row in rows] == ["careful", "quick", "samekey", "gone"]
    assert {row["question: First language?"] for row in rows} == {'\'=HYPERLINK("Basque")'}


def test_a_release_holds_no_id_no_reply_and_no_label_of_an_excluded_worker(client, crowd):
    exclude(Member.objects.get(worker__platform_id="samekey"), "a private reason")
    start_release(owner_of(crowd), "")
    run_queued()
    client.force_login(owner_of(crowd).user)
    files = f"/api/studies/{crowd.pk}/releases/1/files/"
    labels = rows_in(client.get(files + "judgments.csv"))
    assert len({row["judge"] for row in labels}) == 3
    assert "OTHER" not in {row["label"] for row in labels}
    with default_storage.open(crowd.releases.get().file) as file, zipfile.ZipFile(file) as packed:
        text = (
            b"".join(map(packed.read, packed.namelist())).decode(errors="replace")
            + crowd.releases.get().card
        )
    for private in ("careful", "samekey", "Basque", "worker:", "a private reason"):
        assert private not in text
