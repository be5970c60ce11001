"""Choose the items that a judge gets next, and hold them."""

import random
from datetime import timedelta
from operator import attrgetter

from django.db.models import Exists, Max, OuterRef, Q
from django.utils import timezone

from annotate import rows
from annotate.bulk import insert_rows
from annotate.items.blindness import answered_by, seen_by
from annotate.items.counts import Tally
from annotate.items.practice import is_practising
from annotate.items.slots import HOLD, lapse, release
from annotate.models import Assignment, Item, Member, Purpose, Study
from annotate.models.items import ItemQuerySet

# The browser holds up to this many, and is topped up when half are gone.
MOST_AHEAD = 16
# With nothing else left to hand out, a judge's items go to others after this long a silence.
# The page keeps in touch while its judge reads.
PATIENCE = timedelta(minutes=2)


def hand_out(tally: Tally, member: Member) -> list[int]:
    """The ids of the items that they hold, in the order in which to show them."""
    study = tally.study
    if not member.is_judging or study.is_archived or member.labels_owed == 0:
        return []
    assignments = sorted(rows.select(Assignment, member_id=member.pk), key=attrgetter("pk"))
    held = [assignment.item_id for assignment in assignments]
    if len(held) > MOST_AHEAD // 2:
        return held
    if is_practising(study, member):
        # Seen or not: nobody gets past the practice without answering all of it.
        practice = _unanswered(member).filter(reference__gt="", purpose=Purpose.PRACTICE)
        return held + _hold(member, _ids(practice.order_by("pk"), MOST_AHEAD - len(held)))

    idle = Q(member__study=study, member__active_at__lt=timezone.now() - HOLD)
    release(tally, Assignment.objects.filter(idle).exclude(member=member))
    if member.labels_owed is None:
        taken = _take(member, _fair_share(study) - len(held), held)
        checks = _checks_due(study, member, len(taken))
        member.handed_count += len(taken)
    else:
        # Checks are part of a quota, so they take the place of other items.
        wanted = max(0, min(_fair_share(study), member.labels_owed) - len(held))
        checks = _checks_due(study, member, wanted)
        taken = _take(member, wanted - len(checks), held) if wanted > len(checks) else []
        if wanted > len(checks) and not taken:
            checks = []
        member.handed_count += len(taken) + len(checks)
    for check in checks:
        taken.insert(random.randint(0, len(taken)), check)
    return held + _hold(member, taken)


def held_by_others(member: Member) -> list[Assignment]:
    """Assignments whose slot could yet come to this judge, the latest first."""
    wanted = _open_to(member).regular().filter(pk=OuterRef("item"))
    others = Assignment.objects.filter(Exists(wanted), member__study_id=member.study_id)
    return list(others.select_related("member").order_by("-pk"))


def _unanswered(member: Member) -> ItemQuerySet:
    held = Assignment.objects.filter(item=OuterRef("pk"), member=member)
    return Item.objects.filter(~answered_by(member), ~Exists(held), study_id=member.study_id)


def _open_to(member: Member) -> ItemQuerySet:
    items = _unanswered(member)
    return items.filter(~seen_by(member)) if member.was_shown_labels else items


def _fair_share(study: Study) -> int:
    """Near the end everyone holds fewer, so that no item is on two judges' screens at once."""
    judges = study.members.filter(is_judging=True).count()
    return max(1, min(MOST_AHEAD, (study.slot_count - study.vote_count) // (2 * judges)))


def _take(member: Member, wanted: int, in_hand: list[int]) -> list[int]:
    return _take_free(member, wanted) or ([] if in_hand else _take_over(member))


def _take_free(member: Member, wanted: int) -> list[int]:
    if wanted <= 0:
        return []
    # Read afresh, because a slot freed in this transaction moves the cursor back.
    cursor = rows.select(Member, id=member.pk)[0].cursor
    free = Q(study_id=member.study_id, free_slots__gt=0)
    ahead = _open_to(member).filter(free, Q() if cursor is None else Q(position__gt=cursor))
    found = dict(ahead.order_by("position").values_list("pk", "position")[:wanted])
    if len(found) == wanted:
        cursor = max(found.values())
    else:
        cursor = Item.objects.filter(free).aggregate(last=Max("position"))["last"]
    rows.update(Member, [member.pk], cursor=cursor)
    rows.increase(Item, found, free_slots=-1)
    return list(found)


def _take_over(member: Member) -> list[int]:
    """Take an item from a judge who is away.

    Never from one at work: their page shows its next item without asking, so any that they hold
    may be on their screen.
    """
    impatient = timezone.now() - PATIENCE
    for assignment in held_by_others(member):
        active_at = assignment.member.active_at
        if active_at is None or active_at < impatient:
            lapse([assignment])
            return [assignment.item_id]
    return []


def _checks_due(study: Study, member: Member, count: int) -> list[int]:
    """The hidden checks that go with their next `count` items."""
    handed = member.handed_count
    due = (handed + count) // study.check_every - handed // study.check_every
    if not (due and study.check_count):
        return []
    checks = _open_to(member).filter(reference__gt="", purpose=Purpose.CHECK)
    return _ids(checks.order_by("pk"), due)


def _ids(items: ItemQuerySet, most: int) -> list[int]:
    return list(items.values_list("pk", flat=True)[:most])


def _hold(member: Member, item_ids: list[int]) -> list[int]:
    insert_rows(Assignment, [{"item_id": item, "member_id": member.pk} for item in item_ids])
    return item_ids
