"""Make items of the candidates that a model abstained on."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import Exists, OuterRef

from annotate.bulk import batches
from annotate.items.counts import locked
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.models import Job, Member, Study
from annotate.studies.drawing import add_items, by_rule_of
from annotate.studies.sides import SideRule, check_sides, side_rule
from models_app.assist.annotating import stored_annotation
from models_app.models import Annotation
from nomint.errors import InputError


def start_offer(member: Member, annotation: Annotation, most: int | None) -> Job:
    """The least confident first. None means all."""
    study = member.study
    check_sides(study, annotation.corpus)
    ids = list(
        islice(_offerable(study, annotation, side_rule(study, annotation.corpus)), most or 1)
    )
    if not ids:
        raise InputError(
            "There is nothing left to offer. The other abstentions are items already, or fall on "
            "the test side, which no model may pick from."
        )
    # The job is told where to stop, so that a second attempt does not add as many again.
    arguments = {"annotation_id": annotation.pk, "last": ids[-1] if most else None}
    title = f"Offer abstentions on “{annotation.corpus}” to judges"
    key = f"offer:{annotation.pk}:{arguments['last']}"
    return enqueue("offer", title, arguments, user=member.user, study=study, unique_key=key)


def offer(attempt: Attempt, annotation_id: int, last: int | None) -> str:
    annotation = stored_annotation(annotation_id)
    study, corpus = annotation.study, annotation.corpus
    assert study
    with attempt.commit(), locked(study.pk):
        # A study knows its corpora, and so their credits, licences and sides, by its draws.
        if not study.draws.filter(corpus=corpus).exists():
            study.draws.create(corpus=corpus, size=0, seed=study.seed)
    sides = side_rule(study)
    ids = list(_offerable(study, annotation, sides, last))
    done = 0
    for batch in batches(ids):
        with attempt.commit(), locked(study.pk) as tally:
            add_items(tally, batch, sides, is_random=False)
        done += len(batch)
        attempt.progress(done / len(ids), f"{done:,} of {len(ids):,} items")
    return annotation.get_absolute_url()


def _offerable(
    study: Study, annotation: Annotation, sides: SideRule, last: int | None = None
) -> Iterator[int]:
    allowed = by_rule_of(study, study.candidates_in(annotation.corpus).occurrences)
    rows = (
        annotation.predictions.filter(label="", occurrence__in=allowed)
        .annotate(is_item=Exists(study.items.filter(occurrence=OuterRef("occurrence"))))
        .order_by("confidence", "pk")
        .values_list("occurrence", "is_item", "occurrence__side", "occurrence__group")
    )
    for occurrence, is_item, side, group in rows.iterator():
        if not is_item and sides(side, group, occurrence) == "train":
            yield occurrence
        if occurrence == last:
            return
