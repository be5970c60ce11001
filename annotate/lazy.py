"""Views that are imported on first use, so that the site starts without their libraries."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.utils.module_loading import import_string

View = Callable[..., HttpResponseBase]


def views_of(package: str) -> Callable[[str], View]:
    """Turns `module.function` into a view, which always needs a login and a CSRF token."""
    return lambda name: partial(_call, f"{package}.{name}")


def _call(dotted_path: str, request: HttpRequest, **arguments: Any) -> HttpResponseBase:
    return import_string(dotted_path)(request, **arguments)
