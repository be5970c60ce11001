"""A study's items, and who holds or has seen them."""

import hashlib
from collections.abc import Iterator

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from annotate.bulk import unindexed
from annotate.models.corpora import Occurrence
from annotate.models.studies import Draw, Member, Round, Study
from nomint.corpus.model import Sentence
from nomint.examples import Example


class Purpose(models.TextChoices):
    REGULAR = "regular"
    PRACTICE = "practice"
    CHECK = "check"


class Status(models.TextChoices):
    OPEN = "open"
    AGREED = "agreed"
    DISPUTED = "disputed"
    DECIDED = "decided"
    EXCLUDED = "excluded"


# SQLite uses a partial index only for a query that has its very condition, so they share this one.
MAY_BE_ASKED = Q(votes__lt=F("slots")) | ~Q(purpose=Purpose.REGULAR)
# As `Occurrence.is_only_an_id`, for a query on items.
ONLY_AN_ID = Q(occurrence__corpus=None, occurrence__head=F("occurrence__key"))


class GoldBasis(models.TextChoices):
    ADJUDICATED = "adjudicated"
    UNANIMOUS = "unanimous"
    MAJORITY = "majority"
    IMPORTED = "imported"


class ItemQuerySet(models.QuerySet["Item"]):
    def of_study(self, study_id: int) -> "ItemQuerySet":
        """For a query that looks items up by their occurrences."""
        return self.filter(unindexed("study", study_id))

    def regular(self) -> "ItemQuerySet":
        return self.filter(purpose=Purpose.REGULAR)

    def with_gold(self) -> "ItemQuerySet":
        return self.exclude(gold="")

    def with_examples(self) -> Iterator[tuple["Item", Example]]:
        """Each item with its parsed example, streamed. One sentence's items share its tokens."""
        items = self.select_related("occurrence__sentence").order_by("occurrence_id")
        parsed = None
        for item in items.iterator(chunk_size=1000):
            row = item.occurrence.sentence
            if row and (parsed is None or parsed.row_id != row.pk):
                parsed = row.load()
            yield item, item.example(parsed if row else None)


class Item(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="items")
    occurrence = models.ForeignKey(Occurrence, models.PROTECT, related_name="items")
    draw = models.ForeignKey(Draw, models.PROTECT, null=True, related_name="items", db_index=False)
    side = models.CharField(max_length=5)
    # False where a model's opinion chose the item or moved it up the queue.
    is_random = models.BooleanField(default=True)
    purpose = models.CharField(max_length=8, choices=Purpose, default=Purpose.REGULAR)
    # The right answer to a practice or check item.
    reference = models.CharField(max_length=100, blank=True)

    # Judges are handed items in order of position. A slot is free unless it is filled or held.
    round = models.ForeignKey(Round, models.PROTECT, related_name="items", db_index=False)
    position = models.BigIntegerField()
    is_shared = models.BooleanField(default=False)
    slots = models.PositiveSmallIntegerField()
    votes = models.PositiveSmallIntegerField(default=0)
    free_slots = models.PositiveSmallIntegerField()

    # All that follows is derived, by annotate.items.gold.
    status = models.CharField(max_length=8, choices=Status, default=Status.OPEN)
    gold = models.CharField(max_length=100, blank=True)
    gold_detail = models.CharField(max_length=100, blank=True)
    gold_basis = models.CharField(max_length=11, choices=GoldBasis, blank=True)
    corrected_verb = models.CharField(max_length=100, blank=True)
    decision = models.ForeignKey(
        "Decision", models.PROTECT, null=True, related_name="+", db_index=False
    )
    # Why it waits for an adjudicator: a flag stays until the next decision.
    is_flagged = models.BooleanField(default=False)
    needs_review = models.BooleanField(default=False)
    # Grows with every judgment and decision, so that a stale decision can be refused.
    version = models.PositiveIntegerField(default=0)

    objects = ItemQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("study", "occurrence", name="occurrence_once"),
            models.CheckConstraint(
                condition=Q(slots__gte=F("votes") + F("free_slots")), name="never_overfull"
            ),
        ]
        indexes = [
            models.Index("study", "position", condition=Q(free_slots__gt=0), name="free_items"),
            models.Index("study", "id", condition=Q(needs_review=True), name="review_queue"),
            models.Index("study", "purpose", condition=Q(reference__gt=""), name="known_items"),
            models.Index("study", condition=Q(is_shared=True), name="shared_items"),
            models.Index("study", condition=MAY_BE_ASKED, name="unfinished_items"),
            models.Index("study", condition=~Q(gold=""), name="gold_items"),
            models.Index("study", "status", name="items_by_status"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.study_id, self.pk])

    @property
    def gold_source(self) -> str:
        """Who made the gold label: the corpus's own source, or how this study reached it."""
        is_imported = self.gold_basis == GoldBasis.IMPORTED
        return (self.occurrence.source if is_imported else "") or self.gold_basis

    @property
    def fingerprint(self) -> str:
        """Tells this item from another with the same id, as after restoring a backup."""
        shown = self.occurrence
        words = (shown.text, shown.start, shown.end, shown.modifier, shown.head)
        return hashlib.sha256("\n".join(map(str, words)).encode()).hexdigest()[:16]

    def example(self, parsed: Sentence | None = None) -> Example:
        example = self.occurrence.example(parsed)
        example.verb = self.corrected_verb or example.verb
        return example


class Assignment(models.Model):
    """Holds one of an item's slots for a judge, until they answer or go idle."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, related_name="assignments")

    class Meta:
        constraints = [models.UniqueConstraint("item", "member", name="one_slot_each")]


class LapsedAssignment(models.Model):
    """An assignment that ended with no answer. The judge may still send one."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)


class Sighting(models.Model):
    """Someone was shown a candidate's votes, gold or prediction, and is no longer blind to it.

    The candidate need not be an item of any study yet.
    """

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False
    )
    # The candidate's, which outlasts its corpus and holds for every import of the same sentence.
    identity = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint("identity", "user", name="sighted_once")]
