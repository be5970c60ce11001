from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from annotate.access import require_member
from annotate.feedback import errors_as_messages
from annotate.models import Role
from annotate.releases import downloads


def releases(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.ADMIN)
    context = {"member": member, "study": member.study, "formats": downloads.TABLE_FORMATS}
    return render(request, "releases/list.html", context)


def export(request: HttpRequest, study_id: int, table: str, extension: str) -> HttpResponseBase:
    member = require_member(request, study_id, Role.ADMIN)
    with errors_as_messages(request):
        return downloads.export(member, table, extension)
    return redirect("releases", study_id)
