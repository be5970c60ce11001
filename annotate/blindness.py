"""Keep a researcher who also judges independent of everyone else's labels.

Any page or endpoint that shows an item's votes, gold or prediction asks here first. Blindness
belongs to a person and an occurrence, so it holds across all the studies of a corpus.
"""

from collections.abc import Collection, Iterable

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.bulk import id_list, insert_rows
from annotate.models import (
    Action,
    Assignment,
    Decision,
    Draw,
    Glimpse,
    Item,
    Judgment,
    Member,
    Purpose,
    Sighting,
    Status,
)
from annotate.models.items import MAY_BE_ASKED, ItemQuerySet
from annotate.rows import prepared


def has_answered(member: Member | OuterRef, item: OuterRef, round_: OuterRef) -> Exists:
    """The condition that they have labelled or skipped the item in that round."""
    answers = Judgment.objects.filter(item=item, member=member, round=round_, is_current=True)
    return Exists(answers.exclude(action=Action.UNDO))


def answered_by(member: Member) -> Exists:
    """The condition on an item that they have answered it in its present round."""
    return has_answered(member, OuterRef("pk"), OuterRef("round"))


def seen_by(member: Member) -> Q:
    """The condition that they are no longer blind to an item."""
    glimpses = Glimpse.objects.filter(occurrence=OuterRef("occurrence"), user=member.user_id)
    seen = _shown_to(member) | Q(Exists(glimpses))
    for other in _elsewhere(member):
        if other.was_shown_labels:
            seen |= _in_study_of(other, _shown_to(other))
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
    items = Item.objects.filter(study_id=member.study_id, pk__in=list(item_ids))
    shown = set(visible(member, items).values_list("pk", flat=True))
    seen = set(member.sightings.filter(item__in=shown).values_list("item", flat=True))
    Sighting.objects.bulk_create(
        [Sighting(item_id=item, member=member) for item in shown - seen], ignore_conflicts=True
    )
    if shown - seen:
        _note_shown(member)
    return shown


def reveal_statuses(member: Member, items: Iterable[Item]) -> None:
    """For a list without labels. To one of an item's judges, its status tells the others' votes."""
    full = [item.pk for item in items if item.status in (Status.AGREED, Status.DISPUTED)]
    own = Item.objects.filter(answered_by(member), pk__in=full)
    reveal(member, own.values_list("pk", flat=True))


def reveal_all(member: Member) -> None:
    """For a download of every label, which is refused while it would spoil their own judging."""
    if hidden_from(member).exists():
        raise PermissionDenied(
            "This would show you labels of items that you have yet to label, here or in another "
            "study of the same corpus. Finish them, or choose “Stop judging” on its overview."
        )
    member.saw_all_at = timezone.now()
    member.save(update_fields=["saw_all_at"])
    _note_shown(member)


@transaction.atomic
def note_glimpses(member: Member, occurrence_ids: Collection[int]) -> None:
    """They are about to be shown a model's labels for these candidates."""
    known = Glimpse.objects.filter(user=member.user_id, occurrence__in=id_list(occurrence_ids))
    if new := set(occurrence_ids).difference(known.values_list("occurrence", flat=True)):
        insert_rows(Glimpse, [{"user_id": member.user_id, "occurrence_id": pk} for pk in new])
        _note_shown(member)


def _note_shown(member: Member) -> None:
    member.was_shown_labels = True
    Member.objects.filter(user=member.user_id, was_shown_labels=False).update(was_shown_labels=True)


def _shown_to(member: Member) -> Q:
    shown = Q(Exists(Sighting.objects.filter(item=OuterRef("pk"), member=member)))
    if exported := member.saw_all_at:
        for model in (Judgment, Decision):
            others = model.objects.filter(item=OuterRef("pk"), created__lte=exported)
            shown |= Q(Exists(others.exclude(member=member).exclude(label="")))
        shown |= Q(occurrence__label__gt="", draw__created__lte=exported)
    return shown


def _due_from(member: Member) -> Q:
    """A practice or check item has no slots, so it is due only once it is in their hands."""
    is_held = Exists(Assignment.objects.filter(item=OuterRef("pk"), member=member))
    return MAY_BE_ASKED & (Q(purpose=Purpose.REGULAR) | is_held) & ~answered_by(member)


def _elsewhere(member: Member) -> list[Member]:
    """The same person in the other studies that draw on any of this one's corpora."""
    return _memberships_beside(member.study_id, member.user_id) if member.user_id else []


@prepared
def _memberships_beside(study_id: int, user_id: int) -> QuerySet[Member]:
    studies = Draw.objects.filter(corpus__draws__study=study_id).values("study")
    return Member.objects.filter(user=user_id, study__in=studies).exclude(study=study_id)


def _in_study_of(member: Member, condition: Q) -> Q:
    """The condition, as it holds for the item that their study made of the same occurrence."""
    same = Item.objects.filter(condition, study=member.study_id, occurrence=OuterRef("occurrence"))
    return Q(Exists(same))
