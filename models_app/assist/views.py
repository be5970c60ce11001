"""A study's Model help tab."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotate.access import require_member
from annotate.models import Role


def overview(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    run = member.study.runs.finished().order_by("number").last()
    context = {"member": member, "study": member.study, "run": run}
    return render(request, "assist/overview.html", context)
