"""Count tables and training runs. Their bulk is in files, so no job holds a long write lock."""

import uuid
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from annotate.models import Corpus, Job, Member, Study
from annotate.storage import local_path
from models_app.assist.models import Annotation, Assistance, Prediction
from models_app.folders import Folder
from nomint.evaluation.metrics import Score
from nomint.task import Resources

__all__ = ["Annotation", "Assistance", "CountTable", "Prediction", "Run", "Shard"]

LANGUAGES = [("en", "English"), ("es", "Spanish")]


class CountTable(models.Model):
    name = models.CharField(max_length=200)
    language = models.CharField(max_length=2, choices=LANGUAGES)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    # It is made from an imported corpus, or else from an uploaded corpus or table.
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="+")
    upload = models.CharField(max_length=500, blank=True)
    source = models.CharField(max_length=500)
    created = models.DateTimeField(auto_now_add=True)

    # Empty until the table is ready. An uploaded table has no word count.
    file = models.CharField(max_length=500, blank=True)
    checksum = models.CharField(max_length=64, blank=True)
    word_count = models.PositiveBigIntegerField(null=True)
    tuple_types = models.PositiveBigIntegerField(null=True)
    words_per_second = models.FloatField(null=True)
    # Rows of (relation, tuple types, occurrences, the commonest tuples).
    relations = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("count_table", args=[self.pk])

    @property
    def home(self) -> Folder:
        return Folder(f"counts/{self.key}")


class Shard(models.Model):
    """A piece of a count in progress. Its result is set once, so nothing is counted twice."""

    table = models.ForeignKey(CountTable, models.CASCADE, related_name="shards")
    # The stored file of its text, or else its positions in the imported corpus.
    file = models.CharField(max_length=500, blank=True)
    start = models.PositiveIntegerField(default=0)
    size = models.PositiveIntegerField(help_text="In bytes or in sentences.")
    result = models.CharField(max_length=500, blank=True)
    word_count = models.PositiveIntegerField(default=0)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)


class RunQuerySet(models.QuerySet["Run"]):
    def finished(self) -> "RunQuerySet":
        return self.filter(finished__isnull=False)


class Run(models.Model):
    class Evaluation(models.TextChoices):
        FIXED = "fixed", "The study's fixed test side"
        GROUPS = "groups", "Five folds by document or compound"
        UNSEEN = "unseen", "Five folds by unseen lemma"

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    # None for a run that nobody asked for.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="run")
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    evaluation = models.CharField(max_length=6, choices=Evaluation, default=Evaluation.FIXED)
    seed = models.PositiveIntegerField()
    settings = models.JSONField(default=dict)
    # None is the bundled table.
    count_table = models.ForeignKey(CountTable, models.PROTECT, null=True, related_name="runs")
    # The run whose gold snapshot it trains on, in place of the study's present gold.
    repeats = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    # All that follows is set at once, when the job ends.
    finished = models.DateTimeField(null=True)
    # The attempt that finished it. Each writes to a folder of its own.
    attempt = models.UUIDField(null=True)
    # The corpus whose lexicons it read.
    lexicons = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="+")
    gold_checksum = models.CharField(max_length=64, blank=True)
    train_items = models.PositiveIntegerField(default=0)
    test_items = models.PositiveIntegerField(default=0)
    # By model name, as `nomint evaluate --json` prints them.
    metrics = models.JSONField(default=dict)
    # Gold sources, file checksums, library versions and the judges' agreement.
    record = models.JSONField(default=dict)
    # The keys of its stored tables and charts, in the order shown.
    parts = models.JSONField(default=list)

    # An old automatic run loses its trained models and their evidence.
    is_trimmed = models.BooleanField(default=False)

    objects = RunQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("study", "number", name="run_number")]

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.study_id, self.pk])

    @property
    def home(self) -> Folder:
        return Folder(f"runs/{self.key}")

    @property
    def folder(self) -> Folder:
        return self.home / self.attempt

    @property
    def is_cross_validated(self) -> bool:
        return self.evaluation != self.Evaluation.FIXED

    @property
    def model_names(self) -> list[str]:
        """In the task's order, which PostgreSQL's JSON does not keep."""
        return [name for name in self.study.task.model_info if name in self.metrics]

    def may_be_deleted_by(self, member: Member) -> bool:
        return member.is_admin or member.user_id == self.user_id

    def score(self, name: str) -> Score:
        return Score(**self.metrics[name]["confusion"])

    def resources(self) -> Resources:
        lexicons = self.lexicons.resources() if self.lexicons else Resources()
        counts = local_path(self.count_table.file) if self.count_table else None
        return replace(lexicons, counts=counts)


@receiver(post_delete, sender=Run)
@receiver(post_delete, sender=CountTable)
def _delete_files(instance: Run | CountTable, **kwargs: Any) -> None:
    transaction.on_commit(instance.home.delete, robust=True)
