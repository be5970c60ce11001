"""The items that two judges both labelled."""

from typing import Any

from django.db.models import F, OuterRef, QuerySet, Subquery
from django.http import HttpRequest

from annotate.bulk import id_list, unindexed
from annotate.items.blindness import reveal, visible
from annotate.measuring.figures import RoundAgreement
from annotate.models import Judgment, Member
from annotate.paging import Page, page_of

FEW_ANSWERS = 20_000


def pair_items(
    request: HttpRequest,
    member: Member,
    shown: RoundAgreement,
    judges: tuple[int, int],
    only_random: bool,
    said: tuple[str | None, str | None] | None,
) -> Page:
    """Those to which the two judges gave these labels, or else any two different ones."""
    items = _labelled_by_both(member, shown, *judges)
    if only_random:
        items = items.filter(is_random=True)
    if said:
        items = items.filter(first_label=said[0], second_label=said[1])
    else:
        items = items.exclude(first_label=F("second_label"))
    page = page_of(request, visible(member, items))
    reveal(member, [item.pk for item in page.rows])
    return page


def _labelled_by_both(
    member: Member, shown: RoundAgreement, first_id: int, second_id: int
) -> QuerySet[Any]:
    round_, labels = shown.round, member.study.history.at(shown.level)
    items: QuerySet[Any] = member.study.items.regular().select_related("occurrence")
    # A search of a large study for a few labelled items is slower than a list of them.
    labelled = Judgment.objects.filter(member=first_id).values_list("item", flat=True)[:FEW_ANSWERS]
    if len(labelled) < FEW_ANSWERS:
        items = items.filter(pk__in=id_list(labelled))
    for name, judge in (("first_label", first_id), ("second_label", second_id)):
        theirs = unindexed("member", judge), unindexed("round", round_.pk)
        vote = Judgment.objects.filter(*theirs, item=OuterRef("pk"), in_agreement=True)
        vote = vote.filter(~labels.too_coarse).annotate(said=labels.in_sql())
        items = items.annotate(**{name: Subquery(vote.values("said")[:1])})
    return items.filter(first_label__isnull=False, second_label__isnull=False)
