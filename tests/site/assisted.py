"""A trained study that still has items to label, made once for a module of tests."""

from itertools import product

import pytest
from django.db import transaction

from annotate.jobs.running import run_queued
from annotate.models import Study
from annotate.studies.drawing import start_draw
from nomint.tasks import TASKS
from tests.site.cast import make_corpus, make_study, owner_of
from tests.site.trained import train

MODIFIERS = ("police", "water", "student", "court", "summer", "waste", "bank", "radar", "tax")
HEADS = ("observation", "treatment", "decision", "collection", "protest", "analysis", "removal")


def unlabelled_corpus(name="news.csv", modifiers=MODIFIERS):
    rows = [f"{m},{h},They wrote of the {m} {h}." for m, h in product(modifiers, HEADS)]
    return make_corpus("\n".join(["modifier,head,sentence", *rows]), name, task_name="compounds")


def half_labelled_study():
    """The sample's gold, and as many unlabelled items as `unlabelled_corpus` has rows."""
    sample = TASKS["compounds"].sample
    labelled = make_corpus(sample.read_bytes(), sample.name, task_name="compounds")
    study = make_study(corpus=unlabelled_corpus(), judges_per_item=1)
    start_draw(owner_of(study), labelled, None, 0, seed=1)
    run_queued()
    return study


@pytest.fixture(scope="module")
def shared_study(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield train(half_labelled_study()).study
        transaction.set_rollback(True)


@pytest.fixture
def study(shared_study, db):
    return Study.objects.get(pk=shared_study.pk)
