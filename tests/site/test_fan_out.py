"""Parsing, encoding and annotating in parts give what one worker gives, and resume."""

import json

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate.corpora import parsing
from annotate.corpora.importing import start_import
from annotate.corpora.uploads import stage
from annotate.jobs.queue import cancel
from annotate.jobs.running import Attempt, run_queued
from annotate.models import Corpus, Job
from models_app.assist import annotating
from models_app.runs import encoding
from models_app.runs.starting import start_run
from nomint.context.encoder import Encoder
from tests.context.tiny import write_model
from tests.outside import parser_model
from tests.site.assisted import shared_study, study, unlabelled_corpus  # noqa: F401
from tests.site.cast import make_corpus, owner_of, user_named
from tests.site.trained import finish, sample_study

# ruff: noqa: F811

DOCUMENTS = "\n".join(
    json.dumps({"id": name, "year": 1990 + number // 2, "text": text})
    for number, (name, text) in enumerate(
        [
            ("a", "The car production rose. It fell in May.\nWe read about waste disposal."),
            ("a", "A police investigation began. " * 3),
            ("empty", ""),
            ("b", "They ended the water treatment. Nobody asked why."),
            ("a", "Oil exploration is costly."),
        ]
    )
)


def cut_import(monkeypatch):
    parser_model("en")
    monkeypatch.setattr(parsing, "PART_CHARACTERS", 40)
    monkeypatch.setattr(parsing, "PART_SENTENCES", 2)
    corpus = stage(user_named("owner"), [SimpleUploadedFile("news.jsonl", DOCUMENTS.encode())])
    corpus.task_name = "compounds"
    job = start_import(corpus)
    Attempt.claim(job.pk).run()
    return corpus, job


def contents(corpus):
    sentences = corpus.sentences.order_by("position")
    return (
        [(row.key, row.document, row.load().tokens, row.load().comments) for row in sentences],
        list(corpus.documents.order_by("pk").values_list("name", "word_count", "metadata")),
        list(corpus.occurrences.order_by("pk").values_list("key", "previous", "text", "next")),
        Corpus.objects.values_list("word_count", "sentence_count", "parser", "state").get(
            pk=corpus.pk
        ),
        list(corpus.candidate_sets.values_list("count", "is_complete")),
    )


def test_a_corpus_parsed_in_parts_is_the_same_and_no_part_is_parsed_twice(db, monkeypatch):
    parser_model("en")
    whole = make_corpus(DOCUMENTS, "news.jsonl", task_name="compounds")
    corpus, job = cut_import(monkeypatch)
    parts = list(job.parts.order_by("-pk"))
    assert len(parts) > 2
    for part in parts:
        Attempt.claim(part.pk).run()
    monkeypatch.setattr("nomint.corpus.parser._sentence", None)
    dying = Attempt.claim(job.pk)
    dying.spawn = lambda *parts: dying.release()
    dying.run()
    assert Job.objects.get(pk=job.pk).state == "queued" and corpus.sentences.exists()
    Attempt.claim(job.pk).run()
    searches = list(job.parts.filter(kind="find").order_by("-pk"))
    assert len(searches) > 2
    for part in searches:
        Attempt.claim(part.pk).run()
    dying = Attempt.claim(job.pk)
    with monkeypatch.context() as patch:
        patch.setattr("annotate.corpora.importing.store_fields", lambda *_: dying.release())
        dying.run()
    assert Job.objects.get(pk=job.pk).state == "queued" and corpus.occurrences.exists()
    run_queued()
    assert contents(corpus) == contents(whole) and corpus.occurrences.exists()
    assert not default_storage.exists(f"parsing/{corpus.pk}")


def test_a_cancelled_import_leaves_no_part(db, monkeypatch):
    corpus, job = cut_import(monkeypatch)
    Attempt.claim(job.parts.first().pk).run()
    assert Job.objects.get(pk=job.pk).message.startswith("1 of ")
    cancel(job)
    run_queued()
    assert not default_storage.exists(f"parsing/{corpus.pk}")


@pytest.fixture
def encoded_in_parts(db, tmp_path, monkeypatch):
    """A run whose parts have been encoded on another machine, which has a cache of its own."""
    monkeypatch.setenv("NOMINT_ENCODER", str(write_model(tmp_path / "tiny")))
    monkeypatch.setattr(encoding, "MOST_ENCODED_ALONE", 20)
    monkeypatch.setattr(encoding, "PART_SENTENCES", 50)
    started = start_run(sample_study("denotation"), None)
    monkeypatch.setenv("NOMINT_CACHE", str(tmp_path / "here"))
    Attempt.claim(started.job_id).run()
    monkeypatch.setenv("NOMINT_CACHE", str(tmp_path / "there"))
    assert started.job.parts.filter(kind="encode").count() > 1
    for part in started.job.parts.all():
        Attempt.claim(part.pk).run()
    monkeypatch.setenv("NOMINT_CACHE", str(tmp_path / "here"))
    return started


def test_a_run_trains_on_what_other_machines_encoded(encoded_in_parts, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "_run", None)
        run = finish(encoded_in_parts)
    assert not default_storage.exists((run.home / "vectors").path)
    monkeypatch.setenv("NOMINT_CACHE", str(tmp_path / "alone"))
    monkeypatch.setattr(encoding, "MOST_ENCODED_ALONE", 10_000)
    alone = start_run(run.study, None)
    Attempt.claim(alone.job_id).run()
    alone.refresh_from_db()
    assert alone.metrics == run.metrics and "tiny" in run.metrics["best"]["used"]["Encoder"]


def test_a_cancelled_run_leaves_no_vectors(encoded_in_parts):
    folder = (encoded_in_parts.home / "vectors").path
    assert default_storage.exists(folder)
    cancel(encoded_in_parts.job)
    run_queued()
    assert not default_storage.exists(folder)


def test_an_annotation_in_parts_has_every_candidate_once(study, monkeypatch):
    corpus, run = unlabelled_corpus("more.csv", ("army", "oil", "night")), study.runs.get()
    whole = finish(annotating.start_annotation(owner_of(study), corpus, run, 0.5))
    monkeypatch.setattr(annotating, "PART_CANDIDATES", 10)
    monkeypatch.setattr(annotating, "BATCH_SIZE", 4)
    shared = annotating.start_annotation(owner_of(study), corpus, run, 0.501)
    Attempt.claim(shared.job_id).run()
    dying = Attempt.claim(shared.job.parts.order_by("pk")[1].pk)
    dying.progress = lambda share, message: share and dying.release()
    dying.run()
    assert shared.predictions.count() == 4
    first, second = (
        dict(each.predictions.values_list("occurrence", "confidence"))
        for each in (whole, finish(shared))
    )
    assert second == pytest.approx(first, abs=1e-4) and len(first) == corpus.occurrences.count()
