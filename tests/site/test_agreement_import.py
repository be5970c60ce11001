import re
import tracemalloc
from dataclasses import asdict
from random import Random

import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotate.agreement import importing
from annotate.agreement.figures import study_agreement
from annotate.jobs.queue import cancel
from annotate.jobs.running import Attempt, run_queued
from annotate.models import Job, Judgment, Member, Occurrence, Study
from annotate.studies.setup import change_settings, create_study
from nomint.agreement.coefficients import kappa
from nomint.agreement.votes import read_votes
from tests.outside import shared_data
from tests.site.cast import (
    compounds_table,
    join,
    label_all,
    make_corpus,
    make_study,
    owner_of,
    sync,
    user_named,
)

pytestmark = pytest.mark.django_db

WIDE = "item,A,B\n1,subj,SUBJ\n2,SUBJ,OBJ\n3,SUBJ,obj\n4,OBJ,OBJ\n"


def empty_study():
    return create_study(user_named("owner"), name="Elsewhere", task_name="compounds")


def upload(client, study, text, **fields):
    client.force_login(user_named("owner"))
    file = SimpleUploadedFile("pilot.csv", text.encode())
    url = reverse("agreement_import", args=[study.pk])
    return client.post(url, {"file": file, "source": "a spreadsheet", **fields})


def imported(client, study, text, **fields):
    response = upload(client, study, text, **fields)
    assert response.status_code == 302, response.context["form"].errors
    run_queued()
    return client.get(response.url, follow=True)


def contents():
    rows = [model.objects.count() for model in (Judgment, Member, Occurrence)]
    studies = [(s.item_count, s.slot_count, s.rounds.count()) for s in Study.objects.all()]
    return rows, studies


def test_votes_join_the_studys_items_and_are_nobodys_work(client):
    study = make_study(4)
    namesake = join(study, "A")
    page = imported(client, study, WIDE)
    assert page.context["kappa"].value == 0
    assert page.context["figures"]["coefficients"]["cohen"]["value"] == pytest.approx(0.2)
    assert "source: a spreadsheet" in page.text
    study.refresh_from_db()
    assert (study.item_count, study.vote_count, study.gold_count) == (4, 0, 0)
    assert not namesake.judgments.exists()
    assert len(label_all(namesake)) == 4


def test_items_are_found_by_their_words(client):
    study = make_study(3)
    imported(client, study, "compound,A,B\nnew observation,SUBJ,OBJ\n", add_items=True)
    imported(client, study, "id,modifier,head,A,B\n1,thing2,observation,SUBJ,OBJ\n")
    voted = Judgment.objects.values_list("item__occurrence__modifier", flat=True).distinct()
    assert sorted(voted) == ["new", "thing2"]
    assert len(label_all(join(study, "judge1"))) == 4


def test_nouns_with_sentences_and_no_ids_are_items_that_judges_get(client):
    study = create_study(user_named("owner"), name="Elsewhere", task_name="denotation")
    rows = [f"aprobación,{text} la aprobación.,event,result" for text in ("Llegó", "Falta")]
    imported(client, study, "\n".join(["head,sentence,A,B", *rows]))
    assert len(label_all(join(study, "judge1"), lambda _: "event")) == 2


def test_real_labels_in_another_scheme_go_into_an_empty_study(client):
    study = empty_study()
    page = imported(client, study, shared_data("agreement/real/blimp.csv").read_text())
    kappa = page.context["kappa"]
    assert (kappa.value, kappa.low, kappa.items) == pytest.approx(
        (0.629833, 0.593923, 348), abs=1e-6
    )
    assert page.context["figures"]["labels"] == ["first", "second"]
    assert page.context["judges"][0]["name"] == "w002"
    assert len(page.context["pair_map"]) == 16


def test_an_item_that_is_only_an_id_is_never_handed_to_a_judge(client):
    study = empty_study()
    imported(client, study, WIDE)
    judge = join(study, "judge1")
    assert sync(judge)["queue"] == []
    change_settings(owner_of(study), judges_per_item=3)
    run_queued()
    assert sync(judge)["queue"] == []


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (WIDE + "5,OBJ,NA\n", "line 6: “NA” is not one of SUBJ", {"missing": "NA, -"}),
        (WIDE + "5,OBJ,UNSURE\n", "line 6: “UNSURE” is not one of", {"own_labels": True}),
        (WIDE + "99,OBJ,OBJ\n", "line 6: the study has no item “99”", {"add_items": True}),
        (WIDE + "4,OBJ,SUBJ\n", "line 6: Judge “B” gave item “4” two different labels", None),
    ],
)
def test_a_doubtful_table_is_refused_and_leaves_nothing(client, text, message, remedy):
    study = make_study(5)
    before = contents()
    assert f"pilot.csv, {message}" in upload(client, study, text).text
    assert contents() == before
    if remedy:
        assert imported(client, study, text, **remedy).context["kappa"].items >= 4


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1,,,SUBJ,OBJ", "x,thing0,observation,OBJ,OBJ"], "line 3: “x” is the same .* on line 2"),
        (["x,thing1,observation,OBJ,OBJ"], "line 2: “x” could be any of 2 of"),
    ],
)
def test_two_names_for_one_item_and_one_for_two_are_refused(client, rows, message):
    twice = compounds_table(2) + "\nthing1,observation,observe,Again the thing1 observation.,"
    study = make_study(corpus=make_corpus(twice))
    assert re.search(
        message, upload(client, study, "\n".join(["id,modifier,head,A,B", *rows])).text
    )


def test_a_sentence_tells_apart_two_items_with_the_same_words(client):
    twice = compounds_table(1) + "\nthing0,observation,observe,Again the thing0 observation.,"
    table = "modifier,head,sentence,A,B\nThing0,observation,Again the thing0 observation.,OBJ,OBJ"
    imported(client, make_study(corpus=make_corpus(twice)), table)
    assert {vote.item.occurrence.key for vote in Judgment.objects.all()} == {"2"}


def test_a_shuffled_long_table_with_repeats_gives_the_commands_figures(client, tmp_path):
    random = Random(1)
    votes = [
        f"item{item},judge{judge},{random.choice('xxxyz')}"
        for item in range(1500)
        for judge in random.sample(range(6), random.randint(1, 4))
    ]
    rows = [*votes, *votes[:500], "unlabelled,judge0,"]
    random.shuffle(rows)
    (path := tmp_path / "votes.csv").write_text("\n".join(["item,judge,label", *rows]))
    study = empty_study()
    figures = imported(client, study, path.read_text()).context["figures"]
    assert (figures["votes"], study.items.count()) == (len(votes), 1500)
    assert figures["coefficients"]["kappa"] == pytest.approx(asdict(kappa(read_votes(path))))
    assert all(judge.label_count == judge.judgments.count() for judge in study.members.all())
    assert not list(settings.FILE_UPLOAD_TEMP_DIR.glob("votes-*"))


def test_importing_and_measuring_hold_no_object_for_each_item(client, monkeypatch):
    monkeypatch.setattr("nomint.agreement.votes.SAMPLE_CELLS", 100)
    monkeypatch.setattr("nomint.tables.reading.SAMPLE_CHARACTERS", 1000)

    def peak_bytes(items):
        rows = ["item,A,B,C", *(f"{n},x,{'xy'[n % 2]},y" for n in range(items))]
        upload(client, study := empty_study(), "\n".join(rows))
        tracemalloc.start()
        run_queued()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert study_agreement(study).latest.figures["votes"] == 3 * items
        return peak

    peak_bytes(10)
    small, large = peak_bytes(5000), peak_bytes(15_000)
    assert (large - small) / 10_000 < 200


def test_a_large_bad_file_fails_as_a_job_and_leaves_nothing(client, monkeypatch):
    monkeypatch.setattr(importing, "MOST_BYTES_CHECKED_AT_ONCE", 0)
    study = make_study(4)
    before = contents()
    assert "line 6: the study has no item" in imported(client, study, WIDE + "9,OBJ,OBJ\n").text
    assert contents() == before
    assert not default_storage.exists(Job.objects.get(kind="import_votes").arguments["file"])


def test_an_import_that_died_half_way_is_hidden_and_then_done_once(client, monkeypatch):
    study = empty_study()
    upload(client, study, WIDE)
    attempt = Attempt.claim(Job.objects.get(kind="import_votes").pk)
    report = attempt.progress

    def die_after_some_votes(*progress):
        report(*progress)
        if Judgment.objects.exists():
            raise SystemExit

    monkeypatch.setattr(importing, "BATCH_SIZE", 4)
    monkeypatch.setattr(attempt, "progress", die_after_some_votes)
    with pytest.raises(SystemExit):
        attempt.run()
    assert Judgment.objects.count() == 4
    assert study_agreement(study).rounds == []
    attempt.release()
    run_queued()
    assert study_agreement(study).latest.figures["votes"] == 8
    assert contents() == ([8, 3, 4], [(4, 0, 2)])


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_removing_an_import_keeps_the_studys_own_judgments(client, is_cancelled):
    study = make_study(3)
    label_all(join(study, "judge1"))
    before = contents()
    round_id = imported(client, study, WIDE, add_items=True).context["shown"].round.pk
    own = reverse("agreement_remove", args=[study.pk, study.current_round().pk])
    assert client.post(own).status_code == 404
    client.post(reverse("agreement_remove", args=[study.pk, round_id]))
    if is_cancelled:
        cancel(study.jobs.active().get())
    run_queued()
    assert contents() == before
    assert [each.round.source for each in study_agreement(study).rounds] == [""]


def test_names_and_labels_stay_text(client):
    text = "item,<i>A</i>,B\n<u>1</u>,<s>x,<s>x\n2,y&z,<s>x\n"
    page = imported(client, empty_study(), text, source="<q>")
    shown = page.context["shown"]
    judges = [judge["judge"] for judge in shown.figures["per_judge"]]
    url = reverse("agreement_pair", args=[shown.round.study_id, shown.round.pk, *judges])
    pair = client.get(url, {"first": "<s>x", "second": "<s>x"})
    assert "&lt;u&gt;1" in pair.text
    assert not any(tag in page.text + pair.text for tag in ("<i>A", "<u>", "<s>", "<q>"))


def test_an_import_waits_until_a_cancelled_one_has_been_cleared_away(client):
    study = empty_study()
    upload(client, study, WIDE)
    cancel(study.jobs.get())
    assert "still being imported or removed" in upload(client, study, WIDE).text
    run_queued()
    assert imported(client, study, WIDE).context["kappa"].items == 4


def test_a_removal_waits_for_an_import(client):
    study = empty_study()
    first = imported(client, study, WIDE).context["shown"].round
    upload(client, study, WIDE)
    page = client.post(reverse("agreement_remove", args=[study.pk, first.pk]), follow=True)
    assert "still being imported or removed" in page.text
    run_queued()
    assert len(study_agreement(study).rounds) == 2


def test_spanish_names_are_the_tasks_own_labels(client):
    study = create_study(user_named("owner"), name="Nombres", task_name="denotation")
    page = imported(client, study, "item,A,B\n1,event,Evento\n2,resultado,result\n")
    assert page.context["kappa"].value == 1
    assert set(Judgment.objects.values_list("label", flat=True)) == {"event", "result"}
