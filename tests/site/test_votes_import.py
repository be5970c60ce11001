import json
import re
import tracemalloc
from dataclasses import asdict
from datetime import timedelta
from random import Random

import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from annotate.corpora.uploads import stage
from annotate.jobs.queue import cancel
from annotate.jobs.running import Attempt, run_queued
from annotate.measuring.figures import study_agreement
from annotate.models import Job, Judgment, Member, Occurrence, Study
from annotate.studies.drawing import start_draw
from annotate.studies.setup import change_settings, create_study
from annotate.votes import importing, uploads
from nomint.agreement.coefficients import kappa
from nomint.agreement.votes import read_votes
from nomint.errors import InputError
from tests.agreement.layouts import FILES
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
CONFIRMED = {"confirmed": ""}


def empty_study():
    return create_study(user_named("owner"), name="Elsewhere", task_name="compounds")


def preview(client, study, *texts):
    """Each text may be a name and a text."""
    client.force_login(user_named("owner"))
    named = (text if isinstance(text, tuple) else ("pilot.csv", text) for text in texts)
    files = [SimpleUploadedFile(n, x if isinstance(x, bytes) else x.encode()) for n, x in named]
    url = reverse("agreement_import", args=[study.pk])
    return client.post(url, {"file": files, "source": "a spreadsheet"})


def submit(client, page, button="import", **changes):
    """Send the preview's form as a browser would."""
    forms = page.context["form"], page.context["pickers"]
    fields = {field.name: field.value() for form in forms for field in form}
    fields = {name: value for name, value in (fields | changes).items() if value}
    return client.post(page.request["PATH_INFO"], fields | {button: ""})


def upload(client, study, text, **fields):
    return submit(client, preview(client, study, text), **fields)


def imported(client, study, text, **fields):
    response = upload(client, study, text, **fields)
    assert response.status_code == 302, response.context["preview"].error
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
        (WIDE + "5,OBJ,?\n", "line 6: “?” is not one of SUBJ", {"missing": "?, -"}),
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


@pytest.mark.slow
def test_importing_and_measuring_hold_no_object_for_each_item(client, monkeypatch):
    monkeypatch.setattr("nomint.agreement.sample.SAMPLE_ROWS", 100)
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
    client.post(reverse("agreement_remove", args=[study.pk, round_id]), CONFIRMED)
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


def test_a_removal_first_says_what_would_go(client):
    study = create_study(user_named("owner"), name="Pilot", task_name="compounds")
    start_draw(owner_of(study), make_corpus(compounds_table(4, ["OBJ"])), 1, 0, seed=1)
    run_queued()
    round_ = imported(client, study, WIDE, add_items=True).context["shown"].round
    before = contents()
    page = client.post(reverse("agreement_remove", args=[study.pk, round_.pk])).text
    assert "go from 4 to 1" in page and "8 labels, and 3 items" in page
    endpoint = f"/api/studies/{study.pk}/imported-labels/{round_.pk}/"
    assert client.delete(endpoint).status_code == 409
    run_queued()
    assert contents() == before
    assert client.delete(endpoint + "?confirmed=true").status_code == 202
    run_queued()
    assert Study.objects.values_list("gold_count", "item_count").get() == (1, 1)


def test_a_removal_waits_for_an_import(client):
    study = empty_study()
    first = imported(client, study, WIDE).context["shown"].round
    upload(client, study, WIDE)
    page = client.post(
        reverse("agreement_remove", args=[study.pk, first.pk]), CONFIRMED, follow=True
    )
    assert "still being imported or removed" in page.text
    run_queued()
    assert len(study_agreement(study).rounds) == 2


def test_spanish_names_are_the_tasks_own_labels(client):
    study = create_study(user_named("owner"), name="Nombres", task_name="denotation")
    page = imported(client, study, "item,A,B\n1,event,Evento\n2,resultado,result\n")
    assert page.context["kappa"].value == 1
    assert set(Judgment.objects.values_list("label", flat=True)) == {"event", "result"}


@pytest.mark.parametrize("name", FILES)
def test_each_layout_is_previewed_and_imported_with_its_right_k(client, name):
    files, right = FILES[name].files, pytest.approx(FILES[name].kappa)
    study = empty_study()
    page = preview(client, study, *files.items())
    assert page.context["preview"].kappa.value == right
    assert not Judgment.objects.exists()
    response = submit(client, page)
    run_queued()
    dashboard = client.get(response.url, follow=True)
    assert dashboard.context["kappa"].value == right
    assert dashboard.context["shown"].round.layout.startswith("A row for each")
    assert ("Pairs of judges" in dashboard.text) == (not name.startswith("counts"))
    assert "by 0 judges" not in dashboard.text


def test_the_preview_follows_the_pickers(client):
    text = "item,A,B,C,verdict\n1,x,x,y,x\n2,y,y,y,y\n3,x,y,x,x\n4,y,x,y,y\n"
    page = preview(client, empty_study(), text)
    assert "“verdict” is named unlike the others" in page.text
    assert page.context["preview"].judges == 3
    page = submit(client, page, "update", judges=["A", "verdict"])
    assert page.context["preview"].kappa.value == 1
    page = submit(client, page, shape="judges-in-rows")
    assert page.context["preview"].layout.shape == "judges-in-rows"
    assert not Job.objects.filter(kind="import_votes").exists()


def test_columns_that_cannot_be_guessed_can_still_be_picked(client):
    page = preview(client, empty_study(), "a1,b,c\nu,v,w\n")
    assert "Pick the layout" in page.text
    page = submit(client, page, "update", shape="wide")
    assert submit(client, page, judges=["b", "c"]).status_code == 302


def test_confirming_twice_imports_once(client):
    study = empty_study()
    page = preview(client, study, WIDE)
    first = submit(client, page)
    run_queued()
    assert submit(client, page).url == first.url
    assert Judgment.objects.count() == 8


def test_an_upload_is_only_its_owners_and_is_forgotten_if_abandoned(client, monkeypatch):
    page = preview(client, study := empty_study(), WIDE)
    token = page.context["form"]["upload"].value()
    other = reverse("agreement_import", args=[empty_study().pk])
    assert uploads.EXPIRED in client.post(other, {"upload": token}, follow=True).text
    file = uploads.file_of(owner_of(study), token)
    later = timezone.now() + timedelta(days=3)
    monkeypatch.setattr(timezone, "now", lambda: later)
    uploads.store([SimpleUploadedFile("other.csv", b"x")])
    assert not default_storage.exists(file)


def voted_keys():
    return sorted(set(Judgment.objects.values_list("item__occurrence__key", flat=True)))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("compound", ["thing0 observation", "Thing2 observation"]),
        ("modifier,head", ["thing0,observation", "thing2,observation"]),
        ("Stimulus", ["thing0 observation", "thing2 observation"]),
        ("id,text", ["2,SENTENCE0", "1,SENTENCE2"]),
    ],
)
def test_a_long_table_names_items_by_their_words(client, header, names):
    study = make_study(3)
    rows = [f"{name},{judge},SUBJ" for name in names for judge in "AB"]
    text = "\n".join([f"{header},judge,label", *rows])
    for at, sentence in enumerate(Occurrence.objects.order_by("pk").values_list("text", flat=True)):
        text = text.replace(f"SENTENCE{at}", sentence)
    imported(client, study, text)
    assert voted_keys() == ["1", "3"]


def test_the_studys_own_exported_ids_tell_apart_items_with_one_key(client):
    study = make_study(2)
    start_draw(owner_of(study), make_corpus(compounds_table(2)), None, 0, 1)
    run_queued()
    first, second = study.items.filter(occurrence__key="1").order_by("pk")
    rows = ["1,A,SUBJ", "1,B,SUBJ", f"1~{second.pk},A,OBJ", f"1~{second.pk},B,OBJ"]
    imported(client, study, "\n".join(["item,judge,label", *rows]))
    votes = set(Judgment.objects.values_list("item", "label"))
    assert votes == {(first.pk, "SUBJ"), (second.pk, "OBJ")}


def test_new_items_come_from_the_corpus_and_leave_with_their_import(client):
    corpus = make_corpus(compounds_table(8))
    study = empty_study()

    def draw(size):
        start_draw(owner_of(study), corpus, size, 0, 1)
        run_queued()

    draw(2)
    absent = corpus.occurrences.filter(items=None).order_by("pk")[:3]
    rows = [f"{absent[0].key},OBJ,OBJ", *(f"{each.lemmas},SUBJ,OBJ" for each in absent[1:])]
    text = "\n".join(["item,A,B", *rows, "nowhere,OBJ,OBJ"])
    round_ = imported(client, study, text, add_items=True).context["shown"].round
    assert study.items.filter(occurrence__corpus=corpus).count() == 5
    draw(None)
    assert study.items.count() == 9
    drawn = list(study.items.exclude(draw=None).order_by("position"))

    client.post(reverse("agreement_remove", args=[study.pk, round_.pk]), CONFIRMED)
    run_queued()
    assert list(study.items.order_by("position")) == drawn
    assert (Occurrence.objects.count(), Study.objects.get().item_count) == (8, 5)
    draw(None)
    assert len(set(study.items.values_list("position", flat=True))) == 8
    assert len(label_all(join(study, "judge1"))) == 8


def test_an_imported_item_that_a_judge_has_labelled_stays(client):
    study = empty_study()
    text = "compound,A,B\nnew observation,SUBJ,OBJ\n"
    round_ = imported(client, study, text).context["shown"].round
    label_all(join(study, "judge1"))
    client.post(reverse("agreement_remove", args=[study.pk, round_.pk]), CONFIRMED)
    run_queued()
    assert study.items.count() == 1


@pytest.mark.parametrize(
    "labelled",
    [
        {"label": [[4, 19, "OBJ"]]},
        {"entities": [{"id": 1, "label": "OBJ", "start_offset": 4, "end_offset": 19}]},
        {"label": ["OBJ"]},
        {"label": "OBJ"},
        {"_task_hash": 1, "answer": "accept"},
    ],
)
def test_a_labelled_export_is_refused_as_a_corpus(labelled):
    def upload_corpus(last):
        records = [{"text": "The water treatment failed.", "label": []}] * 1200
        text = "\n".join(map(json.dumps, [*records, records[0] | last]))
        return stage(user_named("owner"), [SimpleUploadedFile("all.jsonl", text.encode())])

    assert upload_corpus({"label": "sport"}).format == "Raw text in JSON Lines"
    with pytest.raises(InputError, match="line 1201: it holds labels, which would be lost"):
        upload_corpus(labelled)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("item,judge,label\n1,A,x\n1,B,x\n1,gold,y\n2,A,y\n2,B,y\n2,gold,y\n", "long"),
        ("judge,q1,q2\nA,x,y\nB,x,y\ngold,y,y\n", "judges-in-rows"),
    ],
)
def test_a_judge_that_the_rows_name_can_be_left_out(client, text, shape):
    study = empty_study()
    page = submit(client, preview(client, study, text), "update", shape=shape)
    assert page.context["pickers"]["judges"].value() == ["A", "B", "gold"]
    assert submit(client, page, "update").context["preview"].layout.judges == ()
    page = submit(client, page, "update", judges=["A", "B"])
    assert page.context["preview"].kappa.value == 1
    assert 'name="judges" value="gold"' in page.text
    submit(client, page)
    run_queued()
    assert set(Judgment.objects.values_list("member__imported_name", flat=True)) == {"A", "B"}


def test_ticks_on_judges_are_dropped_with_their_column(client):
    text = "item,judge,team,label\n1,A,p,x\n1,B,q,x\n1,C,r,y\n2,A,p,y\n2,B,q,y\n2,C,r,y\n"
    page = submit(client, preview(client, empty_study(), text), "update", judges=["A", "B"])
    page = submit(client, page, "update", judge="team")
    assert page.context["pickers"]["judges"].value() == ["p", "q", "r"]


@pytest.mark.skipif(not settings.ON_POSTGRES, reason="about PostgreSQL's planner")
def test_statistics_from_before_an_import_make_no_query_read_a_table_for_each_row(client):
    imported(client, make_study(30), WIDE)
    study, count = empty_study(), 2000
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")

        def rows_read():
            columns = "sum(seq_tup_read + idx_tup_fetch)"
            return cursor.execute(f"SELECT {columns} FROM pg_stat_xact_user_tables").fetchone()[0]

        before = rows_read()
        rows = ["item,A,B", *(f"{n},SUBJ,{('SUBJ', 'OBJ')[n % 100 == 0]}" for n in range(count))]
        round_ = imported(client, study, "\n".join(rows)).context["shown"].round
        pair = study.members.filter(user=None).values_list("pk", flat=True)
        url = reverse("agreement_pair", args=[study.pk, round_.pk, *pair])
        assert len(client.get(f"{url}?disagreements").context["page"].rows) == count / 100
        assert rows_read() - before < 100 * count
