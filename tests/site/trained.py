"""A study of the bundled sample with a finished run, made once for a module of tests."""

import pytest
from django.db import transaction

from annotate.jobs.running import run_queued
from models_app.runs.starting import start_run
from nomint.tasks import TASKS
from tests.site.cast import make_corpus, make_study, user_named


def sample_study(task="compounds"):
    sample = TASKS[task].sample
    return make_study(corpus=make_corpus(sample.read_bytes(), sample.name, task_name=task))


def finish(started):
    """Works through the queue, and returns the run or count table as its job left it."""
    run_queued()
    ended = type(started).objects.get(pk=started.pk)
    assert ended.job.state == "done", ended.job.error
    return ended


def train(study, **choices):
    return finish(start_run(study, user_named("owner"), **choices))


@pytest.fixture(scope="module")
def shared_run(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield train(sample_study())
        transaction.set_rollback(True)


@pytest.fixture
def run(shared_run, db):
    return type(shared_run).objects.get(pk=shared_run.pk)
