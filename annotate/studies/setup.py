"""Making a study and changing how it runs."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from annotate.bulk import in_pages
from annotate.items.counts import locked
from annotate.items.slots import REFIT_BATCH, refit_all, refit_shared, release
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.models import (
    Assignment,
    Guidelines,
    Job,
    Member,
    Role,
    Round,
    Study,
)
from annotate.studies.people import add_member
from nomint.errors import InputError
from nomint.examples import Example
from nomint.task import Task


@transaction.atomic
def create_study(user: User | None, **fields: object) -> Study:
    """A study with a first round, the task's own guidelines, and its maker as admin."""
    study = Study(**fields)
    if study.scheme_version > 1:
        raise InputError("That scheme is another study's own version. Make a copy of it first.")
    if not study.task.finds_compounds:
        study.candidate_rule = Study.CandidateRule.ALL
    study.save()
    Round.objects.create(study=study, number=1, name="Round 1")
    pages = _written(dict(study.task.scheme.guidelines)) or {"en": _of_glosses(study.task)}
    Guidelines.objects.create(study=study, version=1, pages=pages, note="The default guidelines")
    if user:
        add_member(study, user, Role.ADMIN)
    return study


def _of_glosses(task: Task) -> str:
    """For a scheme that has no guidelines."""
    glosses = task.readings(Example("the noun", "its dependent", "the verb"))
    lines = [f"- {name}: {gloss}" if gloss else f"- {name}" for name, gloss in glosses.items()]
    return "\n".join(["Choose the label that fits the marked words best.\n", *lines])


def add_round(study: Study, name: str, source: str = "") -> Round:
    """Call this under the study's lock."""
    number = study.rounds.aggregate(last=Max("number"))["last"] + 1
    return study.rounds.create(number=number, name=name or f"Round {number}", source=source)


def revise_guidelines(member: Member, pages: dict[str, str], note: str, based_on: int) -> None:
    if not _written(pages):
        raise InputError("The guidelines cannot be empty.")
    with locked(member.study_id) as tally:
        study = tally.study
        if study.guidelines_version != based_on:
            raise InputError(
                f"Someone saved version {study.guidelines_version} while you were writing. "
                "Read it in another tab, then save again to replace it with your text."
            )
        study.guidelines_version += 1
        study.save(update_fields=["guidelines_version"])
        study.guidelines.create(
            version=study.guidelines_version, pages=_written(pages), note=note, author=member
        )


def _written(pages: dict[str, str]) -> dict[str, str]:
    return {language: page for language, page in pages.items() if page.strip()}


def change_settings(member: Member, **fields: object) -> Job | None:
    """Returns the job that carries the change to existing items, if they are affected."""
    with locked(member.study_id) as tally:
        study = tally.study
        changed = [name for name, value in fields.items() if getattr(study, name) != value]
        Study.objects.filter(pk=study.pk).update(**fields)
        if "quota" in changed:
            study.refresh_from_db(fields=["quota"])
            # A judge may hold more items than the new quota leaves them.
            release(tally, Assignment.objects.filter(member__study=study, member__quota=None))
            refit_shared(tally)
        if not {"judges_per_item", "gold_rule"} & set(changed):
            return None
        title = "Apply the new settings to every item"
        return enqueue("refit", title, {"study_id": study.pk}, user=member.user, study=study)


def refit_study(attempt: Attempt, study_id: int) -> str:
    study = Study.objects.get(pk=study_id)
    for number, page in enumerate(in_pages(study.items.only("study"), REFIT_BATCH)):
        with attempt.commit(), locked(study_id) as tally:
            refit_all(tally, study.items.filter(pk__in=[i.pk for i in page]))
        attempt.progress(number * REFIT_BATCH / max(study.item_count, 1))
    with attempt.commit(), locked(study_id):
        study.members.update(cursor=None)
    return study.get_absolute_url()
