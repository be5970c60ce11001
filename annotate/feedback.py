"""Show an InputError to the person who caused it, or send them back to their page."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from nomint.errors import InputError


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        form.add_error(None, str(error))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def page_before(request: HttpRequest) -> str:
    """The page that sent the form, or the home page if that is not one of ours."""
    page = request.headers.get("Referer", "")
    return page if url_has_allowed_host_and_scheme(page, request.get_host()) else "/"


def in_words(errors: Any) -> str:
    """A serializer's errors, as sentences that name their fields."""
    if isinstance(errors, dict):
        return " ".join(
            in_words(inner) if name == "non_field_errors" else f"{name}: {in_words(inner)}"
            for name, inner in errors.items()
        )
    return " ".join(map(in_words, errors)) if isinstance(errors, list) else str(errors)
