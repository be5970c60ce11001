"""Turn a corpus's candidates into a study's items."""

import random
from array import array
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from annotate.bulk import batches, id_list, insert_rows
from annotate.corpora.candidates import candidates_for, check_usable
from annotate.items.counts import Tally, locked
from annotate.items.slots import refit_all
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.metadata.sampling import check_sampling, sample_by_metadata
from annotate.models import (
    CandidateSet,
    Corpus,
    Draw,
    GoldBasis,
    Item,
    Job,
    Member,
    Occurrence,
    Study,
)
from annotate.studies.sides import SideRule, check_sides, side_rule
from nomint.errors import InputError

MOST_SHARED = 2000
# That a database column holds.
LARGEST_NUMBER = 2**31 - 1
# In random order a batch changes pages all over the indexes, and each commit writes them all.
DRAW_BATCH = 5000


def by_rule_of(study: Study, occurrences: QuerySet[Occurrence]) -> QuerySet[Occurrence]:
    if study.candidate_rule == Study.CandidateRule.TWO_NOUNS:
        return occurrences.filter(is_two_nouns=True)
    return occurrences


def not_yet_in(study: Study, occurrences: QuerySet[Occurrence]) -> QuerySet[Occurrence]:
    """The candidates that the study could still take."""
    return by_rule_of(study, occurrences).filter(~Exists(_item_of_occurrence(study)))


def _item_of_occurrence(study: Study) -> QuerySet[Item]:
    return Item.objects.of_study(study.pk).filter(occurrence=OuterRef("pk"))


@transaction.atomic
def start_draw(
    member: Member, corpus: Corpus, size: int | None, shared: int, seed: int, **sampling: Any
) -> Job:
    """Queue a seeded random sample of the candidates that the study lacks. None means all.

    `sampling` may give a draw's `only`, `stratify_by` and `allocation`.
    """
    study = member.study
    check_usable(corpus, study.task)
    found = study.candidates_in(corpus)
    is_known = _are_known(study, found)
    if not is_known:
        left = LARGEST_NUMBER  # Only the job can tell how many there are.
    elif study.items.exists() or study.candidate_rule != Study.CandidateRule.ALL:
        left = not_yet_in(study, found.occurrences).count()
    else:
        left = found.count
    if not left:
        raise InputError(f"“{corpus}” has no candidates that the study lacks.")
    size = min(size or left, left)
    if shared > min(size, MOST_SHARED):
        raise InputError(f"At most {min(size, MOST_SHARED):,} of these items can go to everyone.")
    check_sides(study, corpus)
    draw = Draw(study=study, corpus=corpus, size=size, shared=shared, seed=seed, **sampling)
    check_sampling(draw)
    draw.save()
    amount = f"{size:,}" if is_known and not draw.only else "the"
    title = f"Draw {amount} items from “{corpus}”"
    return enqueue("draw", title, {"draw_id": draw.pk}, user=member.user, study=study)


def _are_known(study: Study, found: CandidateSet) -> bool:
    wants_pairs = study.candidate_rule == Study.CandidateRule.TWO_NOUNS
    return found.is_complete or (wants_pairs and found.pair_count > 0)


def run_draw(attempt: Attempt, draw_id: int) -> str:
    """A second attempt draws the same sample, and adds only what is missing."""
    draw = Draw.objects.select_related("study", "corpus").get(pk=draw_id)
    found = draw.study.candidates_in(draw.corpus)
    if not _are_known(draw.study, found):
        found = candidates_for(attempt, draw.study, draw.corpus)
        check_sides(draw.study, draw.corpus)
    pool = by_rule_of(draw.study, found.occurrences).order_by("pk")
    if draw.study.items.exists():
        pool = pool.filter(~Exists(_item_of_occurrence(draw.study).exclude(draw=draw)))
    sample = (sample_by_metadata if draw.only or draw.stratify_by else _plain_sample)(draw, pool)
    if not sample:
        raise InputError(f"“{draw.corpus}” has no candidates that the study lacks.")
    with attempt.commit():
        Draw.objects.filter(pk=draw.pk).update(
            size=len(sample), shared=min(draw.shared, len(sample)), strata=draw.strata
        )
    shared = frozenset(sample[: draw.shared])
    sides = side_rule(draw.study)
    done = 0
    for batch in batches(sample, DRAW_BATCH):
        # For a savepoint SQLite would copy every page that the batch changes.
        with attempt.commit(), locked(draw.study_id, savepoint=False) as tally:
            add_items(tally, batch, sides, draw=draw, shared=shared)
        done += len(batch)
        attempt.progress(done / len(sample), f"{done:,} of {len(sample):,} items")
    return draw.study.get_absolute_url()


def _plain_sample(draw: Draw, pool: QuerySet[Occurrence]) -> Sequence[int]:
    # Eight bytes a candidate, where a list would take forty.
    ids = array("q", pool.values_list("pk", flat=True).iterator())
    random.Random(draw.seed).shuffle(ids)
    return ids[::-1][: draw.size]


def add_items(
    tally: Tally,
    occurrence_ids: Sequence[int],
    sides: SideRule,
    *,
    draw: Draw | None = None,
    shared: frozenset[int] = frozenset(),
    is_random: bool = True,
) -> int:
    """Add one batch to the end of the queue, and say how many were new.

    What is not a random sample adds no test items, since no model's opinion may pick those.
    """
    study = tally.study
    first = study.next_position + tally.changes["next_position"]
    wanted = not_yet_in(study, Occurrence.objects.filter(pk__in=id_list(occurrence_ids)))
    columns = wanted.values_list("pk", "group", "side", "label", "detail", "task_name")
    found = {row[0]: row for row in columns}
    labels = study.history.at()
    rows: list[dict[str, Any]] = []
    for pk, group, given, label, detail, task_name in filter(None, map(found.get, occurrence_ids)):
        if label and task_name != study.task_name:
            label, detail = labels.answer(label, detail, study.history.version_of(task_name))
        side = sides(given, group, pk)
        if is_random or side == "train":
            rows.append(
                {
                    "occurrence_id": pk,
                    "position": first + len(rows),
                    "side": side,
                    "is_shared": pk in shared,
                    "gold": label,
                    "gold_detail": detail,
                    "gold_basis": GoldBasis.IMPORTED.value if label else "",
                }
            )
    insert_rows(
        Item,
        rows,
        study_id=study.pk,
        draw_id=draw and draw.pk,
        round_id=study.current_round().pk,
        is_random=is_random,
        slots=study.judges_per_item,
        free_slots=study.judges_per_item,
    )
    tally.add_unjudged(len(rows), with_gold=sum(row["gold"] != "" for row in rows))
    if draw:
        Draw.objects.filter(pk=draw.pk).update(item_count=F("item_count") + len(rows))
    if newly_shared := [row["occurrence_id"] for row in rows if row["is_shared"]]:
        refit_all(tally, study.items.filter(occurrence__in=newly_shared))
    return len(rows)
