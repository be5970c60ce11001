"""The researcher's pages: crowd links, and what each judge did."""

from copy import copy

from django.conf import settings
from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotate.access import require_member
from annotate.confirming import may_ask
from annotate.crowds import actions, links
from annotate.crowds.forms import ExclusionForm, LinkForm
from annotate.crowds.work import work_file, work_of, work_of_judges
from annotate.crowds.workers import idle_workers
from annotate.feedback import errors_as_messages
from annotate.models import CrowdLink, EarlierBatch, Role
from annotate.paging import number_in


def crowd(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    study = member.study
    rows = work_of_judges(study)
    has_shared_items = study.items.filter(is_shared=True).exists()
    context = {
        "member": member,
        "study": study,
        "links": [(link, links.state_of(link)) for link in study.crowd_links.order_by("pk")],
        "rows": rows,
        "to_approve": sum(row.is_to_approve for row in rows),
        "idle": has_shared_items and idle_workers(study).count(),
    }
    return render(request, "crowds/crowd.html", context)


def crowd_link(request: HttpRequest, study_id: int, link_id: int | None = None) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    study = member.study
    stored = None if link_id is None else get_object_or_404(study.crowd_links, pk=link_id)
    # A copy, since a form that is refused leaves its values on the link.
    form = LinkForm(request.POST or None, copy(stored) or CrowdLink(study=study))
    if form.is_valid():
        messages.success(request, "The link is saved.")
        return redirect(form.save_link())
    context = {
        "member": member,
        "study": study,
        "form": form,
        "labels_wanted": study.slot_count - study.vote_count,
    }
    if stored:
        agreed = Count("workers", distinct=True) + Count("earlier_batches", distinct=True)
        context |= {
            "link": stored,
            "state": links.state_of(stored),
            "address": links.address_of(request, stored),
            "is_prolific": stored.id_parameter == links.PROLIFIC_ID,
            "is_local": not settings.SITE_URL,
            "checks": min(stored.quota // study.check_every, study.check_count),
            "consents": stored.consents.annotate(agreed=agreed).order_by("-version"),
        }
    return render(request, "crowds/link.html", context)


@require_POST
def revoke_link(request: HttpRequest, study_id: int, link_id: int) -> HttpResponse:
    study = require_member(request, study_id, Role.RESEARCHER).study
    link = get_object_or_404(study.crowd_links, pk=link_id)
    links.set_revoked(link, "restore" not in request.POST)
    return redirect(link)


def download_work(request: HttpRequest, study_id: int, kind: str) -> FileResponse:
    study = require_member(request, study_id, Role.RESEARCHER).study
    return work_file(study, kind, number_in(request, "link"))


@may_ask
def judge(request: HttpRequest, study_id: int, member_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    person = actions.judge_in(member.study, member_id)
    form = ExclusionForm(request.POST or None)
    if form.is_valid():
        with errors_as_messages(request):
            if "undo" in request.POST:
                actions.undo_exclusion(request, person)
                messages.success(request, f"{actions.known_as(person)} is no longer excluded.")
            else:
                actions.exclude(request, person, form.cleaned_data["reason"])
                messages.success(request, f"{actions.known_as(person)} is excluded.")
        return redirect("crowd", study_id)
    earlier = EarlierBatch.objects.filter(worker=person.pk).select_related("link", "consent")
    context = {
        "member": member,
        "person": person,
        "row": work_of(person),
        "form": form,
        "earlier": earlier.order_by("pk"),
    }
    return render(request, "crowds/judge.html", context)


@require_POST
@may_ask
def stop_waiting(request: HttpRequest, study_id: int) -> HttpResponse:
    actions.stop_waiting(request, require_member(request, study_id, Role.RESEARCHER).study)
    return redirect("crowd", study_id)
