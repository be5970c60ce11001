"""A study's Model help tab: its choices and its annotated corpora."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotate.access import require_member
from annotate.feedback import errors_on
from annotate.models import Role
from annotate.paging import page_of
from models_app.assist.annotating import start_annotation
from models_app.assist.choices import choose, serving_run
from models_app.assist.forms import AnnotateForm, ChoicesForm
from models_app.models import Assistance


def overview(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    study = member.study
    assistance, run = Assistance.of(study), serving_run(study)
    sent = {request.POST.get("form"): request.POST}
    choices = ChoicesForm(sent.get("choices"), study, assistance)
    annotate = AnnotateForm(sent.get("annotate"), member, run)

    if choices.is_valid():
        choose(study, **choices.cleaned_data)
        messages.success(request, "The choices are saved.")
        return redirect(request.path)
    if run and annotate.is_valid():
        with errors_on(annotate):
            return redirect(start_annotation(member, run=run, **annotate.cleaned_data))

    annotations = study.annotations.kept().select_related("corpus", "job")
    ordering = study.jobs.filter(kind="order_items").order_by("pk").last()
    context = {
        "member": member,
        "study": study,
        "run": run,
        "assistance": assistance,
        "gold_to_go": max(1, assistance.retrain_every - assistance.new_gold),
        "ordering": ordering if ordering and ordering.state != "done" else None,
        "choices": choices,
        "annotate": annotate,
        "page": page_of(request, annotations, newest_first=True),
    }
    return render(request, "assist/overview.html", context)
