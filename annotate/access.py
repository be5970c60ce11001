"""Who may open what. Every page and endpoint fetches its study or corpus through here."""

from typing import cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from annotate import rows
from annotate.models import Corpus, Member, Release, Role, StoredScheme, Study
from annotate.models.schemes import history_of, task_named
from nomint.task import Task
from nomint.tasks import TASKS

# The group of researchers whose only study was deleted. They leave it with their next one.
BETWEEN_STUDIES = "researchers between studies"


def user_of(request: HttpRequest) -> User:
    """The middleware has already turned away anyone who is not logged in."""
    return cast(User, request.user)


def require_member(request: HttpRequest, study_id: int, role: Role) -> Member:
    return membership(user_of(request), study_id, role)


def membership(user: User, study_id: int, role: Role) -> Member:
    """Their membership, with its study. An outsider is not told that the study exists."""
    if found := rows.select(Member, study_id=study_id, user_id=user.pk):
        (member,) = found
        (member.study,) = rows.select(Study, id=study_id)
    elif user.is_superuser and Study.objects.filter(pk=study_id).exists():
        # With the lowest role, which is what they keep if they stop being the site's admin.
        member, _new = Member.objects.get_or_create(study_id=study_id, user=user)
    else:
        raise Http404
    member.user = user
    if not (user.is_superuser or member.is_active):
        raise Http404
    if with_site_role(member).role < role:
        raise PermissionDenied(_("This needs the role “{}” in this study.").format(role.label))
    return member


def with_site_role(member: Member) -> Member:
    """The site's admin is an admin of every study. That role is never stored."""
    if member.user and member.user.is_superuser:
        member.role = Role.ADMIN
    return member


def studies_of(user: User, role: Role = Role.JUDGE) -> QuerySet[Study]:
    if user.is_superuser:
        return Study.objects.all()
    return Study.objects.filter(
        members__user=user, members__is_active=True, members__role__gte=role
    )


def is_researcher(user: User) -> bool:
    """Whoever researches in one study may import corpora and start other studies."""
    return (
        user.is_superuser
        or studies_of(user, Role.RESEARCHER).exists()
        or user.groups.filter(name=BETWEEN_STUDIES).exists()
    )


def require_researcher(request: HttpRequest) -> User:
    user = user_of(request)
    if not is_researcher(user):
        raise PermissionDenied(_("This is for researchers and admins."))
    return user


def require_site_admin(request: HttpRequest) -> User:
    user = user_of(request)
    if not user.is_superuser:
        raise PermissionDenied(_("This is for the site's admins."))
    return user


def require_release(member: Member, number: int) -> Release:
    return get_object_or_404(member.study.releases, number=number)


def corpora_of(user: User) -> QuerySet[Corpus]:
    """The corpora that they imported, and those behind the studies that they research."""
    corpora = Corpus.objects.exclude(state=Corpus.State.DELETING)
    if user.is_superuser:
        return corpora
    used = Corpus.objects.filter(draws__study__in=studies_of(user, Role.RESEARCHER))
    return corpora.filter(Q(owner=user) | Q(pk__in=used))


def require_corpus(request: HttpRequest, corpus_id: int) -> Corpus:
    return get_object_or_404(corpora_of(require_researcher(request)), pk=corpus_id)


def schemes_of(user: User | None) -> dict[str, Task]:
    """By task name: the built-in schemes, and then their own, newest first."""
    own = StoredScheme.objects.filter(owner=user.pk if user else 0, is_listed=True).order_by("-pk")
    return TASKS | {name: task_named(name) for name in own.values_list("task_name", flat=True)}


def require_scheme(request: HttpRequest, task_name: str) -> Task:
    """A built-in scheme, one that they made, or one that a study or corpus of theirs has."""
    user = require_researcher(request)
    if not may_use_scheme(user, task_name):
        raise Http404
    return task_named(task_name)


def may_use_scheme(user: User, task_name: str) -> bool:
    if task_name in TASKS:
        return True
    stored = StoredScheme.objects.filter(task_name=task_name.replace("\0", "?")).first()
    used = studies_of(user, Role.RESEARCHER).values_list("task_name", flat=True)
    return stored is not None and (
        owns(user, stored.owner_id)
        or any(task_name in history_of(name).task_names for name in used)
        or corpora_of(user).filter(task_name=task_name).exists()
    )


def owns(user: User, owner_id: int | None) -> bool:
    """The site's admin may do whatever an owner may."""
    return user.is_superuser or owner_id == user.pk


def require_owner(request: HttpRequest, corpus: Corpus) -> None:
    if not owns(user_of(request), corpus.owner_id):
        raise PermissionDenied("Only whoever imported a corpus can change or delete it.")
