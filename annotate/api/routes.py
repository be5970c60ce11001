"""Routes whose views are imported on first use, so that the site starts without loading DRF."""

from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern, path
from django.utils.module_loading import import_string


class LazyView:
    # DRF does both checks itself, once it knows whether a token or a login is in use.
    csrf_exempt = True
    login_required = False
    # With `cls`, this is what the schema's generator looks for on a view.
    initkwargs: dict[str, Any] = {}

    def __init__(self, dotted_path: str) -> None:
        self.dotted_path = dotted_path

    @cached_property
    def cls(self) -> Any:
        return import_string(self.dotted_path)

    def __call__(self, request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response: HttpResponseBase = self.cls.as_view()(request, **arguments)
        return response


def routes(package: str, views: dict[str, str]) -> list[URLPattern]:
    """`views` maps a route under /api/ to `module.Class`, whose URL name is `api_Class`."""
    return [
        path(f"api/{route}", LazyView(f"{package}.{view}"), name=f"api_{view.partition('.')[2]}")
        for route, view in views.items()
    ]
