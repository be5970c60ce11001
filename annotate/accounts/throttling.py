"""What django-axes needs to know in order to slow down password guessing."""

import ipaddress
from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def client_address(request: HttpRequest) -> str:
    """The address that our outermost proxy saw. What comes before it, the client made up."""
    nearest = request.META.get("REMOTE_ADDR", "")
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), nearest]
    try:
        address = ipaddress.ip_address(hops[-1 - settings.PROXY_COUNT].strip())
    except (IndexError, ValueError):
        return nearest
    if isinstance(address, ipaddress.IPv4Address):
        return str(address)
    # One IPv6 machine can choose among a whole /64 of addresses.
    return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address) >> 64 << 64))


def forget_failed_logins(person: User) -> None:
    AccessAttempt.objects.filter(username__iexact=person.username).delete()


def locked_out(request: HttpRequest, *details: Any) -> HttpResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    return render(request, "accounts/locked.html", {"minutes": minutes}, status=429)
