"""A run's results come first, and its thresholds and learning curve follow."""

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from annotate.jobs.queue import cancel, retry
from annotate.jobs.running import Attempt, run_queued
from annotate.models import Job
from models_app.assist.annotating import start_annotation
from models_app.models import Run
from models_app.runs import follow_ups
from models_app.runs.experiments import experiment_of
from models_app.runs.gold import gold_of
from models_app.runs.predictions import UNPREDICTED, Predictions
from models_app.runs.starting import start_run
from models_app.runs.thresholds import abstention_at
from models_app.runs.views import SECTIONS
from nomint.evaluation.abstention import abstentions, out_of_fold
from nomint.evaluation.learning import learning_curve
from tests.site.assisted import shared_study, study, unlabelled_corpus  # noqa: F401
from tests.site.cast import owner_of, user_named
from tests.site.trained import finish

# ruff: noqa: F811


def results_only(study, user="owner", **choices):
    started = start_run(study, user and user_named(user), **choices)
    Attempt.claim(started.job_id).run()
    return Run.objects.get(pk=started.pk)


@pytest.fixture
def early(study, client):
    client.force_login(user_named("owner"))
    return results_only(study)


def page(client, run, name):
    response = client.get(reverse(name, args=[run.study_id, run.pk]))
    assert response.status_code == 200
    return response


def test_the_results_show_while_the_rest_is_to_come(client, study, early):
    assert early.metrics == study.runs.get(number=1).metrics
    assert early.job.is_active
    assert "Confusion matrix" in page(client, early, "run").text
    for name in [*dict(SECTIONS), "run_sentences", "run_predictions"]:
        page(client, early, name)
    for name in ("run", "run_confidence", "run_report"):
        assert "Still to come" in page(client, early, name).text
    assert "No label reached" not in page(client, early, "run_confidence").text
    assert "disputes" not in client.get(reverse("doubts", args=[study.pk])).text
    address = f"/api/studies/{study.pk}/runs/{early.pk}/"
    assert client.get(address).json()["pending"] == ["abstention", "learning"]
    bar = reverse("job_progress", args=[early.job_id])
    assert "HX-Refresh" in client.get(f"{bar}?then=result").headers
    assert "HX-Refresh" not in client.get(bar).headers

    shown = page(client, finish(early), "run_confidence").text
    assert "Learning curve" in shown and "Let the model abstain" in shown
    assert "Still to come" not in shown
    assert client.get(address).json()["pending"] == []
    assert "jobEnded" in client.get(f"{bar}?then=event").headers["HX-Trigger"]


def test_they_read_the_vectors_that_the_run_read_or_fail(early):
    early.metrics["best"]["used"]["Word vectors"] = "another"
    early.save()
    run_queued()
    early.refresh_from_db()
    assert "Word vectors: another" in early.job.error and len(early.pending) == 2


@pytest.mark.parametrize("evaluation", ["fixed", "groups"])
def test_they_are_what_one_experiment_in_memory_gives(study, evaluation):
    run = finish(results_only(study, evaluation=evaluation))
    experiment = experiment_of(run, gold_of(run))
    held_out = out_of_fold(experiment, "best")
    assert [abstention_at(run, 0.6)] == abstentions(experiment, held_out, "best", [0.6])
    curve = run.folder_of("learning").read_json("parts/learning")["series"]["Accuracy"]
    assert curve == [[size, s.accuracy] for size, s in learning_curve(experiment, "best").items()]
    stored = Predictions(run)
    assert UNPREDICTED not in stored.predicted("best")
    assert np.array_equal(stored.confidence("best")[: run.train_items], held_out.confidence("best"))
    assert all(stored.evidence("best", [0, len(stored.gold) - 1]))


def test_a_cancellation_keeps_the_results_and_a_retry_does_only_the_rest(client, early):
    Attempt.claim(early.job.parts.get(kind="learning").pk).run()
    cancel(early.job)
    run_queued()
    shown = page(client, early, "run_confidence").text
    assert "Not computed" in shown and "Retry" in shown and "Learning curve" in shown
    retry(early.job)
    done = finish(early)
    assert (done.attempt, done.pending) == (early.attempt, [])
    assert [part.kind for part in done.job.parts.all()] == ["abstention"]


def test_an_attempt_that_lost_its_lease_leaves_nothing(early, monkeypatch):
    attempt = Attempt.claim(early.job.parts.get(kind="learning").pk)
    store = follow_ups.store_parts
    with monkeypatch.context() as patch:
        patch.setattr(follow_ups, "store_parts", lambda *given: (store(*given), attempt.release()))
        attempt.run()
    done = finish(early)
    kept = default_storage.listdir((done.folder / "learning").path)[0]
    assert kept == [done.follow_ups["learning"]]
    assert done.parts.count("learning") == 1


def test_annotating_need_not_wait_for_the_thresholds(client, study):
    client.force_login(user_named("owner"))
    corpus = unlabelled_corpus("more.csv", ("army", "oil"))
    early = results_only(study)
    annotation = start_annotation(owner_of(study), corpus, early, 0.5)
    assert start_annotation(owner_of(study), corpus, early, 0.5) == annotation
    assert client.get(annotation.get_absolute_url()).status_code == 200
    Attempt.claim(annotation.job_id).run()
    annotation.refresh_from_db()
    assert annotation.total == corpus.first_candidates.count
    assert annotation.test_coverage == abstention_at(finish(early), 0.5).coverage > 0


@pytest.mark.slow
def test_automatic_runs_do_not_pile_up_their_follow_ups(study):
    asked, begun = results_only(study), results_only(study, None)
    Attempt.claim(begun.job.parts.first().pk)
    overtaken, latest = results_only(study, None), results_only(study, None)
    states = [Job.objects.get(run=run).state for run in (asked, begun, overtaken, latest)]
    assert states == ["waiting", "waiting", "cancelled", "waiting"]
