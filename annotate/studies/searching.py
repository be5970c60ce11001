"""Find items by their words, in a part of the study at a time.

An index of every sentence would slow each import. So one request reads only so many items, and
the page asks for the next part.
"""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import HttpRequest

from annotate.models import Item
from annotate.paging import PAGE_SIZE, Page, number_in
from nomint.files.text import folded

MOST_READ_AT_ONCE = 10_000


@dataclass
class SearchPage(Page):
    """The counts include the pages that led to this one."""

    searched: int
    found: int


def search(request: HttpRequest, items: QuerySet[Item], typed: str) -> SearchPage:
    """Those whose sentence has these words, or whose head, modifier or id they are."""
    words, after = folded(typed), number_in(request, "after")
    columns = (
        "pk",
        "occurrence__key",
        "occurrence__text",
        "occurrence__head",
        "occurrence__modifier",
    )
    rows = items.filter(pk__gt=after).order_by("pk").values_list(*columns)
    ids: list[int] = []
    read, last, following = 0, after, None
    for pk, key, text, head, modifier in rows[: MOST_READ_AT_ONCE + 1].iterator(chunk_size=200):
        if read == MOST_READ_AT_ONCE or len(ids) == PAGE_SIZE:
            following = last
            break
        read, last = read + 1, pk
        # Compared here, because SQLite takes Ó and ó for different letters.
        names = map(folded, (head, modifier, key, f"{key}~{pk}", str(pk)))
        if words in folded(text) or words in names:
            ids.append(pk)
    matches = list(Item.objects.filter(pk__in=ids).select_related("occurrence").order_by("pk"))
    searched, found = number_in(request, "searched") + read, number_in(request, "found") + len(ids)
    return SearchPage(matches, after, following, searched, found)
