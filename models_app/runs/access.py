"""Fetch a run for a researcher of its study."""

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from annotate.access import require_member
from annotate.models import Member, Role
from models_app.models import Run
from nomint.evaluation.experiment import BEST


def require_run(
    request: HttpRequest,
    study_id: int,
    run_id: int,
    *,
    finished: bool = True,
    role: Role = Role.RESEARCHER,
) -> tuple[Member, Run]:
    member = require_member(request, study_id, role)
    runs = member.study.runs.finished() if finished else member.study.runs
    return member, get_object_or_404(runs, pk=run_id)


def chosen_model(request: HttpRequest, run: Run) -> str:
    name = request.GET.get("model") or BEST
    if name not in run.metrics:
        raise Http404
    return name
