"""A study, its people, its rounds and its guidelines."""

import secrets
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotate.models.corpora import CandidateSet, Corpus, Occurrence
from annotate.models.schemes import History, history_of
from nomint.task import Resources, Task


class Role(models.IntegerChoices):
    """Each role may do all that the ones before it may."""

    JUDGE = 1, _("Judge")
    RESEARCHER = 2, _("Researcher")
    ADMIN = 3, _("Admin")


def new_alias_key() -> int:
    return secrets.randbits(62)


class Study(models.Model):
    class GoldRule(models.TextChoices):
        UNANIMOUS = "unanimous", "All of its judges agree"
        MAJORITY = "majority", "More than half of its judges agree"

    class CandidateRule(models.TextChoices):
        ALL = "all", "Every compound, with its whole modifier"
        TWO_NOUNS = "two_nouns", "Lapata’s rule: two common nouns, with no noun on either side"

    name = models.CharField(max_length=200)
    # Its scheme, in the present version.
    task_name = models.CharField("task", max_length=20)
    candidate_rule = models.CharField(
        max_length=10, choices=CandidateRule, default=CandidateRule.ALL
    )
    seed = models.PositiveIntegerField(default=1)
    judges_per_item = models.PositiveSmallIntegerField(default=2)
    gold_rule = models.CharField(max_length=10, choices=GoldRule, default=GoldRule.UNANIMOUS)
    pass_mark = models.PositiveSmallIntegerField(default=80)
    check_every = models.PositiveSmallIntegerField(default=20)
    # The most labels that a judge gives. A crowd worker has a quota of their own instead.
    quota = models.PositiveIntegerField(null=True, blank=True)
    guidelines_version = models.PositiveIntegerField(default=1)
    # Then judges are handed no more items, and it is listed apart.
    is_archived = models.BooleanField(default=False)
    # See annotate.judging.aliases. No page or endpoint shows it.
    alias_key = models.BigIntegerField(default=new_alias_key, editable=False)
    created = models.DateTimeField(auto_now_add=True)

    # Kept by annotate.items.counts, so that no page has to count a million rows.
    item_count = models.PositiveIntegerField(default=0)
    slot_count = models.PositiveIntegerField(default=0)
    vote_count = models.PositiveIntegerField(default=0)
    finished_count = models.PositiveIntegerField(default=0)
    gold_count = models.PositiveIntegerField(default=0)
    review_count = models.PositiveIntegerField(default=0)
    practice_count = models.PositiveIntegerField(default=0)
    check_count = models.PositiveIntegerField(default=0)
    # The place in the judges' queue for the next item. Removing items does not lower it.
    next_position = models.PositiveBigIntegerField(default=0)
    # Grows whenever a label, a decision or the set of items changes: a key for caches.
    revision = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @property
    def task(self) -> Task:
        return self.history.task

    @property
    def history(self) -> History:
        return history_of(self.task_name)

    @property
    def scheme_version(self) -> int:
        return len(self.history.versions)

    def candidates_in(self, corpus: Corpus) -> CandidateSet:
        """Unsaved if they have yet to be found. Every version of a scheme finds the same ones."""
        names = self.history.task_names
        found = [each for each in corpus.candidate_sets.all() if each.task_name in names]
        # Another study may yet use the first version on this corpus, but no later one.
        found.sort(key=lambda each: names.index(each.task_name))
        return found[-1] if found else CandidateSet(corpus=corpus, task_name=self.task_name)

    def candidate_sets(self) -> list[CandidateSet]:
        return [self.candidates_in(each) for each in self.corpora()]

    def occurrences(self) -> models.QuerySet[Occurrence]:
        """Its candidates in all its corpora, whether they are items or not."""
        found = Occurrence.objects.none()
        for each in self.candidate_sets():
            found |= each.occurrences
        return found

    def corpora(self) -> models.QuerySet[Corpus]:
        return Corpus.objects.filter(draws__study=self).distinct().order_by("pk")

    def corpus_with_lexicons(self) -> Corpus | None:
        """The first of its corpora that came with any."""
        return self.corpora().exclude(nouns="", verbs="").first()

    def resources(self) -> Resources:
        corpus = self.corpus_with_lexicons()
        return corpus.resources() if corpus else Resources()

    def working_judges(self) -> "models.QuerySet[Member]":
        """Those who are judging, and have not met the study's quota."""
        judges = self.members.filter(is_judging=True)
        return judges.exclude(quota=None, label_count__gte=self.quota) if self.quota else judges

    def current_guidelines(self) -> "Guidelines":
        return self.guidelines.get(version=self.guidelines_version)

    def current_round(self) -> "Round":
        """The round that new items join."""
        return self.rounds.filter(source="", on_chosen_items=False).latest("number")


class Member(models.Model):
    """A person's part in a study or, with no user, a judge named in a table of imported votes."""

    class Practice(models.TextChoices):
        DUE = "due"
        PASSED = "passed"
        FAILED = "failed"
        # They failed, and a researcher let them go on.
        LET_IN = "let_in", "Let in"
        # They had begun to label before the study had practice items.
        EXEMPT = "exempt"

    study = models.ForeignKey(Study, models.PROTECT, related_name="members")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="memberships"
    )
    imported_name = models.TextField(blank=True)
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.JUDGE)
    is_active = models.BooleanField(default=True)
    # Whether they are handed items. A researcher who judges is kept blind meanwhile.
    is_judging = models.BooleanField(default=False)
    practice = models.CharField(max_length=6, choices=Practice, default=Practice.DUE)
    practice_right = models.PositiveSmallIntegerField(default=0)
    practice_answered = models.PositiveSmallIntegerField(default=0)
    # Whether they were ever shown others' labels, and when they last exported them all.
    was_shown_labels = models.BooleanField(default=False)
    saw_all_at = models.DateTimeField(null=True, blank=True)
    # No item before this position is free for them, so the search for one starts here.
    cursor = models.BigIntegerField(null=True, blank=True)
    handed_count = models.PositiveIntegerField(default=0)
    label_count = models.PositiveIntegerField(default=0)
    skip_count = models.PositiveIntegerField(default=0)
    # How many of their labels and skips a later round has asked for again.
    repeat_count = models.PositiveIntegerField(default=0)
    # Their assignments expire a while after this.
    active_at = models.DateTimeField(null=True, blank=True)
    joined = models.DateTimeField(auto_now_add=True)
    # How many labels a crowd worker gives, and when they had given all that was asked of them.
    quota = models.PositiveIntegerField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    # Their judgments up to this id are neither shown to them nor theirs to change.
    hidden_through = models.BigIntegerField(default=0, db_default=0)
    # See annotate.items.excluding.
    excluded_at = models.DateTimeField(null=True, blank=True)
    exclusion_reason = models.CharField(max_length=200, blank=True, default="", db_default="")

    class Meta:
        constraints = [models.UniqueConstraint("study", "user", name="one_membership")]

    @property
    def name(self) -> str:
        return self.user.username if self.user else self.imported_name

    def own_judgments(self) -> models.QuerySet[Any]:
        """The current ones that they may be shown."""
        return self.judgments.filter(is_current=True, pk__gt=self.hidden_through)

    def hide_past_answers(self) -> None:
        self.hidden_through = self.judgments.aggregate(last=models.Max("pk", default=0))["last"]
        self.save(update_fields=["hidden_through"])

    @property
    def labels_owed(self) -> int | None:
        """None without a quota."""
        quota = self.quota or self.study.quota
        return max(0, quota - self.label_count) if quota else None

    @property
    def may_judge(self) -> bool:
        return not (self.finished_at or self.excluded_at)

    @property
    def is_researcher(self) -> bool:
        return self.role >= Role.RESEARCHER

    @property
    def is_admin(self) -> bool:
        return self.role >= Role.ADMIN


class Invitation(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role)
    # Only the digest is kept, so that a backup holds no working link.
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(Member, models.CASCADE, related_name="+")
    expires = models.DateTimeField()


class Round(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="rounds")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=100)
    # Where a round of imported votes came from. Such a round fills no slot and makes no gold.
    source = models.TextField(blank=True)
    # Which columns of the imported table were read, in words.
    layout = models.TextField(blank=True)
    # False for a table of counts, which does not say who gave which vote.
    has_named_judges = models.BooleanField(default=True)
    # Its items were picked by how they had been labelled, so its K is not the study's.
    on_chosen_items = models.BooleanField(default=False)
    started = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("study", "number", name="round_number")]

    @property
    def title(self) -> str:
        return f"{self.name}, on chosen items" if self.on_chosen_items else self.name


class Guidelines(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="guidelines")
    version = models.PositiveIntegerField()
    # Markdown by language code.
    pages = models.JSONField()
    note = models.CharField(max_length=200, blank=True)
    author = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("study", "version", name="guidelines_version")]

    def page(self, language: str) -> str:
        page: str = self.pages.get(language) or next(iter(self.pages.values()), "")
        return page


class Draw(models.Model):
    """One addition of items to a study: a seeded random sample of a corpus's candidates."""

    class Allocation(models.TextChoices):
        PROPORTIONAL = "proportional", "In proportion to its candidates"
        EQUAL = "equal", "The same number"

    study = models.ForeignKey(Study, models.PROTECT, related_name="draws")
    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="draws")
    size = models.PositiveIntegerField()
    # Fewer than `size` where it was cancelled or partly taken back.
    item_count = models.PositiveIntegerField(default=0)
    # How many of them go to every judge.
    shared = models.PositiveIntegerField(default=0)
    seed = models.PositiveIntegerField()
    # By field of metadata, the values that a candidate may have.
    only = models.JSONField(default=dict)
    stratify_by = models.TextField(blank=True, default="")
    allocation = models.CharField(max_length=12, choices=Allocation, default="proportional")
    # For each value of `stratify_by`: the value, its candidates, and how many were drawn.
    strata = models.JSONField(default=list)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def is_representative(self) -> bool:
        """Whether every candidate of the corpus had the same chance."""
        is_uneven = any(drawn < size for _, size, drawn in self.strata) or not self.strata
        return not self.only and not (self.allocation == self.Allocation.EQUAL and is_uneven)
