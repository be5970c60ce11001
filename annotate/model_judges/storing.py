"""Add a model judge, give it labels, and remove it."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotate.access import require_member
from annotate.bulk import Commit, batches, delete_in_batches, id_list, note_added
from annotate.confirming import confirm
from annotate.items.counts import locked
from annotate.jobs.queue import cancel
from annotate.models import Member, ModelJudge, ModelLabel, Role, Round, Study
from annotate.models.schemes import task_named
from nomint.errors import InputError

BATCH_SIZE = 1000
LONGEST_NAME = 200
# A table with more is a crowd's, and each model judge is measured whenever they are listed.
MOST_AT_ONCE = 30


def require_model_judge(
    request: HttpRequest, study_id: int, judge_id: int
) -> tuple[Member, ModelJudge]:
    member = require_member(request, study_id, Role.RESEARCHER)
    return member, get_object_or_404(member.study.model_judges.ready(), pk=judge_id)


def add_model_judge(study: Study, name: str, origin: str, **fields: Any) -> ModelJudge:
    """A name that is taken gets a number."""
    with locked(study.pk):
        taken, free, copy = set(study.model_judges.values_list("name", flat=True)), name, 1
        while free in taken:
            copy += 1
            free = f"{name[: LONGEST_NAME - 10]} ({copy})"
        fields.setdefault("task_name", study.task_name)
        return study.model_judges.create(name=free, origin=origin, **fields)


def store_labels(labels: Iterable[tuple[ModelJudge, int, str]], commit: Commit) -> None:
    """Each is a model judge, an item's id and a label, which replaces any that it had given."""
    for batch in batches(labels, BATCH_SIZE):
        rows = [ModelLabel(judge=judge, item_id=item, label=label) for judge, item, label in batch]
        with commit():
            ModelLabel.objects.bulk_create(
                rows,
                update_conflicts=True,
                unique_fields=["judge", "item"],
                update_fields=["label"],
            )
            note_added(ModelLabel, len(rows))


def add_with_labels(
    member: Member,
    name: str,
    origin: str,
    labels: Iterable[tuple[int, str]],
    commit: Commit = transaction.atomic,
    **fields: Any,
) -> ModelJudge:
    """For labels that the site holds already. The same `source` gives the same model judge."""
    with commit(), locked(member.study_id):
        judge = member.study.model_judges.filter(origin=origin, source=fields["source"]).first()
        judge = judge or add_model_judge(
            member.study, name, origin, user=member.user, is_ready=False, **fields
        )
    store_labels(((judge, *each) for each in labels), commit)
    with commit():
        ModelJudge.objects.filter(pk=judge.pk).update(is_ready=True)
    return judge


def add_from_round(member: Member, round_: Round) -> list[ModelJudge]:
    """A model judge for each judge of an imported round, which stays as it is."""
    votes, study = round_.judgments.all(), member.study
    voters = list(study.members.filter(pk__in=votes.values("member")).order_by("pk"))
    if not round_.has_named_judges or not 0 < len(voters) <= MOST_AT_ONCE:
        raise InputError(f"That takes a round with from 1 to {MOST_AT_ONCE} named judges.")
    task_name = study.history.task_names[votes[0].scheme_version - 1]
    if votes.exclude(label__in=task_named(task_name).label_names).exists():
        raise InputError("This round has labels that are not the study's.")
    return [
        add_with_labels(
            member,
            f"{round_.name}: {voter.name}"[:LONGEST_NAME] if voters[1:] else round_.name,
            ModelJudge.Origin.TABLE,
            list(voter.judgments.values_list("item", "label")),
            source=_source_of(round_, voter),
            task_name=task_name,
        )
        for voter in voters
    ]


def voter_behind(judge: ModelJudge, round_: Round) -> int | None:
    """The id of the judge of this round whom `add_from_round` made it from, if any."""
    if not round_.source or judge.origin != ModelJudge.Origin.TABLE:
        return None
    voted = Exists(round_.judgments.filter(member=OuterRef("pk")))
    voters = Member.objects.filter(voted, study=judge.study_id)[:MOST_AT_ONCE]
    return next((each.pk for each in voters if _source_of(round_, each) == judge.source), None)


def _source_of(round_: Round, voter: Member) -> str:
    """Stored model judges are recognised by these words."""
    return (
        f"“{voter.name}” of round {round_.number}, “{round_.name}”. "
        f"Imported, source: {round_.source.removesuffix('.')}."
    )


def store_sent_labels(judge: ModelJudge, sent: Iterable[tuple[int, str | None]]) -> None:
    """All or none of a script's labels, by item id. None says that the model gave no label."""
    if judge.origin != ModelJudge.Origin.API:
        raise InputError("Labels can be sent only to a model judge that was made through the API.")
    labels: dict[int, str] = {}
    for item, typed in sent:
        try:
            label = judge.task.label_named(typed).name if typed else ""
        except InputError as error:
            raise InputError(f"Item {item}: {error}") from error
        if labels.setdefault(item, label) != label:
            raise InputError(f"Item {item} is given two different labels.")
    with locked(judge.study_id):
        known = judge.study.items.filter(pk__in=id_list(labels)).values_list("pk", flat=True)
        if unknown := labels.keys() - set(known):
            raise InputError(f"The study has no item with the id {min(unknown)}.")
        store_labels(((judge, *each) for each in labels.items()), transaction.atomic)


def check_may_change(member: Member, judge: ModelJudge) -> None:
    if not judge.may_be_changed_by(member):
        raise PermissionDenied("Only an admin, or whoever added it, may change a model judge.")


def remove_model_judge(request: HttpRequest, member: Member, judge: ModelJudge) -> None:
    check_may_change(member, judge)
    confirm(
        request,
        f"Remove “{judge}”",
        "Its labels go for good. No judge's label and no gold is touched.",
        "To get its replies back you would pay for them again." if judge.is_language_model else "",
    )
    if judge.job:
        cancel(judge.job)
    delete_model_judge(judge, transaction.atomic)


def delete_model_judge(judge: ModelJudge, commit: Commit) -> None:
    with commit():
        ModelJudge.objects.filter(pk=judge.pk).update(is_ready=False)
    delete_in_batches(judge.labels.all(), commit)
    with commit():
        judge.delete()
