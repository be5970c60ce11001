"""Import labels that were made elsewhere, after a preview, and remove them again."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from annotate.access import require_member
from annotate.confirming import confirm, may_ask
from annotate.feedback import errors_as_messages, errors_on
from annotate.items.blindness import hidden_from
from annotate.model_judges.storing import add_from_round
from annotate.models import Member, Role
from annotate.storage import local_path
from annotate.votes import uploads
from annotate.votes.forms import Choices, PreviewForm, VotesUploadForm, role_pickers, shown_for
from annotate.votes.removing import effects_of_removal, require_imported, start_removal
from nomint.errors import InputError


@require_http_methods(["GET", "POST"])
def import_labels(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    if "upload" in request.POST:
        with errors_as_messages(request):
            return _from_preview(request, member)
        return redirect("agreement_import", study_id)
    form = (
        VotesUploadForm(request.POST, request.FILES)
        if request.method == "POST"
        else VotesUploadForm()
    )
    if form.is_valid():
        file = uploads.store(form.cleaned_data["file"])
        typed = {name: form.cleaned_data[name] for name in ("source", "name", "encoding")}
        typed["upload"] = uploads.token_for(member, file)
        with errors_on(form):
            # The judges of such a table are seldom to be compared only with each other.
            is_model = member.study.vote_count and "model" in typed["source"].casefold()
            choices = Choices(encoding=typed["encoding"], as_models=True if is_model else None)
            return _preview_page(request, member, file, choices, typed)
        default_storage.delete(file)
    context = {"member": member, "study": member.study, "form": form}
    return render(request, "votes/upload.html", context)


def _from_preview(request: HttpRequest, member: Member) -> HttpResponse:
    # Reading votes needs NumPy, which the site does not load at start.
    from annotate.votes.importing import import_of, start_import
    from annotate.votes.preview import columns_of

    file = uploads.file_of(member, request.POST["upload"])
    if job := import_of(member.study, file):
        return redirect(job)
    if not default_storage.exists(file):
        raise InputError(uploads.EXPIRED)
    form, typed, error = PreviewForm(request.POST), request.POST.dict(), ""
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        error = f"{form[name].label}: {errors[0]}"
    try:
        choices = form.choices(partial(columns_of, member.study, local_path(file)))
    except InputError as refusal:
        form.cleaned_data["shown"] = ""
        choices, error = form.choices(lambda choices: ()), str(refusal)
    # Only columns that the page has shown are imported, never ones proposed since.
    if "import" in request.POST and not error and choices.layout.is_complete:
        name, source = form.cleaned_data["name"], form.cleaned_data["source"]
        try:
            return redirect(start_import(member, file, name, source, choices))
        except InputError as refusal:
            error = str(refusal)
    return _preview_page(request, member, file, choices, typed, error)


def _preview_page(
    request: HttpRequest,
    member: Member,
    file: str,
    choices: Choices,
    typed: dict[str, Any],
    error: str = "",
) -> HttpResponse:
    from annotate.votes.preview import COLUMNS_SHOWN, preview

    try:
        found = preview(member.study, local_path(file), choices)
    except InputError as refusal:
        if not choices.encoding:
            raise
        # The page must stay, so that they can name another.
        choices, typed = replace(choices, encoding=""), typed | {"encoding": ""}
        found, error = preview(member.study, local_path(file), choices), str(refusal)
    layout = found.layout
    shown = {
        "shape": layout.shape,
        "header": layout.header,
        "shown": shown_for(layout, choices.encoding),
        "use": "models" if found.as_models else "round",
    }
    context = {
        "member": member,
        "study": member.study,
        "file": PurePath(file).name,
        "form": PreviewForm(initial=typed | shown),
        "pickers": role_pickers(layout, found.columns, found.files, found.judge_names),
        "preview": replace(found, error=error or found.error),
        "is_blind": hidden_from(member).exists(),
        "columns": [(name, name in layout.columns) for name in found.columns[:COLUMNS_SHOWN]],
    }
    return render(request, "votes/preview.html", context)


@require_POST
@may_ask
def remove_labels(request: HttpRequest, study_id: int, round_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.ADMIN)
    round_ = require_imported(member, round_id)
    with errors_as_messages(request):
        confirm(request, f"Remove “{round_.name}”", *effects_of_removal(round_))
        start_removal(member, round_)
        messages.success(request, f"The imported labels “{round_.name}” were removed.")
    return redirect("agreement", study_id)


@require_POST
def set_beside(request: HttpRequest, study_id: int, round_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    round_ = require_imported(member, round_id)
    with errors_as_messages(request):
        first, *others = add_from_round(member, round_)
        return redirect("model_judges", study_id) if others else redirect(first)
    return redirect(f"{reverse('agreement', args=[study_id])}?round={round_id}")
