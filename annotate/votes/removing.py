"""Take an imported round of votes out again, with the judges and items that only it needed."""

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from annotate.bulk import Commit, delete_in_batches
from annotate.confirming import gold_change
from annotate.items.counts import locked
from annotate.items.removing import remove_unlabelled, unlabelled
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.models import (
    Item,
    Job,
    Member,
    PartialImport,
    Round,
    Study,
)
from annotate.wording import plural
from nomint.errors import InputError

JOB_KINDS = ("import_votes", "remove_votes")


def refuse_if_busy(study: Study) -> None:
    """Clearing up takes the judges and items that have no votes, which an import has just made."""
    if study.jobs.active().filter(Q(kind__in=JOB_KINDS) | Q(parent__kind__in=JOB_KINDS)):
        raise InputError("Other labels are still being imported or removed. Try again shortly.")


def require_imported(member: Member, round_id: int) -> Round:
    return get_object_or_404(member.study.rounds.exclude(source=""), pk=round_id, partial=None)


def effects_of_removal(round_: Round) -> tuple[str, str]:
    """What it would do to gold, if anything, and what it would delete."""
    study = round_.study
    going = unlabelled(_brought(study), but_in=round_)
    gold = gold_change(study.gold_count, study.gold_count - going.exclude(gold="").count())
    labels, items = plural(round_.judgments.count(), "label"), plural(going.count(), "item")
    return gold, f"This deletes {labels}, and {items} that only this import brought."


def start_removal(member: Member, round_: Round) -> Job:
    with locked(member.study_id) as tally:
        refuse_if_busy(tally.study)
        PartialImport.objects.get_or_create(round=round_)
        tally.changes["revision"] = 1
        title, arguments = f"Remove “{round_.name}”", {"round_id": round_.pk}
        return enqueue("remove_votes", title, arguments, user=member.user, study=tally.study)


def remove_votes(attempt: Attempt, round_id: int) -> None:
    _remove(round_id, attempt.commit)


def discard(round_id: int, file: str = "", choices: object = None) -> None:
    """Remove every trace of an import, or finish a removal, that failed or was cancelled."""
    _remove(round_id, transaction.atomic)
    if file:
        default_storage.delete(file)


def _remove(round_id: int, commit: Commit) -> None:
    if round_ := Round.objects.filter(pk=round_id, partial__isnull=False).first():
        delete_votes(round_, commit)
        with commit():
            round_.delete()


def delete_votes(round_: Round, commit: Commit) -> None:
    study = round_.study
    delete_in_batches(round_.judgments.all(), commit)
    with commit():
        study.members.filter(user=None, judgments=None).exclude(imported_name="").delete()
    remove_unlabelled(study.pk, _brought(study), commit)


def _brought(study: Study) -> QuerySet[Item]:
    """Only an import adds an item that no draw and no model chose."""
    return study.items.regular().filter(Q(occurrence__corpus=None) | Q(draw=None, is_random=True))
