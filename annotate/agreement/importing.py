"""Store labels that were made elsewhere, as a round of their own. It shows only once it is whole.

Such votes fill no slot and make no gold, and their judges are names rather than people's accounts.
"""

from dataclasses import asdict
from typing import Any
from uuid import uuid4

import numpy as np
from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q
from django.urls import reverse

from annotate.agreement.figures import study_agreement
from annotate.agreement.matching import Choices, Plan, plan_import
from annotate.bulk import BATCH_SIZE, Commit, batches, delete_in_batches, insert_rows
from annotate.corpora.importing import occurrence_row
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.models import Job, Judgment, Member, Occurrence, PartialImport, Round, Standing, Study
from annotate.storage import local_path
from annotate.studies.drawing import add_items
from annotate.studies.setup import add_round
from annotate.studies.tally import counts_of, locked
from nomint.errors import InputError
from nomint.examples import Candidate, Example
from nomint.task import Resources

# A file this small is checked while the form waits, so that a mistake is shown beside its fix.
MOST_BYTES_CHECKED_AT_ONCE = 1_000_000
ITEM_BATCH = 400


def start_import(member: Member, upload: File, name: str, source: str, choices: Choices) -> Job:
    file = default_storage.save(f"votes/{uuid4().hex}/{upload.name}", upload)
    try:
        if upload.size <= MOST_BYTES_CHECKED_AT_ONCE:
            plan_import(member.study, local_path(file), choices)
        with locked(member.study_id) as tally:
            _refuse_if_busy(tally.study)
            round_ = add_round(tally.study, name, source=source)
            PartialImport.objects.create(round=round_)
            arguments = {"round_id": round_.pk, "file": file, "choices": asdict(choices)}
            title = f"Import “{round_.name}”"
            return enqueue("import_votes", title, arguments, user=member.user, study=tally.study)
    except BaseException:
        default_storage.delete(file)
        raise


def _refuse_if_busy(study: Study) -> None:
    """Clearing up takes the judges and items that have no votes, which an import has just made."""
    is_clean_up = Q(parent__kind="import_votes")
    if study.jobs.active().filter(Q(kind__in=("import_votes", "remove_votes")) | is_clean_up):
        raise InputError("Other labels are still being imported or removed. Try again shortly.")


def import_votes(attempt: Attempt, round_id: int, file: str, choices: dict[str, Any]) -> str:
    round_ = Round.objects.select_related("study").filter(pk=round_id).first()
    if round_ is None:
        raise InputError("Nothing was kept of the failed import. Upload the file again.")
    study = round_.study
    if PartialImport.objects.filter(round=round_).exists():
        _delete_votes(round_, attempt.commit)
        attempt.progress(0, "Reading the table")
        _store(attempt, round_, plan_import(study, local_path(file), Choices(**choices)))
        with attempt.commit(), locked(study.pk) as tally:
            PartialImport.objects.filter(round=round_).delete()
            tally.changes["revision"] = 1
    default_storage.delete(file)
    study_agreement(study, wait=True)
    return f"{reverse('agreement', args=[study.pk])}?round={round_id}"


def _store(attempt: Attempt, round_: Round, plan: Plan) -> None:
    ratings, study = plan.table.ratings, round_.study
    judges = [
        Member(study=study, imported_name=name, is_active=False, label_count=count)
        for name, count in zip(
            ratings.judge_names, np.bincount(ratings.judge).tolist(), strict=True
        )
    ]
    with attempt.commit():
        Member.objects.bulk_create(judges, batch_size=BATCH_SIZE)
    resources, item_ids = study.resources(), []
    for batch in batches(plan.items, ITEM_BATCH):
        new = [_occurrence(study, each, resources) for each in batch if isinstance(each, Example)]
        added = iter(_add_new_items(attempt, study, new) if new else [])
        item_ids += [each if isinstance(each, int) else next(added) for each in batch]
        attempt.progress(len(item_ids) / len(plan.items) / 2, "Finding the items")

    votes = np.column_stack([ratings.item, ratings.judge, ratings.label])
    for start in range(0, len(votes), BATCH_SIZE):
        rows = [
            {
                "item_id": item_ids[item],
                "member_id": judges[judge].pk,
                "round_id": round_.pk,
                "key": "imported",
                "label": plan.labels[label],
                "standing": Standing.IMPORTED.value,
                "in_agreement": True,
            }
            for item, judge, label in votes[start : start + BATCH_SIZE].tolist()
        ]
        with attempt.commit():
            insert_rows(Judgment, rows)
        attempt.progress(0.5 + start / len(votes) / 2, f"{start:,} of {len(votes):,} labels")


def _occurrence(study: Study, example: Example, resources: Resources) -> Occurrence:
    if example.head == example.id:
        text = example.sentence.text if example.sentence else ""
        return Occurrence(key=example.id, head=example.id, group=example.id, text=text)
    candidate = Candidate(study.task.complete(example, resources))
    return Occurrence(**occurrence_row(candidate, study.task))


def _add_new_items(attempt: Attempt, study: Study, occurrences: list[Occurrence]) -> list[int]:
    with attempt.commit(), locked(study.pk) as tally:
        ids = [each.pk for each in Occurrence.objects.bulk_create(occurrences)]
        add_items(tally, ids)
        added = study.items.filter(occurrence__in=ids)
        # An id alone is nothing that a judge could label.
        bare = added.filter(occurrence__head=F("occurrence__key")).update(slots=0, free_slots=0)
        tally.changes["slot_count"] -= bare * tally.study.judges_per_item
        item_of = dict(added.values_list("occurrence", "pk"))
    return [item_of[pk] for pk in ids]


def start_removal(member: Member, round_: Round) -> None:
    with locked(member.study_id) as tally:
        _refuse_if_busy(tally.study)
        PartialImport.objects.get_or_create(round=round_)
        tally.changes["revision"] = 1
        title, arguments = f"Remove “{round_.name}”", {"round_id": round_.pk}
        enqueue("remove_votes", title, arguments, user=member.user, study=tally.study)


def remove_votes(attempt: Attempt, round_id: int) -> None:
    discard(round_id)


def discard(round_id: int, file: str = "", choices: object = None) -> None:
    """Remove every trace of an import that failed or is being removed."""
    if round_ := Round.objects.filter(pk=round_id, partial__isnull=False).first():
        _delete_votes(round_, transaction.atomic)
        round_.delete()
    if file:
        default_storage.delete(file)


def _delete_votes(round_: Round, commit: Commit) -> None:
    study = round_.study
    delete_in_batches(round_.judgments.all(), commit)
    with commit():
        study.members.filter(user=None, judgments=None).exclude(imported_name="").delete()

    unused = study.items.filter(
        ~Exists(Judgment.objects.filter(item=OuterRef("pk"))), occurrence__corpus=None, version=0
    )
    # New items are placed by counting the old ones, so only the end of the queue can go.
    last_kept = study.items.exclude(pk__in=unused).aggregate(last=Max("position"))["last"]
    if last_kept is not None:
        unused = unused.filter(position__gt=last_kept)
    for batch in batches(
        list(unused.order_by("-position").values_list("pk", flat=True)), ITEM_BATCH
    ):
        with commit(), locked(study.pk) as tally:
            items = list(unused.filter(pk__in=batch))
            for item in items:
                tally.changes.subtract(counts_of(item))
            tally.changes["revision"] = 1
            study.items.filter(pk__in=[item.pk for item in items]).delete()
            Occurrence.objects.filter(pk__in=[item.occurrence_id for item in items]).delete()
            study.members.update(cursor=None)
