"""The pages for a study's people, and the one that an invitation opens."""

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotate.access import require_member, user_of, with_site_role
from annotate.accounts.forms import NewAccountForm
from annotate.confirming import confirming_gold, may_ask
from annotate.feedback import errors_as_messages
from annotate.items import slots
from annotate.items.gold import gold_count_after
from annotate.models import Role
from annotate.studies import actions, people
from annotate.studies.forms import InviteForm, RoleForm


@never_cache
def members(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    study = member.study
    form, links = InviteForm(request.POST or None), []
    if form.is_valid():
        role, count = form.cleaned_data["role"], form.cleaned_data["count"]
        links = [people.invitation_link(request, member, role) for _ in range(count)]

    # Workers, who have a quota, are listed with their crowd.
    invited = study.members.filter(user__isnull=False, quota=None)
    present = invited.select_related("user").order_by("-is_active", "pk")
    context = {
        "member": member,
        "form": form,
        "links": links,
        "is_local": not settings.SITE_URL,
        "people": [with_site_role(person) for person in present],
        "gold_at_stake": study.gold_count
        - gold_count_after(study, study.items.filter(is_shared=True), votes="none"),
        "roles": Role.choices,
        "invitations": people.open_invitations().filter(study=study).count(),
    }
    return render(request, "studies/members.html", context)


@require_POST
@may_ask
def change_member(request: HttpRequest, study_id: int, member_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    person = actions.require_person(member, member_id)
    form = RoleForm(request.POST)
    with errors_as_messages(request):
        if "remove" in request.POST:
            actions.remove_member(request, member, person)
        elif "admit" in request.POST:
            actions.admit(request, person)
        elif form.is_valid():
            actions.change_role(request, member, person, form.cleaned_data["role"])
    return redirect("crowd" if person.quota else "members", study_id)


@require_POST
def withdraw_invitations(request: HttpRequest, study_id: int) -> HttpResponse:
    people.withdraw_invitations(require_member(request, study_id, Role.RESEARCHER))
    return redirect("members", study_id)


@require_POST
@may_ask
def choose_judging(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    starts = "start" in request.POST
    with confirming_gold(request, [study_id], "Start judging" if starts else "Stop judging"):
        slots.choose_judging(member, starts)
    return redirect("label" if member.is_judging else "study", study_id)


@never_cache
@login_not_required
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = people.find_invitation(token)
    if found is None:
        return render(request, "studies/invitation.html", status=410)
    form = NewAccountForm(request.POST or None)
    is_known = request.user.is_authenticated
    if request.method == "POST" and (is_known or form.is_valid()):
        # Hashing the password is slow, so it is done before the database is locked.
        user = user_of(request) if is_known else form.save(commit=False)
        with errors_as_messages(request):
            people.accept(found, user)
            login(request, user, backend=settings.LOGIN_BACKEND)
            return redirect(found.study)
    return render(request, "studies/invitation.html", {"invitation": found, "form": form})
