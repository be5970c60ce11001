"""Keep a researcher who also judges independent of everyone else's labels.

Any page or endpoint that shows an item's votes, gold or prediction asks here first. Blindness
belongs to a person and an occurrence's identity, so it holds across studies and imports.
"""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.bulk import id_list, unindexed
from annotate.models import (
    Action,
    Assignment,
    Corpus,
    Decision,
    Item,
    Judgment,
    Member,
    Occurrence,
    Purpose,
    Sighting,
    Status,
)
from annotate.models.items import MAY_BE_ASKED, ItemQuerySet

LABEL_IT_FIRST = "Label this item yourself first, or stop judging."
FINISH_FIRST = (
    "This would show you labels of items that you have yet to label, here or in another study. "
    "Finish them, or choose “Stop judging” on that study's overview."
)

IDENTITY = OuterRef("occurrence__identity")

Row = TypeVar("Row", bound=Model)


def has_answered(member: Member | OuterRef, item: OuterRef, round_: OuterRef) -> Exists:
    """The condition that they have labelled or skipped the item in that round."""
    answers = Judgment.objects.filter(item=item, member=member, round=round_, is_current=True)
    return Exists(answers.exclude(action=Action.UNDO))


def answered_by(member: Member) -> Exists:
    """The condition on an item that they have answered it in its present round."""
    return has_answered(member, OuterRef("pk"), OuterRef("round"))


def seen_by(member: Member) -> Q:
    """The condition that they are no longer blind to an item."""
    sightings = Sighting.objects.filter(identity=IDENTITY, user=member.user_id)
    seen = Q(Exists(sightings))
    if member.saw_all_at:
        seen |= _was_exported(member.saw_all_at, member)
    for other in _elsewhere(member):
        if other.saw_all_at:
            seen |= _in_study_of(other, _was_exported(other.saw_all_at, other))
    return seen


def has_seen(member: Member, item: Item) -> bool:
    return member.was_shown_labels and Item.objects.filter(seen_by(member), pk=item.pk).exists()


def hidden_from(member: Member) -> ItemQuerySet:
    """The items that they may yet be asked to label, in this study or in another."""
    due = _due_from(member) if member.is_judging else Q()
    for other in _elsewhere(member):
        if other.is_judging:
            due |= _in_study_of(other, _due_from(other))
    if not due:
        return Item.objects.none()
    return Item.objects.filter(due, ~seen_by(member), study_id=member.study_id)


def visible(member: Member, items: QuerySet[Item]) -> QuerySet[Item]:
    """Narrow a list before it is paged. Pass the page to `reveal` before showing it."""
    return items.exclude(Exists(hidden_from(member).filter(pk=OuterRef("pk"))))


def reveal(member: Member, item_ids: Iterable[int]) -> set[int]:
    """Those of one page's items that may be shown. From now on they count as seen."""
    items = Item.objects.filter(pk__in=list(item_ids))
    shown = dict(visible(member, items).values_list("pk", "occurrence"))
    note_sightings(member, shown.values())
    return set(shown)


def open_labels(member: Member, item: Item) -> bool:
    """Whether they may read the item's labels. If it has any, those now count as seen."""
    if hidden_from(member).filter(pk=item.pk).exists():
        return False
    if item.gold or item.reference or item.judgments.exists():
        note_sightings(member, [item.occurrence_id])
    return True


def reveal_statuses(member: Member, items: Iterable[Item]) -> None:
    """For a list without labels. To one of an item's judges, its status tells the others' votes."""
    full = [item.pk for item in items if item.status in (Status.AGREED, Status.DISPUTED)]
    own = Item.objects.filter(answered_by(member), pk__in=full)
    reveal(member, own.values_list("pk", flat=True))


def reveal_all(member: Member) -> None:
    """For a download of every label, which is refused while it would spoil their own judging."""
    if hidden_from(member).exists():
        raise PermissionDenied(FINISH_FIRST)
    member.saw_all_at = timezone.now()
    member.save(update_fields=["saw_all_at"])
    _note_shown(member)


def note_sightings(member: Member, occurrence_ids: Collection[int]) -> None:
    """They are about to be shown labels of these candidates."""
    if not occurrence_ids:
        return
    shown = Occurrence.objects.filter(pk__in=id_list(occurrence_ids))
    known = Sighting.objects.filter(identity=OuterRef("identity"), user=member.user_id)
    note_identities(member, set(shown.filter(~Exists(known)).values_list("identity", flat=True)))


def note_identities(member: Member, identities: Collection[int]) -> None:
    """The same for candidates that may not be stored, such as those in a pasted text."""
    if identities:
        _note_shown(member)
        sightings = (Sighting(user_id=member.user_id or 0, identity=each) for each in identities)
        Sighting.objects.bulk_create(sightings, ignore_conflicts=True)


def visible_predictions(member: Member, predictions: QuerySet[Row]) -> QuerySet[Row]:
    """Narrow them before any search or count, which would give a hidden label away too."""
    for items in owed_items(member):
        owed = items.values("occurrence__identity")
        predictions = predictions.exclude(occurrence__identity__in=owed)
    return predictions


def owes_items_of(member: Member, corpus: Corpus) -> bool:
    in_corpus = Exists(Occurrence.objects.filter(unindexed("corpus", corpus.pk), identity=IDENTITY))
    return any(items.filter(in_corpus).exists() for items in owed_items(member))


def refuse_if_owing(member: Member, corpus: Corpus) -> None:
    if owes_items_of(member, corpus):
        raise PermissionDenied(FINISH_FIRST)


def was_ever_shown_labels(member: Member) -> bool:
    """In any study, even before they joined this one."""
    return Member.objects.filter(user=member.user_id, was_shown_labels=True).exists()


def owed_items(member: Member) -> list[ItemQuerySet]:
    """What this person has yet to label in each study. A model may label any study's corpus."""
    judging = Member.objects.filter(user=member.user_id, is_judging=True)
    return [hidden_from(each) for each in judging]


def _note_shown(member: Member) -> None:
    member.was_shown_labels = True
    Member.objects.filter(user=member.user_id, was_shown_labels=False).update(was_shown_labels=True)


def _was_exported(when: datetime, member: Member) -> Q:
    """The condition that an item had somebody else's label when they downloaded them all."""
    shown = Q(occurrence__label__gt="", draw__created__lte=when)
    for model in (Judgment, Decision):
        others = model.objects.filter(item=OuterRef("pk"), created__lte=when)
        shown |= Q(Exists(others.exclude(member=member).exclude(label="")))
    return shown


def _due_from(member: Member) -> Q:
    """A practice or check item has no slots, so it is due only once it is in their hands."""
    is_held = Exists(Assignment.objects.filter(item=OuterRef("pk"), member=member))
    return MAY_BE_ASKED & (Q(purpose=Purpose.REGULAR) | is_held) & ~answered_by(member)


def _elsewhere(member: Member) -> list[Member]:
    """The same person in the other studies where they judge, or have exported the labels."""
    if not member.user_id:
        return []
    others = Member.objects.filter(user=member.user_id).exclude(pk=member.pk)
    return list(others.filter(Q(is_judging=True) | Q(saw_all_at__isnull=False)))


def _in_study_of(member: Member, condition: Q) -> Q:
    """The condition, as it holds for the item that their study made of the same occurrence."""
    same = Item.objects.of_study(member.study_id).filter(condition, occurrence__identity=IDENTITY)
    return Q(Exists(same))
