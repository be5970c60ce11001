"""The lock that orders all changes to a study's items, and the counts kept under it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from annotate import rows
from annotate.models import Item, Purpose, Status, Study

# Sent with `study` and `added`, inside the transaction in which its count of gold labels grew.
gold_added = Signal()


def counts_of(item: Item) -> dict[str, int]:
    """What one item adds to each of its study's counts."""
    if item.purpose == Purpose.PRACTICE:
        return {"practice_count": 1}
    if item.purpose == Purpose.CHECK:
        return {"check_count": 1}
    return {
        "item_count": 1,
        "slot_count": item.slots,
        "vote_count": item.votes,
        "finished_count": item.status != Status.OPEN,
        "gold_count": item.gold != "",
        "review_count": item.needs_review,
    }


class Tally:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.changes: Counter[str] = Counter()

    def add_unjudged(self, count: int, with_gold: int) -> None:
        slots = count * self.study.judges_per_item
        self.changes.update(item_count=count, slot_count=slots, gold_count=with_gold, revision=1)

    @contextmanager
    def changing(self, item: Item) -> Iterator[None]:
        """Save whatever the block changes in the item, and count it."""
        before = dict(vars(item))
        self.changes.subtract(counts_of(item))
        yield
        self.changes.update(counts_of(item), revision=1)
        fields = (field.attname for field in Item._meta.concrete_fields)
        rows.update(item, [name for name in fields if vars(item)[name] != before[name]])


@rows.prepared
def _study_for_update(study_id: int) -> QuerySet[Study]:
    return Study.objects.select_for_update(no_key=True).filter(pk=study_id)


@contextmanager
def locked(study_id: int, *, savepoint: bool = True) -> Iterator[Tally]:
    """One transaction, alone with the study. Read the rows that you will change inside it.

    A single lock per study rules out deadlocks, and PostgreSQL then behaves as SQLite does.
    """
    with transaction.atomic(savepoint=savepoint):
        (study,) = _study_for_update(study_id)
        tally = Tally(study)
        yield tally
        changes = {name: change for name, change in tally.changes.items() if change}
        rows.increase(study, changes)
        if changes.get("gold_count", 0) > 0:
            gold_added.send(Study, study=study, added=changes["gold_count"])
