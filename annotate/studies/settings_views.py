"""The pages that change how a study runs."""

from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotate.access import require_member
from annotate.confirming import may_ask
from annotate.feedback import errors_as_messages, errors_on
from annotate.models import Job, Judgment, Member, Role
from annotate.paging import number_in
from annotate.studies import actions, undoing
from annotate.studies.forms import GuidelinesForm, RoundForm, SetAsideForm, SettingsForm
from annotate.studies.set_aside import correct_answer
from annotate.studies.setup import revise_guidelines


@may_ask
def study_settings(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    study = member.study
    sent = {request.POST.get("form"): request.POST}
    basics = SettingsForm(sent.get("basics"), initial=vars(study))
    aside = SetAsideForm(sent.get("aside"))
    new_round = RoundForm(sent.get("round"))

    for form, act in ((basics, _save), (aside, _set_aside), (new_round, _start_round)):
        if form.is_valid():
            with errors_on(form):
                return redirect(act(request, member, form.cleaned_data) or request.path)

    context = {
        "member": member,
        "study": study,
        "basics": basics,
        "aside": aside,
        "new_round": new_round,
        "rounds": study.rounds.filter(partial=None)
        .annotate(is_answered=Exists(Judgment.objects.filter(round=OuterRef("pk"))))
        .order_by("number"),
        "versions": study.guidelines.defer("pages").select_related("author__user").order_by("-pk"),
    }
    return render(request, "studies/settings.html", context)


def _save(request: HttpRequest, member: Member, chosen: dict[str, Any]) -> Job | None:
    job = actions.save_settings(request, member, **chosen)
    messages.success(request, "The settings are saved.")
    return job


def _set_aside(request: HttpRequest, member: Member, chosen: dict[str, Any]) -> None:
    actions.set_aside(request, member, **chosen)
    messages.success(request, "The items are set aside.")


def _start_round(request: HttpRequest, member: Member, chosen: dict[str, Any]) -> Job:
    return actions.start_round(request, member, chosen["round_name"], chosen["again"])


@require_POST
@may_ask
def remove_round(request: HttpRequest, study_id: int, round_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    with errors_as_messages(request):
        return redirect(actions.remove_round(request, member, round_id))
    return redirect("study_settings", study_id)


@require_POST
@may_ask
def take_back_draw(request: HttpRequest, study_id: int, draw_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    with errors_as_messages(request):
        return redirect(actions.take_back_draw(request, member, draw_id))
    return redirect(member.study)


@require_POST
@may_ask
def change_set_aside(request: HttpRequest, study_id: int, item_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    item = get_object_or_404(member.study.items, pk=item_id)
    with errors_as_messages(request):
        if "answer" in request.POST:
            correct_answer(member, item_id, request.POST["answer"])
        else:
            actions.put_back(request, member, item_id)
    return redirect(item)


@require_POST
def archive(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.ADMIN)
    undoing.set_archived(member, "restore" not in request.POST)
    return redirect(member.study)


@require_POST
@may_ask
def delete(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.ADMIN)
    with errors_as_messages(request):
        return redirect(actions.delete_study(request, member))
    return redirect("study_settings", study_id)


def edit_guidelines(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    study = member.study
    version = number_in(request, "version") or study.guidelines_version
    shown = get_object_or_404(study.guidelines, version=version)
    initial = {"based_on": study.guidelines_version, **shown.pages}
    form = GuidelinesForm(request.POST.copy() or None, initial=initial)
    if form.is_valid():
        with errors_on(form):
            chosen = form.cleaned_data
            revise_guidelines(member, form.pages(), chosen["note"], chosen["based_on"])
            messages.success(request, "The new version is in force. Judges are told at once.")
            return redirect("study_settings", study_id)
        # They have now been told of the other version, so a second save may replace it.
        form.data["based_on"] = study.guidelines_version
    context = {"member": member, "form": form, "shown": shown}
    return render(request, "studies/guidelines.html", context)
