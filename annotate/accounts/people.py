"""What an admin can do to an account. None of it touches a label."""

import secrets

from axes.utils import reset as forget_failed_logins
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction

from annotate.accounts import links
from annotate.models import Invitation

ANONYMOUS_PREFIX = "anonymous-"


def is_anonymised(person: User) -> bool:
    return person.username.startswith(ANONYMOUS_PREFIX) and not person.has_usable_password()


@transaction.atomic
def deactivate(person: User) -> None:
    """Ends their logins at once, and withdraws the links that they hold or gave out."""
    person.is_active = False
    person.save(update_fields=["is_active"])
    links.revoke(person)
    Invitation.objects.filter(invited_by__user=person).delete()


def reactivate(person: User) -> None:
    person.is_active = True
    person.save(update_fields=["is_active"])


def make_admin(person: User) -> None:
    person.is_superuser = True
    person.save(update_fields=["is_superuser"])


def remove_admin(person: User) -> None:
    person.is_superuser = False
    person.save(update_fields=["is_superuser"])


@transaction.atomic
def anonymise(person: User) -> None:
    """Other rows refer to a person by id, so the new name shows wherever the old one did."""
    deactivate(person)
    forget_failed_logins(username=person.username)
    person.username = ANONYMOUS_PREFIX + secrets.token_hex(4)
    person.first_name = person.last_name = person.email = ""
    person.password = make_password(None)
    person.is_superuser = False
    person.last_login = None
    person.save()
