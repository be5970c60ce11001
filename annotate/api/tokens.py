"""Making API tokens, and finding the one that a request carries."""

import secrets

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils import timezone

from annotate.accounts.links import digest_of
from annotate.models import ApiToken

# A fixed opening lets a scanner find a token that was committed by mistake.
PREFIX = "nomint_"


def new_token(user: User, name: str) -> str:
    """The secret itself, which cannot be read again."""
    secret = PREFIX + secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret


def token_in(request: HttpRequest) -> ApiToken | None:
    """The token in the Authorization header, unless it is revoked or its person deactivated."""
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() not in ("bearer", "token"):
        return None
    working = ApiToken.objects.filter(user__is_active=True).select_related("user")
    return working.filter(digest=digest_of(secret.strip())).first()


def note_use(token: ApiToken) -> None:
    """By the day, so that reading through the API does not mean writing."""
    if token.last_used != (today := timezone.localdate()):
        ApiToken.objects.filter(pk=token.pk).update(last_used=today)
