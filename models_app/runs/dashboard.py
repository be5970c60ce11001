"""The pages of one run. They read what its job stored, and compute next to nothing."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.models import Member
from annotate.paging import Page, number_in
from models_app.models import Run
from models_app.runs.access import chosen_model, require_run
from models_app.runs.exhibits import Exhibits
from models_app.runs.parts import USUAL_PRECISION, abstention_at, highest_precision
from models_app.runs.repeating import command_for
from nomint.evaluation.experiment import BEST

SLICE_ROWS = 15
RULES_PER_PAGE = 100
SECTIONS = [
    ("run", "Results"),
    ("run_paper", "The paper's tables"),
    ("run_slices", "Slices"),
    ("run_confidence", "Confidence"),
    ("run_rules", "Rules"),
    ("run_compare", "Compare"),
    ("run_record", "Record"),
]


class PrecisionForm(forms.Form):
    precision = forms.DecimalField(
        label="Precision you need, in percent", min_value=50, max_value=99.9, decimal_places=1
    )


def run_page(
    request: HttpRequest, member: Member, run: Run, template: str, **context: Any
) -> HttpResponse:
    shared = {"member": member, "study": member.study, "run": run, "sections": SECTIONS}
    shared["may_delete"] = run.may_be_deleted_by(member)
    return render(request, f"runs/{template}.html", shared | context)


def model_choices(run: Run) -> list[tuple[str, Any]]:
    return [(name, run.study.task.model_info[name]) for name in run.model_names]


def overview(request: HttpRequest, study_id: int, run_id: int) -> HttpResponse:
    member, run = require_run(request, study_id, run_id, finished=False)
    if not run.finished:
        return run_page(request, member, run, "unfinished")
    model = chosen_model(request, run)
    exhibits = Exhibits(run, member)
    has_training_matrix = model == BEST and not run.is_cross_validated and "abstention" in run.parts
    return run_page(
        request,
        member,
        run,
        "overview",
        model=model,
        info=run.study.task.model_info[model],
        choices=model_choices(run),
        models=exhibits["models"],
        pairs=exhibits["pairs"],
        labels=exhibits[f"labels-{model}"],
        confusion=exhibits[f"confusion-{model}"],
        training=exhibits[f"training-{model}"] if has_training_matrix else None,
    )


def paper(request: HttpRequest, study_id: int, run_id: int) -> HttpResponse:
    member, run = require_run(request, study_id, run_id)
    return run_page(request, member, run, "paper", exhibits=Exhibits(run, member).of_kind("paper"))


def slices(request: HttpRequest, study_id: int, run_id: int) -> HttpResponse:
    member, run = require_run(request, study_id, run_id)
    exhibits = Exhibits(run, member).of_kind("slice", SLICE_ROWS)
    return run_page(request, member, run, "slices", exhibits=exhibits)


def confidence(request: HttpRequest, study_id: int, run_id: int) -> HttpResponse:
    member, run = require_run(request, study_id, run_id)
    exhibits = Exhibits(run, member)
    form = PrecisionForm({"precision": request.GET.get("precision", f"{100 * USUAL_PRECISION:g}")})
    step = None
    if form.is_valid():
        step = abstention_at(run, float(form.cleaned_data["precision"]) / 100)
    return run_page(
        request,
        member,
        run,
        "confidence",
        form=form,
        step=step,
        highest=highest_precision(run),
        abstention=exhibits.of_kind("abstention"),
        charts=[exhibits[key] for key in ("coverage", "calibration", "learning")],
    )


def rules(request: HttpRequest, study_id: int, run_id: int) -> HttpResponse:
    member, run = require_run(request, study_id, run_id)
    choices = [(name, info) for name, info in model_choices(run) if f"rules-{name}" in run.parts]
    if not choices:
        return run_page(request, member, run, "rules")
    model = request.GET.get("model") or choices[-1][0]
    if model not in dict(choices):
        raise Http404
    after = number_in(request, "after")
    end = after + RULES_PER_PAGE
    exhibit = replace(Exhibits(run, member)[f"rules-{model}"], shown=slice(after, end))
    page = Page(exhibit.rows, after, end if end < len(exhibit.table.rows) else None)
    context = {"model": model, "info": dict(choices)[model], "exhibit": exhibit, "page": page}
    return run_page(request, member, run, "rules", choices=choices, **context)


def record(request: HttpRequest, study_id: int, run_id: int) -> HttpResponse:
    member, run = require_run(request, study_id, run_id)
    context = {"choices": model_choices(run), "command": command_for(run)}
    return run_page(request, member, run, "record", **context)
