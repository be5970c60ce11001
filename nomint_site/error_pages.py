"""What people see when a request cannot be served: a page for a browser, JSON for a script."""

import sys

from django.core.exceptions import (
    DisallowedHost,
    RequestDataTooBig,
    TooManyFieldsSent,
    TooManyFilesSent,
)
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from annotate.storage import DISK_FULL, is_disk_full


def refusal(request: HttpRequest, status: int, heading: str, advice: str) -> HttpResponse:
    if request.path.startswith("/api/") or request.content_type == "application/json":
        return JsonResponse({"detail": advice}, status=status)
    # Rendered without the request, since the database that knows the user may be what failed.
    page = render_to_string("error.html", {"heading": heading, "advice": advice})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        advice = _("This site does not go by that address. An admin can set it with NOMINT_URL.")
    elif isinstance(exception, TooManyFilesSent):
        advice = _("That folder has too many files. Upload it as a zip or tar archive.")
    elif isinstance(exception, RequestDataTooBig | TooManyFieldsSent):
        advice = _("That is too much text for a form. Shorten it, or upload it as a file.")
    else:
        advice = _("The request was malformed or cut short. Go back and try again.")
    return refusal(request, 400, _("That request cannot be served"), advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = str(exception) or _("Your account may not do this. Ask the site's admin.")
    return refusal(request, 403, _("Not allowed"), advice)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = _("Go back, reload the page and try again. Cookies must be allowed for this site.")
    return refusal(request, 403, _("That page is out of date"), advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = _("There is nothing at this address, or it belongs to a study that you are not in.")
    return refusal(request, 404, _("Not found"), advice)


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if is_disk_full(error):
        return refusal(request, 507, _("The disk is full"), str(DISK_FULL))
    if isinstance(error, OperationalError | InterfaceError):
        advice = _("What was saved before is safe. Try again in a moment.")
        return refusal(request, 503, _("The database is not answering"), advice)
    advice = _("What was saved before is safe. The site's log has the details for an admin.")
    return refusal(request, 500, _("Something went wrong"), advice)
