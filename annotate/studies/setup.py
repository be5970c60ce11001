"""Making a study and changing how it runs."""

import random

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, Max, OuterRef

from annotate.bulk import in_pages
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.judging.slots import refit, refit_all, release, with_all_needed
from annotate.models import (
    Assignment,
    Guidelines,
    Job,
    Judgment,
    Member,
    Purpose,
    Role,
    Round,
    Standing,
    Study,
)
from annotate.studies.tally import Tally, locked
from nomint.errors import InputError

# Refitting an item takes a query or two, so fewer fit in a short transaction.
REFIT_BATCH = 100


@transaction.atomic
def create_study(user: User | None, **fields: object) -> Study:
    """A study with a first round, the task's own guidelines, and its maker as admin."""
    study = Study.objects.create(**fields)
    Round.objects.create(study=study, number=1, name="Round 1")
    pages = {code: study.task.guidelines(code) for code, _ in settings.LANGUAGES}
    Guidelines.objects.create(
        study=study, version=1, pages=_written(pages), note="The default guidelines"
    )
    if user:
        Member.objects.create(study=study, user=user, role=Role.ADMIN)
    return study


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
        if not {"judges_per_item", "gold_rule"} & set(changed):
            return None
        title = "Apply the new settings to every item"
        return enqueue("refit", title, {"study_id": study.pk}, user=member.user, study=study)


def refit_study(attempt: Attempt, study_id: int) -> str:
    study = Study.objects.get(pk=study_id)
    for number, page in enumerate(in_pages(study.items.only("study"), REFIT_BATCH)):
        with attempt.commit(), locked(study_id) as tally:
            refit_all(tally, with_all_needed(study.items.filter(pk__in=[i.pk for i in page])))
        attempt.progress(number * REFIT_BATCH / max(study.item_count, 1))
    with attempt.commit(), locked(study_id):
        study.members.update(cursor=None)
    return study.get_absolute_url()


def set_aside(member: Member, purpose: Purpose, count: int) -> None:
    """Make practice or check items of gold training items, spread evenly over the labels."""
    with locked(member.study_id) as tally:
        study = tally.study
        pool = study.items.with_gold().filter(side="train", needs_review=False)
        # Unjudged items come first: no judge knows them, and no judge's work stops being gold.
        if pool.filter(votes=0).count() >= count:
            pool = pool.filter(votes=0)
        chosen = _spread(list(pool.order_by("pk").values_list("pk", "gold")), count, study.seed)
        if len(chosen) < count:
            raise InputError(
                f"That needs {count} training items with a gold label, and the study has "
                f"{len(chosen)}. Import labelled items, or open some under Items and decide them."
            )
        if purpose == Purpose.PRACTICE:
            _call_to_practice(tally)
        Assignment.objects.filter(item__in=chosen).delete()
        for item in with_all_needed(study.items.filter(pk__in=chosen)):
            with tally.changing(item):
                item.purpose, item.reference, item.is_shared = purpose, item.gold, False
                refit(item, list(item.judgments.all()), study)


def _call_to_practice(tally: Tally) -> None:
    """Excuse whoever has begun, if only by a skip: they could not answer that item again."""
    due = tally.study.members.filter(practice=Member.Practice.DUE)
    work = Judgment.objects.filter(member=OuterRef("pk")).exclude(standing=Standing.PRACTICE)
    due.filter(Exists(work)).update(practice=Member.Practice.PASSED)
    release(tally, Assignment.objects.filter(member__in=due))


def _spread(labelled: list[tuple[int, str]], count: int, seed: int) -> list[int]:
    random.Random(seed).shuffle(labelled)
    by_label: dict[str, list[int]] = {}
    for pk, label in labelled:
        by_label.setdefault(label, []).append(pk)
    turns = sorted((turn, pk) for pks in by_label.values() for turn, pk in enumerate(pks[:count]))
    return [pk for _, pk in turns[:count]]
