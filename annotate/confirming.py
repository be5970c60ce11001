"""Ask before an action that changes gold or is hard to undo.

The question is a page that sends the same form again, with `confirmed` added. From the API it is a
409, and the same request is sent again with `?confirmed=true`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.db import transaction
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from rest_framework.request import Request

from annotate.feedback import page_before
from annotate.models import Study

View = Callable[..., HttpResponse]


class Unconfirmed(Exception):
    def __init__(self, action: str, effects: list[str]) -> None:
        self.action, self.effects = action, effects


def may_ask(view: View) -> View:
    """Decorates a view that calls `confirm` or `confirming_gold`."""

    @wraps(view)
    def asking(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except Unconfirmed as question:
            context = {
                "question": question,
                "fields": [item for item in request.POST.lists() if "csrf" not in item[0]],
                "back": page_before(request),
            }
            return render(request, "confirm.html", context)

    return asking


def confirm(request: HttpRequest, action: str, *effects: str) -> None:
    """Returns only once they have agreed. Where every effect is empty, nobody is asked."""
    if any(effects) and not _is_confirmed(request):
        raise Unconfirmed(action, list(filter(None, effects)))


def _is_confirmed(request: HttpRequest) -> bool:
    # A page's address never confirms, or a link to the page could skip the question.
    if isinstance(request, Request):
        return request.query_params.get("confirmed", "").lower() == "true"
    return "confirmed" in request.POST


@contextmanager
def confirming_gold(
    request: HttpRequest, study_ids: Iterable[int], action: str, *effects: str
) -> Iterator[list[str]]:
    """Runs the block to see what it does to gold, and rolls it back until they have agreed.

    The block may add other effects to the list that it is given.
    """
    told = list(effects)
    studies = Study.objects.filter(pk__in=list(study_ids))
    total = {"gold": Sum("gold_count", default=0)}
    with transaction.atomic():
        # Locked, so that no judge's label is taken for an effect of the action.
        list(studies.select_for_update(no_key=True).order_by("pk").values("pk"))
        before = studies.aggregate(**total)["gold"]
        yield told
        confirm(request, action, gold_change(before, studies.aggregate(**total)["gold"]), *told)


def gold_change(before: int, after: int) -> str:
    if before == after:
        return ""
    return f"The items with a gold label go from {before:,} to {after:,}."
