"""The limits on what a request may bring."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from annotate.api.tokens import token_in
from annotate.storage import DISK_FULL, has_room_for, local_copies
from nomint_site.error_pages import refusal

View = Callable[[HttpRequest], HttpResponse]


def uploads(view: View) -> View:
    """Refuses by the declared length, before a byte is read. Django reads no further than that."""

    def middleware(request: HttpRequest) -> HttpResponse:
        declared = request.META.get("CONTENT_LENGTH", "")
        size = int(declared) if declared.isdecimal() else 0
        if size > settings.MAX_UPLOAD_BYTES:
            advice = _(
                "This upload is %(size)s, and the limit is %(limit)s. Compress it or split it."
            ) % {"size": filesizeformat(size), "limit": filesizeformat(settings.MAX_UPLOAD_BYTES)}
            return refusal(request, 413, _("That file is too large"), advice)
        # Otherwise the CSRF check would spool a stranger's upload to disk before refusing it.
        is_large = size > settings.FILE_UPLOAD_MAX_MEMORY_SIZE
        if is_large and not (request.user.is_authenticated or token_in(request)):
            return refusal(request, 403, _("Log in first"), _("Log in, then upload again."))
        if request.content_type == "multipart/form-data" and not has_room_for(size):
            return refusal(request, 507, _("The disk is full"), str(DISK_FULL))
        with local_copies():
            return view(request)

    return middleware
