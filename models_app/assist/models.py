"""How a study uses its models, and the labels that they gave to whole corpora."""

from django.db import models
from django.urls import reverse

from annotate.models import Corpus, Job, Occurrence, Study


class Assistance(models.Model):
    """A study's choices on the Model help tab. A study without a row has the defaults."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    # None is whichever run is the latest.
    serving_run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="+")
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


class Annotation(models.Model):
    """One run's labels for every candidate of a corpus. They show only once it is `finished`."""

    # None while it is being deleted.
    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="annotations")
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+")
    run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="+")
    run_number = models.PositiveIntegerField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    wanted_precision = models.FloatField()
    threshold = models.FloatField()
    # What the run's test items got at that threshold.
    test_coverage = models.FloatField()
    test_precision = models.FloatField(null=True)

    finished = models.DateTimeField(null=True)
    # Abstentions count under the empty label.
    label_counts = models.JSONField(default=dict)

    objects = AnnotationQuerySet.as_manager()

    def get_absolute_url(self) -> str:
        return reverse("annotation", args=[self.study_id, self.pk])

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
    label = models.CharField(max_length=30, blank=True)
    confidence = models.FloatField()
    # By label. Only their averages are shown, so anyone may still judge an abstention.
    probabilities = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint("annotation", "occurrence", name="predicted_once")]
        indexes = [
            models.Index("annotation", "id", name="predictions_in_order"),
            models.Index("annotation", "lemma", "label", name="predictions_by_lemma"),
        ]
