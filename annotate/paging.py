"""Pages that start after a row's id, so that the last costs no more than the first."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

PAGE_SIZE = 50


@dataclass
class Page:
    rows: list[Any]
    after: int
    following: int | None


def number_in(request: HttpRequest, name: str) -> int:
    """A whole number from the query string, or 0 where there is none."""
    typed = request.GET.get(name, "")
    return int(typed) if typed.isdecimal() and len(typed) < 18 else 0


def page_of(request: HttpRequest, rows: QuerySet[Any], newest_first: bool = False) -> Page:
    after = number_in(request, "after")
    if after:
        rows = rows.filter(pk__lt=after) if newest_first else rows.filter(pk__gt=after)
    found = list(rows.order_by("-pk" if newest_first else "pk")[: PAGE_SIZE + 1])
    following = found[PAGE_SIZE - 1].pk if len(found) > PAGE_SIZE else None
    return Page(found[:PAGE_SIZE], after, following)
