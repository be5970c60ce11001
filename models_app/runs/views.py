"""A study's runs, and the buttons that start and remove them."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotate.access import require_member
from annotate.feedback import errors_on
from annotate.jobs.queue import cancel
from annotate.models import Role
from annotate.paging import page_of
from models_app.models import Run
from models_app.runs import history
from models_app.runs.access import require_run
from models_app.runs.exhibits import Exhibit
from models_app.runs.forms import RunForm
from models_app.runs.gold import missing_gold
from models_app.runs.starting import repeat_run, start_run


def run_list(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    study = member.study
    form = RunForm(request.POST if request.method == "POST" else None, member)
    if form.is_valid():
        with errors_on(form):
            return redirect(start_run(study, member.user, **form.choices()))
    runs = study.runs.select_related("job", "count_table").defer("record", "parts")
    finished = study.runs.finished().order_by("number")
    latest = filter(None, (finished.filter(evaluation=way).last() for way in Run.Evaluation))
    histories = [Exhibit(run, "history", chart) for run in latest if (chart := history.chart(run))]
    missing = missing_gold(study, Run.Evaluation.FIXED)
    context = {
        "member": member,
        "study": study,
        "form": form,
        "missing": missing,
        "folds_would_do": missing and not missing_gold(study, Run.Evaluation.GROUPS),
        "page": page_of(request, runs, newest_first=True),
        "histories": histories,
    }
    return render(request, "runs/list.html", context)


@require_POST
def repeat(request: HttpRequest, study_id: int, run_id: int) -> HttpResponse:
    member, run = require_run(request, study_id, run_id)
    return redirect(repeat_run(run, member.user))


@require_POST
def delete(request: HttpRequest, study_id: int, run_id: int) -> HttpResponse:
    member, run = require_run(request, study_id, run_id, finished=False)
    if not run.may_be_deleted_by(member):
        raise PermissionDenied("Only an admin, or whoever started a run, may delete it.")
    with transaction.atomic():
        if run.job:
            cancel(run.job)
        run.delete()
    messages.success(request, f"{run} has been deleted.")
    return redirect("runs", study_id)
