"""Take items out of a study again, unless somebody has worked on them."""

from array import array
from collections import Counter

from django.db.models import Exists, F, OuterRef, QuerySet

from annotate.bulk import Commit, batches, id_list
from annotate.items.counts import counts_of, locked
from annotate.models import (
    Decision,
    Draw,
    Item,
    Judgment,
    ModelJudge,
    ModelLabel,
    Occurrence,
    Referral,
    Round,
)

# Django reads each row that it deletes, so few fit in a short transaction.
BATCH_SIZE = 400


def unlabelled(items: QuerySet[Item], but_in: Round | None = None) -> QuerySet[Item]:
    """Those that nobody has answered or decided, and that no language model was asked about."""
    answers = Judgment.objects.exclude(round=but_in) if but_in else Judgment.objects.all()
    paid_for = ModelLabel.objects.filter(judge__origin=ModelJudge.Origin.LANGUAGE_MODEL)
    for rows in (answers, Decision.objects.all(), paid_for):
        items = items.filter(~Exists(rows.filter(item=OuterRef("pk"))))
    return items


def remove_unlabelled(study_id: int, items: QuerySet[Item], commit: Commit) -> None:
    """The last go first, so that what is left of a draw is still a random sample."""
    unused = unlabelled(items)
    last_first = array("q", unused.order_by("-pk").values_list("pk", flat=True).iterator())
    for page in batches(last_first, BATCH_SIZE):
        with commit(), locked(study_id) as tally:
            # Read again under the lock, since a judge may have answered one meanwhile.
            batch = list(unused.filter(pk__in=id_list(page)))
            for item in batch:
                tally.changes.subtract(counts_of(item))
            tally.changes["revision"] = 1
            for draw_id, gone in Counter(item.draw_id for item in batch if item.draw_id).items():
                Draw.objects.filter(pk=draw_id).update(item_count=F("item_count") - gone)
            ids = id_list(item.pk for item in batch)
            Referral.objects.filter(item__in=ids).delete()
            Item.objects.filter(pk__in=ids).delete()
            # One that has no corpus was made for its item alone.
            occurrences = id_list(item.occurrence_id for item in batch)
            Occurrence.objects.filter(pk__in=occurrences, corpus=None).delete()
