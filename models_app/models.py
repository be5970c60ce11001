"""Count tables, training runs, and how a study uses its models.

The bulk of a table or a run is in files, so that no job holds a long write lock.
"""

import uuid
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from annotate.models import Corpus, Job, Level, Member, Occurrence, Study
from annotate.models.schemes import Labels, history_of
from annotate.storage import local_path
from models_app.folders import Folder
from nomint.evaluation.metrics import Score
from nomint.task import Resources, Task

LANGUAGES = [("en", "English"), ("es", "Spanish")]
ABSTENTION, LEARNING = "abstention", "learning"
FOLLOW_UPS = {
    ABSTENTION: "the thresholds for abstaining and the predictions for the training side",
    LEARNING: "the learning curve",
}


class StoredCountTable(models.Model):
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

    table = models.ForeignKey(StoredCountTable, models.CASCADE, related_name="shards")
    # The stored file of its text, or else its positions in the imported corpus.
    file = models.CharField(max_length=500, blank=True)
    start = models.PositiveIntegerField(default=0)
    size = models.PositiveIntegerField(help_text="In bytes or in sentences.")
    result = models.CharField(max_length=500, blank=True)
    word_count = models.PositiveIntegerField(default=0)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)


class InScheme(models.Model):
    """Made with a study's scheme as it was then, whatever has become of its labels since."""

    task_name = models.CharField(max_length=20, default="")
    level = models.CharField(max_length=7, choices=Level, default=Level.CURRENT)

    class Meta:
        abstract = True

    @property
    def scheme_labels(self) -> Labels:
        return history_of(self.task_name).at(self.level)

    @property
    def task(self) -> Task:
        return self.scheme_labels.task


class RunQuerySet(models.QuerySet["Run"]):
    def finished(self) -> "RunQuerySet":
        return self.filter(finished__isnull=False)

    def with_models(self) -> "RunQuerySet":
        return self.finished().filter(is_trimmed=False)

    def without_repeats(self) -> "RunQuerySet":
        return self.filter(repeats_number=None)


class Run(InScheme):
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
    count_table = models.ForeignKey(
        StoredCountTable, models.PROTECT, null=True, related_name="runs"
    )
    # The run whose gold snapshot it trains on, in place of the study's present gold.
    repeats = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # That run's number, which still marks this one as a repeat once that run is deleted.
    repeats_number = models.PositiveIntegerField(null=True)

    # All that follows is set at once, when its results are ready.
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
    # Gold sources, what was left out, checksums, library versions and the judges' agreement.
    record = models.JSONField(default=dict)
    # The keys of the stored parts of its report, in the order shown.
    parts = models.JSONField(default=list)
    # By follow-up, the attempt that computed it, or "" until one has. Each adds to `parts`.
    # An earlier version computed them with the results, and left this empty.
    follow_ups = models.JSONField(default=dict)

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
    def title(self) -> str:
        notes = [f"a repeat of run {self.repeats_number}"] if self.repeats_number else []
        notes += [f"{self.level} labels"] if self.level != Level.CURRENT else []
        return f"{self} ({', '.join(notes)})" if notes else str(self)

    @property
    def home(self) -> Folder:
        return Folder(f"runs/{self.key}")

    @property
    def folder(self) -> Folder:
        return self.home / self.attempt

    def folder_of(self, part: str) -> Folder:
        attempt = self.follow_ups.get(part)
        return self.folder / part / attempt if attempt else self.folder

    @property
    def pending(self) -> list[str]:
        """The follow-ups that have not been computed yet."""
        return [name for name in FOLLOW_UPS if self.follow_ups.get(name) == ""]

    @property
    def pending_titles(self) -> str:
        return ", and ".join(FOLLOW_UPS[name] for name in self.pending)

    @property
    def may_use_encoders(self) -> bool:
        """The samples' runs may not, since starting a site must download nothing."""
        return not self.job or self.job.arguments.get("encoders", True)

    @property
    def is_cross_validated(self) -> bool:
        return self.evaluation != self.Evaluation.FIXED

    @property
    def model_names(self) -> list[str]:
        """In the task's order, which PostgreSQL's JSON does not keep."""
        return [name for name in self.task.model_info if name in self.metrics]

    def may_be_deleted_by(self, member: Member) -> bool:
        return member.is_admin or member.user_id == self.user_id

    def score(self, name: str) -> Score:
        return Score.from_json(self.metrics[name])

    def resources(self) -> Resources:
        lexicons = self.lexicons.resources() if self.lexicons else Resources()
        counts = local_path(self.count_table.file) if self.count_table else None
        return replace(lexicons, counts=counts)


class RunCounter(models.Model):
    """The last number that a study gave a run, so that a deleted run's is never given again."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    last = models.PositiveIntegerField(default=0)


@receiver(post_delete, sender=Run)
@receiver(post_delete, sender=StoredCountTable)
def _delete_files(instance: Run | StoredCountTable, **kwargs: Any) -> None:
    transaction.on_commit(instance.home.delete, robust=True)


class Assistance(models.Model):
    """A study's choices on the Model help tab. A study without a row has the defaults."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    # None is whichever run is the latest.
    serving_run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # 0 is never.
    retrain_every = models.PositiveIntegerField(default=0)
    new_gold = models.PositiveIntegerField(default=0)
    orders_items = models.BooleanField(default=False)
    # The number of the run whose order is in force, and how many items it ordered.
    ordered_by = models.PositiveIntegerField(null=True)
    ordered_count = models.PositiveIntegerField(default=0)
    was_ever_ordered = models.BooleanField(default=False)

    @classmethod
    def of(cls, study: Study) -> "Assistance":
        return cls.objects.filter(study=study).first() or cls(study=study)


class AnnotationQuerySet(models.QuerySet["Annotation"]):
    def kept(self) -> "AnnotationQuerySet":
        """A corpus that is being deleted takes its predictions along, a batch at a time."""
        return self.filter(corpus__state=Corpus.State.READY)


class Annotation(InScheme):
    """One run's labels for every candidate of a corpus. They show only once it is `finished`."""

    # None while it is being deleted.
    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="annotations")
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    run_number = models.PositiveIntegerField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    wanted_precision = models.FloatField()
    # By label: its `threshold`, and the test items that were `answered` with it and were `right`.
    labels = models.JSONField(default=dict)
    # Only where an earlier version chose one threshold for all labels.
    threshold = models.FloatField(null=True)
    # What the run's test items got, over all labels.
    test_coverage = models.FloatField()
    test_precision = models.FloatField(null=True)

    finished = models.DateTimeField(null=True)
    # Abstentions count under the empty label.
    label_counts = models.JSONField(default=dict)

    objects = AnnotationQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("annotation", args=[self.study_id, self.pk])

    def is_sure_enough(self, label: str, confidence: float) -> bool:
        needed = self.labels[label]["threshold"] if self.threshold is None else self.threshold
        return needed is not None and confidence >= needed

    def gives_guess_away(self, confidence: float) -> bool:
        """An abstention's confidence does, if it would have been enough for all labels but one."""
        return sum(not self.is_sure_enough(label, confidence) for label in self.labels) == 1

    @property
    def total(self) -> int:
        return sum(self.label_counts.values())

    @property
    def abstained(self) -> int:
        return self.label_counts.get("", 0)

    @property
    def answered(self) -> int:
        return self.total - self.abstained


class Prediction(models.Model):
    """Kept apart from items and occurrences, so that it has no way to become gold."""

    annotation = models.ForeignKey(
        Annotation, models.CASCADE, related_name="predictions", db_index=False
    )
    occurrence = models.ForeignKey(Occurrence, models.CASCADE, related_name="+")
    # The head's lemma, case-folded.
    lemma = models.TextField()
    # Empty where the model abstained.
    label = models.CharField(max_length=100, blank=True)
    confidence = models.FloatField()
    # By label. Only their averages are shown, so anyone may still judge an abstention.
    probabilities = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint("annotation", "occurrence", name="predicted_once")]
        indexes = [
            models.Index("annotation", "id", name="predictions_in_order"),
            models.Index("annotation", "lemma", "label", name="predictions_by_lemma"),
        ]
