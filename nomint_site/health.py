"""Whether the site can do its work, for monitors and containers."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from annotate.models import Worker


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        queues = Worker.objects.served_queues()
    except DatabaseError:
        return JsonResponse({"database": False, "queues": []}, status=503)
    return JsonResponse({"database": True, "queues": sorted(queues)}, status=200 if queues else 503)
