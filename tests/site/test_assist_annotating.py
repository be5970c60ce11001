"""Annotating a corpus: the job, the concordance, the export and the offer to judges."""

import io
from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotate.corpora.importing import start_deletion
from annotate.jobs.queue import cancel, retry
from annotate.jobs.running import Attempt, run_queued
from annotate.models import Job, Role, Sighting
from annotate.studies.drawing import start_draw
from models_app.assist import annotating
from models_app.assist.annotating import start_annotation
from models_app.assist.offering import start_offer
from models_app.models import Annotation, Prediction
from models_app.runs.saved_models import load_model
from models_app.runs.thresholds import highest_precision
from nomint.errors import InputError
from nomint.splits import side_of
from nomint.tables.reading import read_table
from tests.site.assisted import shared_study, study, unlabelled_corpus  # noqa: F401
from tests.site.cast import (
    join,
    label,
    label_all,
    make_corpus,
    make_study,
    owner_of,
    sync,
    user_named,
)

# ruff: noqa: F811

NEW_MODIFIERS = ("army", "oil", "night", "expert", "data", "river", "=jury", "<b>fish", "union")


@pytest.fixture
def corpus(study):
    return unlabelled_corpus("more.csv", NEW_MODIFIERS)


def start(study, corpus):
    """The threshold is put where it splits the corpus, however good the model becomes."""
    annotation = start_annotation(owner_of(study), corpus, study.runs.get(), 0.5)
    examples = [each.example() for each in corpus.occurrences.all()]
    confidence = sorted(load_model(annotation.run).predict_proba(examples).max(axis=1))
    middle = len(confidence) // 2
    for own in annotation.labels.values():
        own["threshold"] = (confidence[middle - 1] + confidence[middle]) / 2
    annotation.save()
    return annotation


def annotated(study, corpus):
    annotation = start(study, corpus)
    run_queued()
    annotation.refresh_from_db()
    assert annotation.finished, annotation.job.error
    return annotation


@pytest.fixture
def annotation(study, corpus, client):
    client.force_login(user_named("owner"))
    return annotated(study, corpus)


def url(annotation, name="annotation", *more):
    return reverse(name, args=[annotation.study_id, annotation.pk, *more])


def shown(client, annotation, **search):
    return client.get(url(annotation), search).context["page"].rows


def judging_researcher(study, client):
    member = join(study, "researcher", Role.RESEARCHER)
    member.is_judging = True
    member.save()
    client.force_login(member.user)
    return member


def test_every_candidate_is_labelled_or_abstained_on_and_no_gold_changes(study, corpus):
    gold = list(study.items.order_by("pk").values_list("gold"))
    annotation = annotated(study, corpus)
    rows = list(annotation.predictions.order_by("pk"))
    expected = load_model(annotation.run).predict([row.occurrence.example() for row in rows])
    assert len(rows) == corpus.first_candidates.count == annotation.total
    assert [row.label for row in rows] == [
        guess if row.confidence >= annotation.labels[guess]["threshold"] else ""
        for row, guess in zip(rows, expected, strict=True)
    ]
    assert annotation.label_counts == Counter(row.label for row in rows)
    assert annotation.answered and annotation.abstained
    assert list(study.items.order_by("pk").values_list("gold")) == gold
    assert not corpus.occurrences.exclude(label="").exists()
    assert start_annotation(owner_of(study), corpus, annotation.run, 0.5) == annotation


def test_a_precision_out_of_reach_is_refused_with_one_in_reach(study, corpus):
    run = study.runs.get()
    with pytest.raises(InputError, match=f"99.9% of the time.*for {highest_precision(run):.1%}"):
        start_annotation(owner_of(study), corpus, run, 0.999)


def test_the_form_opens_on_the_studys_corpus_and_a_precision_in_reach(client, study, corpus):
    client.force_login(user_named("owner"))
    page = reverse("assist", args=[study.pk])
    sent = {field.name: field.value() for field in client.get(page).context["annotate"]}
    assert client.post(page, {"form": "annotate", **sent}).status_code == 302
    annotation = study.annotations.get()
    assert annotation.corpus in study.corpora()
    assert annotation.wanted_precision == min(0.95, highest_precision(annotation.run))


def test_the_form_offers_only_their_own_corpora(client, study):
    foreign = make_corpus("modifier,head\nsecret,observation", owner="researcher")
    client.force_login(user_named("owner"))
    sent = {"form": "annotate", "corpus": foreign.pk, "precision": 50}
    assert client.post(reverse("assist", args=[study.pk]), sent).context["annotate"].errors
    assert not Annotation.objects.exists()


def interrupt_after_a_batch(monkeypatch, annotation, interruption):
    """Runs the job in small batches, and interrupts it once the first is stored."""
    monkeypatch.setattr(annotating, "BATCH_SIZE", 20)
    attempt = Attempt.claim(annotation.job_id)
    attempt.progress = lambda share, message: share and interruption(attempt)
    attempt.run()
    assert annotation.predictions.count() == 20


def test_an_interrupted_job_shows_nothing_and_then_resumes(client, study, corpus, monkeypatch):
    annotation = start(study, corpus)
    interrupt_after_a_batch(monkeypatch, annotation, Attempt.release)
    client.force_login(user_named("owner"))
    assert "<mark>" not in client.get(url(annotation)).text.partition("<main")[2]
    assert client.get(url(annotation, "annotation_lemmas")).status_code == 404
    assert client.get(url(annotation, "annotation_export", "csv")).status_code == 404

    run_queued()
    annotation.refresh_from_db()
    assert annotation.total == annotation.predictions.count() == corpus.first_candidates.count


def test_a_cancelled_job_leaves_no_label_and_can_be_retried(study, corpus, monkeypatch):
    annotation = start(study, corpus)
    interrupt_after_a_batch(monkeypatch, annotation, lambda attempt: cancel(attempt.job))
    run_queued()
    assert not Prediction.objects.exists()
    retry(Job.objects.get(pk=annotation.job_id))
    run_queued()
    assert annotation.predictions.count() == corpus.first_candidates.count


def test_the_concordance_searches_by_lemma_label_and_confidence(client, annotation):
    rows = list(annotation.predictions.order_by("pk"))
    common = next(row.label for row in rows if row.label)
    treatments = [row for row in rows if row.lemma == "treatment"]
    assert shown(client, annotation, lemma=" Treatment ") == treatments
    assert shown(client, annotation, lemma="Oil  treatment") == treatments[1:2]
    assert shown(client, annotation, label=common) == [r for r in rows if r.label == common]
    assert shown(client, annotation, label="abstained") == [r for r in rows if not r.label]
    assert shown(client, annotation, low=60, high=80) == [
        row for row in rows if 0.6 <= row.confidence <= 0.8
    ]
    assert len(shown(client, annotation, after=rows[49].pk)) == len(rows) - 50
    for nonsense in ({"low": "nan"}, {"label": "x"}, {"lemma": "a\0"}, {"lemma": "x" * 999}):
        assert shown(client, annotation, **nonsense) == []
    assert "<b>fish" not in client.get(url(annotation), {"lemma": "<b>fish removal"}).text

    lemmas = client.get(url(annotation, "annotation_lemmas")).context["page"].rows
    total, readings = next(rest for lemma, *rest in lemmas if lemma == "treatment")
    assert total == len(treatments)
    assert +Counter({each.label: each.count for each in readings}) == Counter(
        row.label or "abstained" for row in treatments
    )
    model = load_model(annotation.run)
    means = model.predict_proba([row.occurrence.example() for row in treatments]).mean(axis=0)
    estimates = {each.label: each.estimate for each in readings[:-1]}
    assert estimates == pytest.approx(dict(zip(model.classes_, means, strict=True)), abs=1e-4)
    alone = client.get(url(annotation), {"lemma": "oil treatment"}).context["by_lemma"]
    assert {each.estimate for each in alone["treatment"]} == {None}


def test_a_page_of_the_concordance_takes_no_more_queries_than_a_row(client, annotation):
    def queries(**search):
        with CaptureQueriesContext(connection) as made:
            assert shown(client, annotation, **search)
        return len(made)

    one = annotation.predictions.exclude(label="").last()
    assert queries(after=one.pk - 1) >= queries()


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_the_export_is_model_labelled_and_makes_no_gold(client, annotation, format, tmp_path):
    response = client.get(url(annotation, "annotation_export", format))
    path = tmp_path / response.filename
    path.write_bytes(b"".join(response.streaming_content))
    rows = [row for _, row in read_table(path, ["modifier", "head", "model_label", "source"])]
    assert Counter(row["model_label"] for row in rows) == annotation.label_counts
    assert all((row["source"] == "model-labelled") == bool(row["model_label"]) for row in rows)
    assert {row["modifier"] for row in rows} == set(NEW_MODIFIERS)

    again = make_study(corpus=make_corpus(path.read_bytes(), path.name, task_name="compounds"))
    assert (again.item_count, again.gold_count) == (annotation.total, 0)


def test_a_search_narrows_the_export(client, annotation):
    response = client.get(url(annotation, "annotation_export", "jsonl"), {"lemma": "removal"})
    assert len(io.BytesIO(b"".join(response.streaming_content)).readlines()) == len(NEW_MODIFIERS)


def test_abstentions_become_training_items_the_least_confident_first(client, study, annotation):
    abstained = annotation.predictions.filter(label="").order_by("confidence", "pk")
    wanted = [r.occurrence_id for r in abstained if side_of(r.occurrence.group, 1) == "train"]
    assert 3 < len(wanted) < len(abstained)
    offered = study.items.filter(occurrence__corpus=annotation.corpus).order_by("position")

    job = start_offer(owner_of(study), annotation, 3)
    for _ in range(2):
        Job.objects.filter(pk=job.pk).update(state=Job.State.QUEUED)
        run_queued()
        assert [item.occurrence_id for item in offered.all()] == wanted[:3]
    client.post(url(annotation, "annotation_offer"))
    run_queued()
    assert [item.occurrence_id for item in offered.all()] == wanted
    assert set(offered.values_list("side", "is_random", "gold")) == {("train", False, "")}
    assert annotation.corpus in study.corpora()
    assert "nothing left" in client.post(url(annotation, "annotation_offer"), follow=True).text


def test_a_judging_researcher_sees_no_label_of_an_item_that_they_owe(client, study):
    annotation = annotated(study, study.corpora().get(is_table=True))
    member = judging_researcher(study, client)
    assert shown(client, annotation) == []
    page = client.get(url(annotation), {"lemma": "water treatment"}).context
    assert (page["found"], page["by_lemma"]) == (0, {})
    assert client.get(url(annotation, "annotation_lemmas")).context["page"].rows == []
    assert client.get(url(annotation, "annotation_export", "csv")).status_code == 403

    item = study.items.get(pk=sync(member)["queue"][0])
    label(member, item, "OBJ")
    assert [row.occurrence for row in shown(client, annotation)] == [item.occurrence]


def test_blindness_holds_for_the_items_of_another_study(client, annotation):
    other = make_study(corpus=annotation.corpus, judges_per_item=1)
    (seen,) = shown(client, annotation, after=annotation.predictions.latest("pk").pk - 1)
    other.members.update(is_judging=True)
    assert shown(client, annotation) == ([seen] if seen.label else [])
    assert client.get(url(annotation, "annotation_export", "csv")).status_code == 403


@pytest.mark.parametrize("drawn_first", [True, False])
def test_whoever_saw_a_label_is_not_handed_that_candidate(client, study, annotation, drawn_first):
    def draw():
        start_draw(owner_of(study), annotation.corpus, None, 0, seed=1)
        run_queued()

    study.items.update(free_slots=0)
    if drawn_first:
        draw()
    client.get(url(annotation, "annotation_export", "csv"))
    if not drawn_first:
        draw()
    owner = owner_of(study)
    owner.is_judging = True
    owner.save()
    handed = study.items.filter(pk__in=label_all(owner)).values_list("occurrence", flat=True)
    abstained = annotation.predictions.filter(label="").values_list("occurrence", flat=True)
    assert set(handed) == set(abstained)


def test_whoever_joins_a_study_after_its_draw_is_not_handed_what_they_saw(
    client, study, annotation
):
    client.force_login(join(study, "researcher", Role.RESEARCHER).user)
    client.get(url(annotation, "annotation_export", "csv"))
    other = make_study(corpus=annotation.corpus)
    handed = other.items.filter(pk__in=label_all(join(other, "researcher")))
    abstained = annotation.predictions.filter(label="").values_list("occurrence", flat=True)
    assert set(handed.values_list("occurrence", flat=True)) == set(abstained)
    assert len(label_all(join(other, "judge1"))) == annotation.total


@pytest.mark.parametrize("name", ["annotation", "api_AnnotationPredictions", "annotation_export"])
def test_a_confidence_that_only_one_label_would_abstain_at_counts_as_seen(client, annotation, name):
    never_given = next(iter(annotation.labels))
    annotation.labels[never_given]["threshold"] = None
    annotation.save()
    sure = annotation.predictions.exclude(label="").first()
    annotation.predictions.filter(pk=sure.pk).update(label="", confidence=0.987654)
    page = client.get(url(annotation), {"label": "abstained"})
    assert "98.8%" not in page.text and not Sighting.objects.exists()
    address = url(annotation, name, *["csv"] * (name == "annotation_export"))
    client.get(address, {"label": "abstained", "low": 1})
    assert Sighting.objects.get().identity == sure.occurrence.identity


def test_the_counts_of_a_rare_lemma_count_as_seen(client, study, annotation):
    few = annotated(study, unlabelled_corpus("few.csv", ["army", "oil"]))
    client.get(url(annotation, "annotation_lemmas"))
    assert not Sighting.objects.exists()
    client.get(url(few, "annotation_lemmas"))
    assert Sighting.objects.count() == few.answered > 0


def test_a_label_that_only_a_searchs_counts_show_is_seen_too(client, annotation):
    row = annotation.predictions.exclude(label="").first()
    assert shown(client, annotation, lemma=row.occurrence.lemmas, label="abstained") == []
    assert Sighting.objects.get().identity == row.occurrence.identity


def test_judges_and_outsiders_reach_none_of_it(client, study, annotation):
    pages = [reverse(name, args=[study.pk]) for name in ("assist", "doubts")]
    pages += [url(annotation), url(annotation, "annotation_lemmas")]
    pages += [url(annotation, "annotation_export", "csv")]
    actions = [url(annotation, "annotation_offer"), url(annotation, "annotation_delete")]
    for user, status in ((join(study, "judge1").user, 403), (user_named("outsider"), 404)):
        client.force_login(user)
        assert {client.get(page).status_code for page in pages} == {status}
        assert {client.post(action).status_code for action in actions} == {status}
    client.force_login(user_named("owner"))
    assert (
        client.get(reverse("annotation", args=[make_study().pk, annotation.pk])).status_code == 404
    )


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_an_annotation_outlives_its_run_and_can_be_deleted(client, study, annotation, is_cancelled):
    study.runs.all().delete()
    assert shown(client, annotation)
    asked = client.post(url(annotation, "annotation_delete"))
    assert f"{annotation.answered} labels go for good" in asked.text and shown(client, annotation)
    client.post(url(annotation, "annotation_delete"), {"confirmed": ""})
    if is_cancelled:
        cancel(study.jobs.active().get())
    assert client.get(url(annotation)).status_code == 404
    run_queued()
    assert not Prediction.objects.exists() and not Annotation.objects.exists()


def test_an_annotation_goes_with_its_corpus(client, annotation):
    assert shown(client, annotation)
    start_deletion(annotation.corpus)
    assert client.get(url(annotation)).status_code == 404
    run_queued()
    assert not Prediction.objects.exists() and not Annotation.objects.exists()
