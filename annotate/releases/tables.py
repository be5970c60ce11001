"""A study's two tables: a row for each item, and a row for each judge's answer to an item."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from django.db.models import Case, Count, Min, Q, QuerySet, TextField, When
from django.db.models.functions import Cast

from annotate.bulk import BATCH_SIZE
from annotate.measuring.rounds import (
    COUNTS_IN_K,
    headline_round,
    reported_labels,
    reported_votes,
    whole_rounds,
)
from annotate.metadata.lookup import MetadataColumns
from annotate.models import Action, GoldBasis, Item, Purpose, Study
from annotate.models.items import ONLY_AN_ID
from nomint.item_table import ITEM_COLUMNS, item_columns

Row = list[Any]

GOLD_COLUMNS = (*ITEM_COLUMNS, "status", "votes", "needs_review", "random")
DOCUMENT, START, END = map(GOLD_COLUMNS.index, ("document", "start", "end"))
HAS_OWN_SOURCE = Q(gold_basis=GoldBasis.IMPORTED) & ~Q(occurrence__source="")
GOLD_FIELDS = (
    *("occurrence__key", "occurrence__document", "side", "occurrence__modifier"),
    "occurrence__head",
    Case(
        When(corrected_verb="", then="occurrence__verb"),
        default="corrected_verb",
        output_field=TextField(),
    ),
    *("occurrence__previous", "occurrence__text", "occurrence__next"),
    *("occurrence__start", "occurrence__end", "gold", "gold_detail"),
    Case(
        When(HAS_OWN_SOURCE, then="occurrence__source"),
        default="gold_basis",
        output_field=TextField(),
    ),
    Case(When(purpose=Purpose.REGULAR, then="status"), default="purpose"),
    *("votes", "needs_review", "is_random"),
)

JUDGMENT_COLUMNS = (
    *("item", "judge", "label", "counted_label", "round", "source", "time", "action", "standing"),
    *("detail", "verb", "unsure", "guidelines", "milliseconds", "modifier", "head"),
    *("comment", "scheme_version", "on_chosen_items"),
)
JUDGMENT_FIELDS = (
    *("item", "item__occurrence__key", "member", "label"),
    # Both databases give UTC, and parsing it only to print it again would be slow.
    Cast("created", TextField()),
    *("action", "standing", "detail", "verb", "is_unsure", "guidelines_version", "milliseconds"),
    *("item__occurrence__modifier", "item__occurrence__head", "comment", "scheme_version"),
)


def exported_items(study: Study) -> QuerySet[Item]:
    """In corpus order. An id that only imported votes name has no words, and so no row."""
    items = study.items.exclude(ONLY_AN_ID, gold="")
    if any(0 < found.pair_count < found.count for found in study.candidate_sets()):
        return items.order_by("occurrence__corpus", "occurrence__sentence", "occurrence_id")
    return items.order_by("occurrence_id")


def gold_columns(study: Study) -> tuple[str, ...]:
    """Then the dependent's span, where the scheme marks one, and last the metadata."""
    metadata = MetadataColumns(study.corpora(), GOLD_COLUMNS)
    return (*GOLD_COLUMNS, *_span_columns(study), *metadata.headers)


def _span_columns(study: Study) -> tuple[str, ...]:
    return item_columns(study.task)[len(ITEM_COLUMNS) :]


def gold_rows(study: Study, items: QuerySet[Item]) -> Iterator[Row]:
    name_item = _item_namer(study)
    added = _span_columns(study)
    spans = [
        Case(When(occurrence__modifier_end__gt=0, then=f"occurrence__{name}")) for name in added
    ]
    metadata_cells = MetadataColumns(study.corpora(), GOLD_COLUMNS).reader(items)
    rows = items.values_list(
        *GOLD_FIELDS, *spans, "occurrence__corpus", "occurrence__metadata", "pk"
    )
    for *row, corpus, own, pk in rows.iterator(BATCH_SIZE):
        row += metadata_cells(corpus, row[DOCUMENT], own)
        row[0] = name_item(row[0], pk)
        if row[START] == row[END]:
            row[START] = row[END] = None
        yield row


def judgment_rows(study: Study, judges: Mapping[int, str]) -> Iterator[Row]:
    """Each current answer. `counted_label` holds exactly the votes behind the headline K."""
    headline = headline_round(study)
    said = reported_labels(study, headline).in_sql()
    counts = Case(When(COUNTS_IN_K, then=said))
    name_item = _item_namer(study)
    # Whoever changes their mind after seeing the votes is still counted as they first answered.
    superseded = reported_votes(headline).filter(is_current=False)
    first = {(i, m): label for i, m, label in superseded.values_list("item", "member", said)}
    for round_ in whole_rounds(study):
        is_headline = round_ == headline
        answers = round_.judgments.filter(is_current=True).order_by("pk")
        for answer in answers.values_list(counts, *JUDGMENT_FIELDS).iterator(BATCH_SIZE):
            counted, item, key, member, label, time, action, *rest = answer
            counted = (counted or first.get((item, member), "")) if is_headline else ""
            if action != Action.UNDO or counted:
                names = name_item(key, item), judges[member]
                when = round_.number, round_.source, f"{time[:10]}T{time[11:19]}Z"
                yield [*names, label, counted, *when, action, *rest, round_.on_chosen_items]


def pseudonyms(study: Study) -> dict[int, str]:
    """Numbered by first answer, so that a judge has the same one in every release."""
    judges = study.members.annotate(first=Min("judgments")).exclude(first=None).order_by("first")
    names: dict[int, str] = {}
    for prefix, group in (
        ("judge", judges.exclude(user=None)),
        ("imported", judges.filter(user=None)),
    ):
        names |= {member.pk: f"{prefix}-{number}" for number, member in enumerate(group, 1)}
    return names


def _item_namer(study: Study) -> Callable[[str, int], str]:
    """Two corpora can use the same id. The first item keeps it, and later ones get a suffix."""
    uses = study.items.values_list("occurrence__key").annotate(Min("pk"), uses=Count("pk"))
    first = {key: pk for key, pk, _ in uses.filter(uses__gt=1)}
    return lambda key, pk: key if first.get(key, pk) == pk else f"{key}~{pk}"
