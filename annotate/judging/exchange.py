"""One round trip of the labelling page: answers in, the next items out.

Nothing here reads another judge's answer, a gold label or a prediction, but for the right answer
to a practice item that the judge has just answered. Items and rounds go by their aliases both ways.
"""

from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from annotate import rows
from annotate.access import membership
from annotate.items.blindness import answered_by
from annotate.items.counts import locked
from annotate.items.practice import is_practising, practice_score
from annotate.judging.aliases import item_alias, round_alias
from annotate.judging.answers import Answer
from annotate.judging.finishing import finish_if_done, note_quota, skipped_too_many, take_up
from annotate.judging.handout import hand_out, held_by_others
from annotate.judging.recording import record
from annotate.models import Item, Judgment, Member, Purpose, Role, Standing, Study
from annotate.models.crowds import is_worker
from nomint.errors import InputError

MOST_ANSWERS = 50

COUNTS = ["label_count", "skip_count", "handed_count"]


def exchange(
    user: User, study_id: int, answers: list[dict[str, Any]], have: Collection[int]
) -> dict[str, Any]:
    """Returns only once the answers are committed. `have` lists the items on their page."""
    results = []
    with locked(study_id) as tally:
        # Read under the lock, so that nobody else can change their counts meanwhile.
        member = membership(user, study_id, Role.JUDGE)
        study = tally.study = member.study
        if is_worker(user):
            take_up(tally, member, user)
        had_met_quota = member.labels_owed == 0
        for sent in answers:
            try:
                judgment = record(tally, member, Answer.checked(sent, study))
            except InputError as error:
                results.append({"error": str(error)})
                # Their other copies may be out of date too, so they get them all again.
                have = ()
                continue
            if judgment.round_id != judgment.item.round_id:
                # Their copies name a round that is over, and each answer would be surplus.
                have = ()
            results.append(_result(judgment))
        if study.quota and had_met_quota != (member.labels_owed == 0):
            note_quota(tally, member)
        queue = hand_out(tally, member)
        if is_worker(user) and not queue:
            finish_if_done(tally, member)
        counts = {name: getattr(member, name) for name in COUNTS}
        rows.update(Member, [member.pk], active_at=timezone.now(), **counts)

    aliases = {pk: item_alias(study, pk) for pk in queue}
    new = [pk for pk in queue if aliases[pk] not in have]
    items = Item.objects.select_related("occurrence").in_bulk(new) if new else {}
    return {
        "results": results,
        "queue": list(aliases.values()),
        "items": [shown_to_judge(items[pk], study) for pk in new if pk in items],
        "guidelines": study.guidelines_version,
        "scheme": study.scheme_version,
        **_progress(study, member, queue),
    }


def _result(judgment: Judgment) -> dict[str, Any]:
    if judgment.item.purpose == Purpose.PRACTICE:
        return {"reference": judgment.item.reference}
    return {"surplus": True} if judgment.standing == Standing.SURPLUS else {}


def shown_to_judge(item: Item, study: Study) -> dict[str, Any]:
    occurrence = item.occurrence
    return {
        "id": item_alias(study, item.pk),
        "fingerprint": item.fingerprint,
        "round": round_alias(study, item.pk, item.round_id),
        "previous": occurrence.previous,
        # Cut here, because JavaScript counts offsets in UTF-16 units and ours are code points.
        "before": occurrence.before,
        "marked": occurrence.marked,
        "after": occurrence.after,
        "dependent": [occurrence.modifier_start, occurrence.modifier_end],
        "next": occurrence.next,
        "lemmas": occurrence.lemmas,
        "verb": occurrence.verb,
        "readings": study.task.readings(occurrence.example()),
        "isPractice": item.purpose == Purpose.PRACTICE,
    }


def _progress(study: Study, member: Member, queue: list[int]) -> dict[str, Any]:
    if study.is_archived:
        return {"state": "closed", "done": member.label_count, "left": 0}
    if is_practising(study, member) and member.is_judging:
        done = practice_score(member)[1]
        return {"state": "practice", "done": done, "left": study.practice_count - done}
    # An upper bound: other judges may get to some of them first.
    answered = member.label_count + member.skip_count - member.repeat_count
    unanswered = study.item_count + study.check_count - answered
    wanted = study.slot_count - study.vote_count + _checks_left(study, member)
    left = max(len(queue), min(unanswered, wanted, member.labels_owed or wanted)) if queue else 0
    return {"state": _state(study, member, queue), "done": member.label_count, "left": left}


def _checks_left(study: Study, member: Member) -> int:
    """They count as work to do, or the count would stand still after each and give it away."""
    if not study.check_count:
        return 0
    checks = study.items.filter(reference__gt="", purpose=Purpose.CHECK)
    return checks.filter(~answered_by(member)).count()


def _state(study: Study, member: Member, queue: list[int]) -> str:
    if queue:
        return "labelling"
    if member.finished_at:
        return "finished"
    if member.practice == Member.Practice.FAILED:
        return "failed"
    if not member.is_judging:
        return "stopped"
    if not study.item_count:
        return "empty"
    if is_worker(member.user) and skipped_too_many(member):
        return "skipped"
    if not is_worker(member.user) and member.labels_owed == 0:
        return "finished"
    # A worker is told "finished" only once that is stored, which their next request will do.
    return "waiting" if is_worker(member.user) or held_by_others(member) else "finished"
