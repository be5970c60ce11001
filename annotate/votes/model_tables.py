"""Import a table whose labels are set beside the study's judges, and make no round."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse

from annotate.bulk import Commit
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.model_judges.storing import (
    LONGEST_NAME,
    add_model_judge,
    delete_model_judge,
    store_labels,
)
from annotate.models import Job, Member, ModelJudge, Study
from annotate.storage import local_path
from annotate.votes.forms import Choices
from annotate.votes.matching import label_meanings, missing_in, plan_import
from annotate.votes.staging import Known
from nomint.agreement.columns import LABEL_NAMES, VERDICT_NAMES, Column
from nomint.agreement.layout import LONG, WIDE, Layout
from nomint.agreement.proposal import propose
from nomint.agreement.sample import Sample
from nomint.agreement.votes import examine
from nomint.errors import InputError
from nomint.files.opening import reading_as

PREDICTION_NAMES = ("prediction", "predicted", "pred", "model", "llm", "output", "response")


def settled(study: Study, path: Path, choices: Choices) -> Choices:
    """Where nobody has said what a table is for, one with a single judge is a model judge's.

    As a round it could show no agreement.
    """
    if choices.as_models is False or choices.add_items or not study.item_count:
        return replace(choices, as_models=bool(choices.as_models))
    try:
        with reading_as(choices.encoding):
            sample, proposal = examine([path], choices.layout, missing_in(study, choices))
    except InputError:
        return replace(choices, as_models=bool(choices.as_models))
    layout = proposal.layouts[0] if proposal else Layout()
    asked = choices.layout
    is_open = proposal.doubt and not (asked.shape or asked.judge or asked.label or asked.judges)
    if is_open and (column := _only_labels(study, sample)):
        layout = propose(sample, replace(asked, shape=WIDE, judges=(column.name,))).layouts[0]
        return replace(choices, layout=layout, as_models=True)
    judges = len(layout.judges)
    if layout.shape == LONG and not judges:
        judges = len(sample.columns[layout.judge].values)
    return replace(choices, as_models=choices.as_models or judges == 1)


def _only_labels(study: Study, sample: Sample) -> Column | None:
    """The one column of the study's labels, leaving out the gold that predictions come with."""
    meaning, names = label_meanings(study), study.task.label_names
    columns = [
        column
        for column in sample.candidates
        if column.share_among({x for x in column.values if meaning(x) in names}) > 0.5
        and not column.mentions(VERDICT_NAMES)
    ]
    if any(column.mentions(PREDICTION_NAMES) for column in columns):
        columns = [column for column in columns if not column.is_named(LABEL_NAMES)]
    return columns[0] if len(columns) == 1 and not sample.files.judges else None


def enqueue_import(member: Member, file: str, name: str, source: str, choices: Choices) -> Job:
    arguments = {"file": file, "name": name, "source": source, "choices": asdict(choices)}
    title = f"Import “{name}”"
    return enqueue("import_model_labels", title, arguments, user=member.user, study=member.study)


def import_model_labels(
    attempt: Attempt, file: str, name: str, source: str, choices: dict[str, Any]
) -> str:
    if not (study := attempt.job.study):
        raise InputError("The study has been deleted.")
    judges = study.model_judges.filter(job=attempt.job)
    if not judges.ready().exists():
        _delete_unfinished(file, attempt.commit)
        _store(attempt, study, file, name, source, Choices.from_json(choices))
    default_storage.delete(file)
    first, *others = judges
    return reverse("model_judges", args=[study.pk]) if others else first.get_absolute_url()


def _store(
    attempt: Attempt, study: Study, file: str, name: str, source: str, choices: Choices
) -> None:
    job = attempt.job
    with plan_import(study, local_path(file), choices, attempt.progress) as plan:
        how = [f"Imported, source: {source.removesuffix('.')}.", plan.table.layout.describe()]
        fields = {"source": " ".join(how + plan.notes), "user": job.user, "job": job}
        with attempt.commit():
            judges = {
                judge: add_model_judge(
                    study,
                    f"{name}: {judge}"[:LONGEST_NAME] if len(plan.judges) > 1 else name,
                    ModelJudge.Origin.TABLE,
                    is_ready=False,
                    **fields,
                )
                for judge in plan.judges
            }
        labels = (
            (judges[judge], item.pk, label)
            for item, votes in plan.entries
            if isinstance(item, Known)
            for judge, label in votes
        )
        store_labels(labels, attempt.commit)
    with attempt.commit():
        study.model_judges.filter(job=job).update(is_ready=True)


def discard(file: str, **others: object) -> None:
    """After an import has failed or was cancelled."""
    _delete_unfinished(file, transaction.atomic)
    default_storage.delete(file)


def _delete_unfinished(file: str, commit: Commit) -> None:
    for judge in ModelJudge.objects.filter(is_ready=False, job__arguments__file=file):
        delete_model_judge(judge, commit)
