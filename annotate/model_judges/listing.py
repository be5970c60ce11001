"""A model judge's labels item by item. Whoever is shown one is no longer blind to that item."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from django.core.exceptions import PermissionDenied
from django.db.models import Case, CharField, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.http import FileResponse, Http404

from annotate.bulk import batches, unindexed
from annotate.downloads import download
from annotate.items.blindness import FINISH_FIRST, hidden_from, note_sightings
from annotate.measuring.rounds import IS_INDEPENDENT, headline_round, whole_rounds
from annotate.models import Item, Judgment, Member, ModelJudge, ModelLabel, Round, Study
from nomint.tables.writing import write_table

SHOWN = {
    "differs": "Where it differs",
    "unusable": "Where it gave no label",
    "all": "All its items",
}
ITEM_COLUMNS = {
    "id": "item__occurrence__key",
    "modifier": "item__occurrence__modifier",
    "head": "item__occurrence__head",
    "sentence": "item__occurrence__text",
}
REPLY_COLUMNS = ("question", "reply", "failure", "answered_by", "prompt_tokens", "reply_tokens")


@dataclass(frozen=True)
class ListedLabel:
    answer: ModelLabel
    item: Item
    label: str
    """In the study's present labels, as are the votes."""
    votes: list[tuple[str, str]]
    """Each judge's name and label."""


def chosen_round(study: Study, number: int | None) -> Round:
    """Without a number, the round that the study reports."""
    if not number:
        return headline_round(study)
    if found := [each for each in whole_rounds(study) if each.number == number]:
        return found[0]
    raise Http404


def chosen_labels(
    member: Member,
    judge: ModelJudge,
    round_: Round,
    show: str = "all",
    gold: str = "",
    label: str = "",
    other: int | None = None,
) -> QuerySet[ModelLabel]:
    """Those that the member may see. Pass a page of them to `revealed`.

    It differs from an item's gold, or from any judge where there is none, or else from the judge
    `other` alone. `gold` and `label` name a cell of the confusion matrix.
    """
    history = member.study.history
    labels, version = history.at(), history.version_of(judge.task_name)
    meanings = [
        When(label=name, then=Value(labels.of(name, version) or name))
        for name in judge.task.label_names
    ]
    rows = judge.labels.annotate(said=Case(*meanings, default=Value(""), output_field=CharField()))
    votes = Judgment.objects.filter(
        IS_INDEPENDENT, unindexed("round", round_.pk), item=OuterRef("item")
    )
    against = votes.alias(vote=labels.in_sql()).exclude(vote=OuterRef("said"))
    if show == "unusable":
        rows = rows.filter(label="")
    elif show == "differs" and other:
        rows = rows.exclude(label="").filter(Exists(against.filter(member=other)))
    elif show == "differs":
        is_wrong = ~Q(item__gold="") & ~Q(item__gold=F("said"))
        rows = rows.exclude(label="").filter(is_wrong | Q(Exists(against), item__gold=""))
    if gold or label:
        cell = {"item__gold": gold, "said": label}
        rows = rows.filter(item__is_random=True, **{k: v for k, v in cell.items() if v})
    hidden = hidden_from(member).filter(pk=OuterRef("item"))
    return rows.exclude(Exists(hidden)).select_related("item__occurrence")


def revealed(member: Member, round_: Round, page: Sequence[ModelLabel]) -> list[ListedLabel]:
    note_sightings(member, [answer.item.occurrence_id for answer in page])
    given = Judgment.objects.filter(IS_INDEPENDENT, item__in=[answer.item_id for answer in page])
    labels, votes = member.study.history.at(), defaultdict(list)
    for vote in given.select_related("member__user").order_by("member"):
        if vote.round_id == round_.pk:
            label = labels.of(vote.label, vote.scheme_version) or vote.label
            votes[vote.item_id].append((vote.member.name, label))
    return [ListedLabel(row, row.item, row.said, votes[row.item_id]) for row in page]  # type: ignore[attr-defined]


def labels_file(member: Member, judge: ModelJudge) -> FileResponse:
    """Its labels as it gave them, with no gold and no votes."""
    if hidden_from(member).filter(pk__in=judge.labels.values("item")).exists():
        raise PermissionDenied(FINISH_FIRST)
    for batch in batches(list(judge.labels.values_list("item__occurrence", flat=True))):
        note_sightings(member, batch)
    own = ["label", *(REPLY_COLUMNS if judge.is_language_model else ())]
    rows = judge.labels.order_by("item").values_list(*ITEM_COLUMNS.values(), *own).iterator()
    write = partial(write_table, [*ITEM_COLUMNS, *own], rows, "csv")
    return download(f"model-labelled-{judge.pk}.csv", write)
