"""Store a judge's answer, once, and decide what it counts for."""

from django.utils.translation import gettext_lazy as _

from annotate import rows
from annotate.items.blindness import has_seen
from annotate.items.counts import Tally
from annotate.items.gold import counted_votes
from annotate.items.practice import is_practising, mark_practice
from annotate.items.slots import refit
from annotate.judging.answers import Answer
from annotate.models import (
    Action,
    Assignment,
    Item,
    Judgment,
    LapsedAssignment,
    Member,
    Occurrence,
    Purpose,
    Standing,
    Status,
    Study,
)
from nomint.errors import InputError

NEVER_SHOWN = _("That item is not one that you were shown, so your answer was not stored.")
IS_FINAL = _("That item has an answer from you that can no longer be changed.")


def record(tally: Tally, member: Member, answer: Answer) -> Judgment:
    """The caller saves the member's counts."""
    study = tally.study
    if not (found := rows.select(Item, id=answer.item, study_id=study.pk)):
        raise InputError(str(NEVER_SHOWN))
    (item,) = found
    (item.occurrence,) = rows.select(Occurrence, id=item.occurrence_id)
    # At version 0 no judge has answered it, so there is nothing to read.
    judgments = rows.select(Judgment, item_id=item.pk) if item.version else []
    own = [judgment for judgment in judgments if judgment.member_id == member.pk]
    if resent := next((judgment for judgment in own if judgment.key == answer.key), None):
        resent.item = item
        return resent
    if not _was_shown(member, item, answer, own):
        raise InputError(str(NEVER_SHOWN))

    round_id = _round_of(answer, item, judgments)
    earlier = next((j for j in own if j.is_current and j.round_id == round_id), None)
    if earlier and _is_final(earlier, member):
        raise InputError(str(IS_FINAL))
    is_retry = earlier and earlier.standing == Standing.PRACTICE
    if is_retry or (
        item.purpose == Purpose.PRACTICE and (earlier or answer.action != Action.LABEL)
    ):
        raise InputError("A practice item takes one label, once.")
    judgment = _new_judgment(answer, item, member, round_id, study)
    is_blind = not has_seen(member, item)
    judgment.standing = _standing(judgment, own, judgments, is_blind)
    judgment.in_agreement = is_blind and judgment.standing == Standing.COUNTED
    if earlier:
        _supersede(earlier, is_blind)
    rows.insert(judgment)
    _count(member, judgment, earlier)

    with tally.changing(item):
        item.version += 1
        holds = _update_holds(item, judgment, earlier)
        item.is_flagged |= _calls_for_review(item, judgment, earlier)
        refit(item, [*judgments, judgment], study, holds)
    if item.purpose == Purpose.PRACTICE and is_practising(study, member):
        mark_practice(tally, member)
    return judgment


def _was_shown(member: Member, item: Item, answer: Answer, own: list[Judgment]) -> bool:
    """The page sends the item's fingerprint. A program need not, if it was handed the item."""
    if answer.fingerprint:
        return answer.fingerprint == item.fingerprint
    return bool(own) or any(
        model.objects.filter(item=item, member=member).exists()
        for model in (Assignment, LapsedAssignment)
    )


def _is_final(earlier: Judgment, member: Member) -> bool:
    """Nobody replaces an answer that they cannot see. One that was undone is no answer."""
    is_hidden = earlier.pk <= member.hidden_through
    return earlier.action != Action.UNDO and (is_hidden or member.excluded_at is not None)


def _round_of(answer: Answer, item: Item, judgments: list[Judgment]) -> int:
    """A label that was given in an earlier round stays there, however late it arrives."""
    was_judged_then = any(
        judgment.round_id == answer.round and judgment.standing == Standing.COUNTED
        for judgment in judgments
    )
    return answer.round if was_judged_then else item.round_id


def _new_judgment(
    answer: Answer, item: Item, member: Member, round_id: int, study: Study
) -> Judgment:
    latest = study.guidelines_version
    return Judgment(
        item=item,
        member=member,
        round_id=round_id,
        key=answer.key,
        action=answer.action,
        label=answer.label,
        detail=answer.detail,
        is_unsure=answer.unsure,
        comment=answer.comment,
        verb="" if answer.verb == item.occurrence.verb.lower() else answer.verb,
        guidelines_version=min(answer.guidelines or latest, latest),
        scheme_version=answer.scheme,
        milliseconds=answer.milliseconds or None,
    )


def _standing(
    new: Judgment, own: list[Judgment], judgments: list[Judgment], is_blind: bool
) -> Standing:
    item, member = new.item, new.member
    if new.action != Action.LABEL:
        return Standing.NONE
    counted = [j for j in own if j.standing == Standing.COUNTED and j.round_id == new.round_id]
    if any(judgment.is_current for judgment in counted):
        return Standing.COUNTED
    if item.purpose != Purpose.REGULAR:
        return Standing(item.purpose)
    # A shared item has a slot for every judge, even for one who gave theirs up by skipping.
    is_for_all = item.is_shared and member.is_judging and item.status != Status.EXCLUDED
    has_slot = is_for_all or len(counted_votes(item, judgments)) < item.slots
    has_room = new.round_id == item.round_id and has_slot
    is_asked = member.may_judge and member.labels_owed != 0
    is_qualified = is_asked and member.practice != Member.Practice.FAILED
    is_welcome = is_qualified and (is_blind or bool(counted))
    return Standing.COUNTED if has_room and is_welcome else Standing.SURPLUS


def _supersede(earlier: Judgment, is_blind: bool) -> None:
    earlier.is_current = False
    # Once they have seen the votes, what they said before is what agreement goes on counting.
    earlier.in_agreement &= not is_blind
    earlier.save(update_fields=["is_current", "in_agreement"])


def _count(member: Member, judgment: Judgment, earlier: Judgment | None) -> None:
    if judgment.item.purpose == Purpose.PRACTICE:
        return
    for row, step in ((judgment, 1), (earlier, -1)):
        if row and row.action == Action.LABEL:
            member.label_count += step
        elif row and row.action != Action.UNDO:
            member.skip_count += step


def _update_holds(item: Item, judgment: Judgment, earlier: Judgment | None) -> int:
    """How many judges hold the item now. An undo puts it back in the judge's own hands."""
    holds = item.slots - item.votes - item.free_slots
    if judgment.round_id != item.round_id:
        return holds
    holds -= rows.delete(Assignment, item_id=item.pk, member_id=judgment.member_id)
    had_vote = earlier is not None and earlier.standing == Standing.COUNTED
    has_room = had_vote or item.votes + holds < item.slots or item.purpose != Purpose.REGULAR
    if judgment.action == Action.UNDO and has_room and judgment.member.is_judging:
        Assignment.objects.create(item=item, member=judgment.member)
        holds += 1
    return holds


def _calls_for_review(item: Item, judgment: Judgment, earlier: Judgment | None) -> bool:
    """A report does, and so does a vote that the adjudicator had not seen when they decided."""
    if judgment.action == Action.REPORT:
        return True
    if not item.decision or judgment.round_id != item.round_id:
        return False
    said = (judgment.label, judgment.detail)
    if earlier and earlier.standing == Standing.COUNTED:
        return said != (earlier.label, earlier.detail)
    is_counted = judgment.standing == Standing.COUNTED
    return is_counted and said != (item.decision.label, item.decision.detail)
