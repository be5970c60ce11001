"""Keep a researcher who also judges independent of everyone else's labels.

Any page or endpoint that shows an item's votes, gold or prediction asks here first.
"""

from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.models import Action, Item, Judgment, Member, Purpose, Sighting
from annotate.models.items import ItemQuerySet


def answered_by(member: Member) -> Exists:
    """The condition that they have labelled or skipped an item in its present round."""
    answers = Judgment.objects.filter(
        item=OuterRef("pk"), member=member, round=OuterRef("round"), is_current=True
    )
    return Exists(answers.exclude(action=Action.UNDO))


def seen_by(member: Member) -> Q:
    """The condition that they are no longer blind to an item."""
    seen = Q(Exists(Sighting.objects.filter(item=OuterRef("pk"), member=member)))
    if exported := member.saw_all_at:
        others = Judgment.objects.filter(item=OuterRef("pk"), created__lte=exported)
        seen |= Q(Exists(others.exclude(member=member).exclude(label="")))
        seen |= Q(occurrence__label__gt="", draw__created__lte=exported)
    return seen


def hidden_from(member: Member) -> ItemQuerySet:
    """The items that they may yet be asked to label."""
    items = Item.objects.filter(study_id=member.study_id)
    if not member.is_judging:
        return items.none()
    unfinished = Q(votes__lt=F("slots")) | ~Q(purpose=Purpose.REGULAR)
    return items.filter(unfinished, ~answered_by(member), ~seen_by(member))


def visible(member: Member, items: QuerySet[Item]) -> QuerySet[Item]:
    """Narrow a list before it is paged. Pass the page to `reveal` before showing it."""
    if not member.is_judging:
        return items
    return items.exclude(Exists(hidden_from(member).filter(pk=OuterRef("pk"))))


def reveal(member: Member, item_ids: Iterable[int]) -> set[int]:
    """Those of one page's items that may be shown. From now on they count as seen."""
    items = Item.objects.filter(study_id=member.study_id, pk__in=list(item_ids))
    shown = set(visible(member, items).values_list("pk", flat=True))
    seen = set(member.sightings.filter(item__in=shown).values_list("item", flat=True))
    Sighting.objects.bulk_create(
        [Sighting(item_id=item, member=member) for item in shown - seen], ignore_conflicts=True
    )
    if shown and not member.was_shown_labels:
        member.was_shown_labels = True
        member.save(update_fields=["was_shown_labels"])
    return shown


def reveal_all(member: Member) -> None:
    """For a download of every label, which is refused while it would spoil their own judging."""
    if hidden_from(member).exists():
        raise PermissionDenied(
            "You are judging in this study, and this would show you labels of items that you "
            "have yet to label. Finish them, or choose “Stop judging” on the study's overview."
        )
    member.saw_all_at = timezone.now()
    member.was_shown_labels = True
    member.save(update_fields=["saw_all_at", "was_shown_labels"])
