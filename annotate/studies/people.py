"""Invitations, joining and leaving."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotate.access import BETWEEN_STUDIES, with_site_role
from annotate.accounts.links import digest_of, for_sending
from annotate.items.counts import locked
from annotate.items.slots import choose_judging, set_judging
from annotate.models import Invitation, Member, Role, Study
from annotate.models.crowds import refuse_worker
from nomint.errors import InputError

INVITATION_LIFE = timedelta(days=14)


def invite(inviter: Member, role: Role) -> str:
    """The token of a link that works once."""
    if role > Role.JUDGE and not inviter.is_admin:
        raise PermissionDenied("Only an admin can invite researchers and admins.")
    token = secrets.token_urlsafe(24)
    Invitation.objects.create(
        study=inviter.study,
        role=role,
        digest=digest_of(token),
        invited_by=inviter,
        expires=timezone.now() + INVITATION_LIFE,
    )
    return token


def invitation_link(request: HttpRequest, inviter: Member, role: Role) -> str:
    return for_sending(request, reverse("invitation", args=[invite(inviter, role)]))


def open_invitations() -> QuerySet[Invitation]:
    """A link works only while whoever made it could still make it."""
    is_allowed = (
        Q(invited_by__user__is_superuser=True)
        | Q(invited_by__role=Role.ADMIN)
        | Q(invited_by__role=Role.RESEARCHER, role=Role.JUDGE)
    )
    return Invitation.objects.filter(
        is_allowed, expires__gt=timezone.now(), study__is_archived=False
    )


def withdraw_invitations(member: Member) -> None:
    """Those that they could have made."""
    highest = Role.ADMIN if member.is_admin else Role.JUDGE
    member.study.invitations.filter(role__lte=highest).delete()


def find_invitation(token: str) -> Invitation | None:
    return open_invitations().filter(digest=digest_of(token)).select_related("study").first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> Member:
    """A new user is saved only once the link is theirs, since a double click sends it twice."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise InputError(_("This invitation has just been used."))
    if user.pk is None:
        user.save()
    return add_member(invitation.study, user, Role(invitation.role))


def add_member(study: Study, user: User, role: Role) -> Member:
    """Someone who is already in the study keeps the higher of the two roles."""
    refuse_worker(user)
    with locked(study.pk) as tally:
        member, _new = study.members.get_or_create(user=user, defaults={"role": role})
        member.role = max(member.role, role) if member.is_active else role
        member.is_active = True
        member.save(update_fields=["role", "is_active"])
        if role == Role.JUDGE and member.practice != Member.Practice.FAILED:
            set_judging(tally, member, True)
        if member.is_researcher:
            user.groups.remove(*user.groups.filter(name=BETWEEN_STUDIES))
    return member


def keep_researchers(study: Study) -> None:
    """Before a study is deleted. Those who have no other could no longer open their corpora."""
    researchers = Member.objects.filter(is_active=True, role__gte=Role.RESEARCHER)
    others = researchers.exclude(study=study).filter(user=OuterRef("user"))
    if left := researchers.filter(~Exists(others), study=study).values_list("user", flat=True):
        Group.objects.get_or_create(name=BETWEEN_STUDIES)[0].user_set.add(*left)


def change_role(admin: Member, member: Member, role: Role) -> None:
    if not admin.is_admin:
        raise PermissionDenied("Only an admin can change roles.")
    if member.pk == admin.pk:
        raise InputError("Ask another admin to change your own role.")
    refuse_worker(member.user)
    member.role = role
    member.save(update_fields=["role"])
    if role == Role.JUDGE and member.user and member.user.is_active:
        choose_judging(member, True)


def remove_member(remover: Member, member: Member) -> None:
    """Their labels stay, and the items that they held go back to the others."""
    if with_site_role(member).is_researcher and not remover.is_admin:
        raise PermissionDenied("Only an admin can remove researchers and admins.")
    if member.pk == remover.pk:
        raise InputError("Ask another admin to remove you.")
    with locked(member.study_id) as tally:
        member.is_active = False
        member.save(update_fields=["is_active"])
        Invitation.objects.filter(invited_by=member).delete()
        set_judging(tally, member, False)
