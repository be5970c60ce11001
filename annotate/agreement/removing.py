"""Take an imported round of votes out again, with the judges and items that only it needed."""

from array import array

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q

from annotate.bulk import Commit, batches, delete_in_batches, id_list
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.models import Item, Judgment, Member, Occurrence, PartialImport, Round, Study
from annotate.studies.tally import counts_of, locked
from nomint.errors import InputError

JOB_KINDS = ("import_votes", "remove_votes")
ITEM_BATCH = 400


def refuse_if_busy(study: Study) -> None:
    """Clearing up takes the judges and items that have no votes, which an import has just made."""
    if study.jobs.active().filter(Q(kind__in=JOB_KINDS) | Q(parent__kind__in=JOB_KINDS)):
        raise InputError("Other labels are still being imported or removed. Try again shortly.")


def start_removal(member: Member, round_: Round) -> None:
    with locked(member.study_id) as tally:
        refuse_if_busy(tally.study)
        PartialImport.objects.get_or_create(round=round_)
        tally.changes["revision"] = 1
        title, arguments = f"Remove “{round_.name}”", {"round_id": round_.pk}
        enqueue("remove_votes", title, arguments, user=member.user, study=tally.study)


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

    is_unused = Q(
        ~Exists(Judgment.objects.filter(item=OuterRef("pk"))), occurrence__corpus=None, version=0
    )
    # New items are placed by counting the old ones, so only the end of the queue can go.
    last_kept = study.items.exclude(is_unused).aggregate(last=Max("position", default=-1))["last"]
    unused = study.items.filter(is_unused, position__gt=last_kept)
    from_the_end = unused.order_by("-position").values_list("pk", flat=True)
    for batch in batches(array("q", from_the_end.iterator()), ITEM_BATCH):
        with commit(), locked(study.pk) as tally:
            items = list(unused.filter(pk__in=id_list(batch)))
            for item in items:
                tally.changes.subtract(counts_of(item))
            tally.changes["revision"] = 1
            Item.objects.filter(pk__in=id_list(item.pk for item in items)).delete()
            Occurrence.objects.filter(pk__in=id_list(item.occurrence_id for item in items)).delete()
            study.members.update(cursor=None)
