"""Every form acts once, however often a double click or a reload sends it.

Django masks the CSRF token anew for each page, so that token and the fields together tell one
sending of a form from the next. A repeat is given the reply that the first one got.
"""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.cache import cache
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from annotate.feedback import page_before
from annotate.models import Submission

# A script that sends the bare cookie, which is half as long, sends the same token every time.
MASKED_TOKEN_LENGTH = 64
REMEMBERED = timedelta(days=1)
# Replies hold logins and links, so they are kept briefly, and in the cache, which no backup has.
REPLY_SECONDS = 600
LARGEST_REPLY = 1_000_000
LONGEST_WAIT_SECONDS = 60
FIRST_SENDING = "nomint.submission"


class ActOnceMiddleware:
    """It comes before the middleware that sets cookies, so that a repeat is given those too."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if FIRST_SENDING in request.META:
            digest, user_id = request.META[FIRST_SENDING]
            _remember(digest, user_id, response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        if len(request.POST.get("csrfmiddlewaretoken", "")) != MASKED_TOKEN_LENGTH:
            return None
        digest = _digest(request)
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while not _claim(digest):
            is_answered = Submission.objects.filter(digest=digest, is_answered=True).exists()
            if is_answered or time.monotonic() > deadline:
                return _first_reply(request, digest)
            time.sleep(0.05)
        request.META[FIRST_SENDING] = digest, request.user.pk
        return None


def _digest(request: HttpRequest) -> str:
    files = [(file.name, file.size) for _, sent in request.FILES.lists() for file in sent]
    # With the origin, since a repeat is answered before the CSRF check has run.
    sent = (request.headers.get("Origin"), request.get_full_path(), [*request.POST.lists()], files)
    return salted_hmac(__name__, repr(sent), algorithm="sha256").hexdigest()


def _claim(digest: str) -> bool:
    try:
        with transaction.atomic():
            Submission.objects.filter(received__lt=timezone.now() - REMEMBERED).delete()
            Submission.objects.create(digest=digest)
    except IntegrityError:
        return False
    return True


def _remember(digest: str, user_id: int | None, response: HttpResponse) -> None:
    submission = Submission.objects.filter(digest=digest)
    # A refusal or a download has changed nothing, and may be asked for again.
    if response.status_code >= 400 or response.streaming:
        submission.delete()
        return
    if len(response.content) <= LARGEST_REPLY:
        cache.set(digest, (user_id, response), REPLY_SECONDS)
    submission.update(is_answered=True)


def _first_reply(request: HttpRequest, digest: str) -> HttpResponse:
    user_id, response = cache.get(digest, (None, None))
    if response is not None and (user_id in (None, request.user.pk)):
        return response
    if isinstance(response, HttpResponseRedirect):
        return HttpResponseRedirect(response.url)
    messages.info(request, _("That form had been sent already, so it was not acted on again."))
    return HttpResponseRedirect(page_before(request))
