"""The lock that orders all changes to a study's items, and the counts kept under it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from django.db import connection, transaction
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
    def __init__(self, study_id: int) -> None:
        self.study_id = study_id
        self.changes: Counter[str] = Counter()

    @cached_property
    def study(self) -> Study:
        """A caller that has read the study under the lock may set this, to save a query."""
        return Study.objects.get(pk=self.study_id)

    def add_unjudged(self, count: int, with_gold: int) -> None:
        slots = count * self.study.judges_per_item
        self.changes.update(item_count=count, slot_count=slots, gold_count=with_gold)
        self.changes.update(next_position=count, revision=1)

    @contextmanager
    def changing(self, *items: Item) -> Iterator[None]:
        """Save whatever the block changes in the items, and count it."""
        states = [dict(vars(item)) for item in items]
        for item in items:
            self.changes.subtract(counts_of(item))
        yield
        # Items that change alike, as most do, are saved by one statement.
        alike = defaultdict(list)
        for item, before in zip(items, states, strict=True):
            self.changes.update(counts_of(item), revision=1)
            now = vars(item)
            if changed := tuple((name, now[name]) for name in before if now[name] != before[name]):
                alike[changed].append(item.pk)
        for changed, ids in alike.items():
            rows.update(Item, ids, **dict(changed))


@contextmanager
def locked(study_id: int, *, savepoint: bool = True) -> Iterator[Tally]:
    """One transaction, alone with the study. Read the rows that you will change inside it.

    A single lock per study rules out deadlocks, and PostgreSQL then behaves as SQLite does.
    """
    with transaction.atomic(savepoint=savepoint):
        # On SQLite the transaction itself keeps every other writer out.
        if connection.features.has_select_for_update:
            Study.objects.filter(pk=study_id).select_for_update(no_key=True).values("pk").first()
        tally = Tally(study_id)
        yield tally
        if changes := {name: change for name, change in tally.changes.items() if change}:
            study = tally.study
            rows.increase(Study, [study_id], **changes)
            for name, change in changes.items():
                setattr(study, name, getattr(study, name) + change)
            if changes.get("gold_count", 0) > 0:
                gold_added.send(Study, study=study, added=changes["gold_count"])
