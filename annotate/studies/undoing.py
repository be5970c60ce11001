"""Taking a draw back, and archiving or deleting a study. No judge's work is ever deleted."""

from django.db import transaction
from django.urls import reverse

from annotate.bulk import delete_in_batches
from annotate.items.counts import locked
from annotate.items.removing import remove_unlabelled
from annotate.items.slots import release
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.models import (
    Assignment,
    Decision,
    Draw,
    Job,
    Judgment,
    Member,
    ModelLabel,
    Referral,
    Study,
)
from annotate.studies.people import keep_researchers
from nomint.errors import InputError


def start_taking_back(member: Member, draw: Draw) -> Job:
    with locked(member.study_id) as tally:
        _refuse_if_busy(tally.study)
        title, arguments = f"Take back the draw from “{draw.corpus}”", {"draw_id": draw.pk}
        return enqueue("take_back", title, arguments, user=member.user, study=tally.study)


def take_back(attempt: Attempt, draw_id: int) -> str | None:
    if not (draw := Draw.objects.filter(pk=draw_id).first()):
        return None
    remove_unlabelled(draw.study_id, draw.items.filter(study=draw.study_id), attempt.commit)
    with attempt.commit(), locked(draw.study_id):
        Draw.objects.filter(pk=draw_id, item_count=0).delete()
    return draw.study.get_absolute_url()


def discard_draw(draw_id: int) -> None:
    """After a draw was cancelled or failed. Its row stays, so that it can be tried again."""
    if draw := Draw.objects.filter(pk=draw_id).first():
        items = draw.items.filter(study=draw.study_id)
        remove_unlabelled(draw.study_id, items, transaction.atomic)


def set_archived(member: Member, is_archived: bool) -> None:
    """An answer that is already on its way is still stored."""
    with locked(member.study_id) as tally:
        Study.objects.filter(pk=member.study_id).update(is_archived=is_archived)
        release(tally, Assignment.objects.filter(member__study=member.study_id))


def check_deletable(study: Study) -> None:
    if Judgment.objects.filter(round__study=study).exists():
        raise InputError("A study with judgments cannot be deleted. Archive it instead.")
    if study.releases.exists():
        raise InputError("A study with a release cannot be deleted. Archive it instead.")


def start_deletion(member: Member) -> Job:
    with locked(member.study_id) as tally:
        study = tally.study
        check_deletable(study)
        _refuse_if_busy(study)
        set_archived(member, True)
        return enqueue(
            "delete_study", f"Delete “{study}”", {"study_id": study.pk}, user=member.user
        )


def delete_study(attempt: Attempt, study_id: int) -> str:
    if study := Study.objects.filter(pk=study_id).first():
        with attempt.commit(), locked(study_id):
            check_deletable(study)
            study.items.exclude(decision=None).update(decision=None)
        for model in (Decision, Referral):
            delete_in_batches(model.objects.filter(member__study=study), attempt.commit)
        delete_in_batches(ModelLabel.objects.filter(judge__study=study), attempt.commit)
        remove_unlabelled(study_id, study.items.all(), attempt.commit)
        with attempt.commit(), locked(study_id):
            check_deletable(study)
            keep_researchers(study)
            for rows in (study.guidelines, study.draws, study.rounds, study.members):
                rows.all().delete()
            study.delete()
    return reverse("home")


def _refuse_if_busy(study: Study) -> None:
    if job := study.jobs.active().first():
        raise InputError(f"“{job.title}” is still running. Wait for it, or cancel it under Jobs.")
