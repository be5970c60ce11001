"""Store labels that were made elsewhere, as a round of their own. It shows only once it is whole.

Such votes fill no slot and make no gold, and their judges are names rather than people's accounts.
"""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import Any, TypeGuard

from django.core.files.storage import default_storage
from django.db.models import Max
from django.urls import reverse

from annotate.bulk import BATCH_SIZE, batches, id_list, insert_rows
from annotate.corpora.candidates import occurrence_row
from annotate.items.counts import locked
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.measuring.figures import study_agreement
from annotate.models import (
    Item,
    Job,
    Judgment,
    Member,
    Occurrence,
    PartialImport,
    Round,
    Standing,
    Study,
)
from annotate.models.items import ONLY_AN_ID
from annotate.storage import local_path
from annotate.studies.drawing import add_items
from annotate.studies.setup import add_round
from annotate.studies.sides import SideRule, side_rule
from annotate.votes import model_tables
from annotate.votes.forms import Choices
from annotate.votes.matching import Entry, Plan, plan_import
from annotate.votes.removing import delete_votes, refuse_if_busy
from annotate.votes.staging import Known
from nomint.errors import InputError
from nomint.examples import Candidate, Example
from nomint.task import Resources

# A file this small is checked while the form waits, so that a mistake is shown beside its fix.
MOST_BYTES_CHECKED_AT_ONCE = 1_000_000
# The check reads every item of the study.
MOST_ITEMS_CHECKED_AT_ONCE = 50_000
ITEM_BATCH = 1000


def check_if_quick(study: Study, path: Path, choices: Choices) -> list[str] | None:
    """Returns its notes on what would be left out, or None if the job will have to check."""
    is_small = study.item_count <= MOST_ITEMS_CHECKED_AT_ONCE
    if choices.add_items:
        is_small &= sum(x.count for x in study.candidate_sets()) <= MOST_ITEMS_CHECKED_AT_ONCE
    if is_small and path.stat().st_size <= MOST_BYTES_CHECKED_AT_ONCE:
        with plan_import(study, path, choices) as plan:
            return plan.notes
    return None


def import_of(study: Study, file: str) -> Job | None:
    return study.jobs.filter(kind__in=Job.LABEL_IMPORTS, arguments__file=file).first()


def start_import(member: Member, file: str, name: str, source: str, choices: Choices) -> Job:
    """`file` is a stored one, which the job deletes. Asked twice, this imports it once."""
    name = name or PurePath(file).stem[:100]
    choices = model_tables.settled(member.study, local_path(file), choices)
    check_if_quick(member.study, local_path(file), choices)
    with locked(member.study_id) as tally:
        if job := import_of(tally.study, file):
            return job
        refuse_if_busy(tally.study)
        if choices.as_models:
            return model_tables.enqueue_import(member, file, name, source, choices)
        round_ = add_round(tally.study, name, source=source)
        PartialImport.objects.create(round=round_)
        arguments = {"round_id": round_.pk, "file": file, "choices": asdict(choices)}
        title = f"Import “{round_.name}”"
        return enqueue("import_votes", title, arguments, user=member.user, study=tally.study)


def import_votes(attempt: Attempt, round_id: int, file: str, choices: dict[str, Any]) -> str:
    round_ = Round.objects.select_related("study").filter(pk=round_id).first()
    if round_ is None:
        raise InputError("Nothing was kept of the failed import. Upload the file again.")
    study = round_.study
    if PartialImport.objects.filter(round=round_).exists():
        delete_votes(round_, attempt.commit)
        chosen = Choices.from_json(choices)
        with plan_import(study, local_path(file), chosen, attempt.progress) as plan:
            _store(attempt, round_, plan)
        with attempt.commit(), locked(study.pk) as tally:
            round_.layout = " ".join([plan.table.layout.describe(), *plan.notes])
            round_.has_named_judges = plan.table.has_named_judges
            round_.save(update_fields=["layout", "has_named_judges"])
            PartialImport.objects.filter(round=round_).delete()
            tally.changes["revision"] = 1
    default_storage.delete(file)
    study_agreement(study, wait=True)
    return f"{reverse('agreement', args=[study.pk])}?round={round_id}"


def _store(attempt: Attempt, round_: Round, plan: Plan) -> None:
    judges = {
        name: Member(study=round_.study, imported_name=name, is_active=False, label_count=count)
        for name, count in plan.judges.items()
    }
    with attempt.commit():
        Member.objects.bulk_create(judges.values(), batch_size=BATCH_SIZE)
    rows = (
        {"item_id": item_id, "member_id": judges[judge].pk, "label": label}
        for item_id, votes in _with_item_ids(attempt, round_.study, plan.entries)
        for judge, label in votes
    )
    done, total = 0, plan.judges.total()
    for batch in batches(rows, BATCH_SIZE):
        with attempt.commit():
            insert_rows(
                Judgment,
                batch,
                round_id=round_.pk,
                key="imported",
                scheme_version=round_.study.scheme_version,
                standing=Standing.IMPORTED.value,
                in_agreement=True,
            )
        done += len(batch)
        attempt.progress(0.5 + done / total / 2, f"{done:,} of {total:,} labels")


def _with_item_ids(
    attempt: Attempt, study: Study, entries: Iterator[Entry]
) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Each item's id and votes. Those that the study lacks are added on the way."""
    resources, sides = study.resources(), side_rule(study)
    for batch in batches(entries, ITEM_BATCH):
        new = [
            _occurrence(study, item, resources) if isinstance(item, Example) else item.pk
            for item, _ in batch
            if not _is_item(item)
        ]
        added = iter(_add_new_items(attempt, study, new, sides) if new else [])
        for item, votes in batch:
            yield item.pk if _is_item(item) else next(added), votes


def _is_item(found: Known | Example) -> TypeGuard[Known]:
    return isinstance(found, Known) and found.is_item


def _occurrence(study: Study, example: Example, resources: Resources) -> dict[str, Any]:
    if example.head == example.id:
        return occurrence_row(Candidate(example), study.task) | {"group": example.id}
    return occurrence_row(Candidate(study.task.complete(example, resources)), study.task)


def _add_new_items(
    attempt: Attempt, study: Study, new: list[int | dict[str, Any]], sides: SideRule
) -> list[int]:
    """Each is the id of an occurrence in the study's corpus, or the row of one to make."""
    with attempt.commit(), locked(study.pk, savepoint=False) as tally:
        last = Occurrence.objects.aggregate(last=Max("pk", default=0))["last"]
        insert_rows(Occurrence, [each for each in new if isinstance(each, dict)])
        # Another import's occurrences are items by the time that this one can see them.
        made = Occurrence.objects.filter(pk__gt=last, corpus=None, items=None).order_by("pk")
        made_ids = iter(made.values_list("pk", flat=True))
        ids = [each if isinstance(each, int) else next(made_ids) for each in new]
        add_items(tally, ids, sides)
        added = Item.objects.of_study(study.pk).filter(occurrence__in=id_list(ids))
        # An id alone is nothing that a judge could label.
        bare = added.filter(ONLY_AN_ID).update(slots=0, free_slots=0)
        tally.changes["slot_count"] -= bare * tally.study.judges_per_item
        item_of = dict(added.values_list("occurrence", "pk"))
    return [item_of[pk] for pk in ids]
