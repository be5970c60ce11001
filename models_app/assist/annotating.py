"""Label every candidate of a corpus, as a job. Its labels show only once it is whole."""

import json
from functools import cache
from typing import Any

from django.db import transaction
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from annotate.bulk import Commit, delete_in_batches, in_pages, insert_rows
from annotate.corpora.candidates import candidates_for, check_usable
from annotate.items.counts import locked
from annotate.jobs.queue import cancel, enqueue
from annotate.jobs.running import Attempt
from annotate.models import Corpus, CorpusSentence, Member, Occurrence
from models_app.assist.missing_labels import refuse_if_a_label_is_missing
from models_app.models import ABSTENTION, Annotation, Prediction, Run
from models_app.progress import showing_encoder
from models_app.runs.follow_ups import choose_thresholds
from models_app.runs.saved_models import load_model
from models_app.runs.thresholds import abstention_at, highest_precision
from nomint.errors import InputError
from nomint.examples import Example
from nomint.interpret import BATCH_SIZE, interpret

# PostgreSQL indexes no long text, and a table's cell can be any length.
LEMMA_LENGTH = 200
# Under a minute's work, and much beside the cost of loading the model.
PART_CANDIDATES = 1000


def lemma_key(head: str) -> str:
    return head.casefold()[:LEMMA_LENGTH]


def start_annotation(member: Member, corpus: Corpus, run: Run, precision: float) -> Annotation:
    """Asking again for the same thing returns the first answer."""
    study = member.study
    check_usable(corpus, study.task)
    refuse_if_a_label_is_missing(run, corpus)
    # A run that is still choosing its thresholds is not refused: the job sees to them.
    thresholds = {"test_coverage": 0} if ABSTENTION in run.pending else _thresholds(run, precision)
    asked = {"corpus": corpus, "run": run, "wanted_precision": precision}
    with locked(study.pk):
        for earlier in study.annotations.filter(**asked, threshold=None).select_related("job"):
            if earlier.finished or (earlier.job and earlier.job.is_active):
                return earlier
        annotation = study.annotations.create(
            **asked, **thresholds, run_number=run.number, task_name=run.task_name, level=run.level
        )
        arguments = {"annotation_id": annotation.pk}
        title = f"Annotate “{corpus}”"
        annotation.job = enqueue("annotate", title, arguments, user=member.user, study=study)
        annotation.save(update_fields=["job"])
    return annotation


def _thresholds(run: Run, precision: float) -> dict[str, Any]:
    """As fields of an annotation."""
    step = abstention_at(run, precision)
    if not step.is_reached:
        raise InputError(_out_of_reach(run, precision))
    return {
        "labels": {label: own._asdict() for label, own in step.labels.items()},
        "test_coverage": step.coverage,
        "test_precision": step.precision,
    }


def _out_of_reach(run: Run, precision: float) -> str:
    highest = highest_precision(run)
    advice = f"Ask for {highest:.1%} or less, or train" if highest else "Train"
    return (
        f"No label of {run} is right {100 * precision:g}% of the time at any confidence, so it "
        f"would abstain on everything. {advice} on more gold labels."
    )


def annotate(attempt: Attempt, annotation_id: int) -> str:
    """A large corpus is shared among the workers, each of which encodes and labels its parts."""
    annotation, run = _annotation_and_run(annotation_id)
    if annotation.finished:
        return annotation.get_absolute_url()
    if not annotation.labels and annotation.threshold is None:
        choose_thresholds(attempt, run.pk)
        run.refresh_from_db()
        thresholds = _thresholds(run, annotation.wanted_precision)
        with attempt.commit():
            Annotation.objects.filter(pk=annotation_id).update(**thresholds)
    candidates = candidates_for(attempt, run.study, annotation.corpus)
    if not candidates.count:
        raise InputError(f"“{annotation.corpus}” has no candidates for “{run.task.title}”.")
    pages = in_pages(candidates.occurrences.values_list("pk", named=True), PART_CANDIDATES)
    whole = {"annotation_id": annotation_id}
    parts = [whole | {"first": page[0].pk, "last": page[-1].pk} for page in pages]
    if len(parts) == 1:
        annotate_part(attempt, **parts[0])
        return finish(attempt, annotation_id)
    title = f"Annotate part of “{annotation.corpus}”"
    attempt.spawn("annotate_part", title, parts, ("annotate_finish", whole))
    return annotation.get_absolute_url()


def annotate_part(attempt: Attempt, annotation_id: int, first: int, last: int) -> None:
    """A second attempt goes on from the last batch that was stored."""
    annotation, run = _annotation_and_run(annotation_id)
    stored = annotation.predictions.filter(occurrence__gte=first, occurrence__lte=last)
    done = stored.aggregate(last=Max("occurrence", default=first - 1))["last"]
    candidates = run.study.candidates_in(annotation.corpus).occurrences
    with showing_encoder(attempt):
        _predict(attempt, annotation, run, candidates.filter(pk__gt=done, pk__lte=last))


def finish(attempt: Attempt, annotation_id: int) -> str:
    annotation = stored_annotation(annotation_id)
    counts = dict(annotation.predictions.values_list("label").annotate(Count("pk")))
    with attempt.commit():
        annotation.finished, annotation.label_counts = timezone.now(), counts
        annotation.save(update_fields=["finished", "label_counts"])
    return annotation.get_absolute_url()


def stored_annotation(annotation_id: int) -> Annotation:
    annotation = Annotation.objects.filter(pk=annotation_id, study__isnull=False).first()
    if annotation is None:
        raise InputError("This annotation, or its corpus, has been deleted")
    return annotation


def _annotation_and_run(annotation_id: int) -> tuple[Annotation, Run]:
    annotation = stored_annotation(annotation_id)
    if annotation.run is None:
        raise InputError(f"Run {annotation.run_number} has been deleted")
    return annotation, annotation.run


def _predict(
    attempt: Attempt, annotation: Annotation, run: Run, left: QuerySet[Occurrence]
) -> None:
    model, done, total = load_model(run), 0, left.count()
    for page in in_pages(left.select_related("sentence"), BATCH_SIZE):
        attempt.progress(done / total, f"{done:,} of {total:,} candidates")
        found = interpret(_examples(page), run.task, model, explain=False)
        rows = [
            {
                "annotation_id": annotation.pk,
                "occurrence_id": occurrence.pk,
                "lemma": lemma_key(occurrence.head),
                "label": each.guess
                if annotation.is_sure_enough(each.guess, each.confidence)
                else "",
                "confidence": each.confidence,
                "probabilities": json.dumps(each.probabilities),
            }
            for occurrence, each in zip(page, found, strict=True)
        ]
        with attempt.commit():
            insert_rows(Prediction, rows)
        done += len(rows)


def _examples(occurrences: list[Occurrence]) -> list[Example]:
    parsed = cache(CorpusSentence.load)
    return [each.example(parsed(each.sentence) if each.sentence else None) for each in occurrences]


def discard(annotation_id: int) -> None:
    """After a failure or a cancellation. The row stays, to show the cause and allow a retry."""
    if Annotation.objects.filter(pk=annotation_id, finished=None).exists():
        _delete_predictions(annotation_id, transaction.atomic)


@transaction.atomic
def start_deletion(annotation: Annotation) -> None:
    if annotation.job:
        cancel(annotation.job)
    Annotation.objects.filter(pk=annotation.pk).update(study=None)
    title = f"Delete the annotation of “{annotation.corpus}”"
    enqueue("delete_annotation", title, {"annotation_id": annotation.pk}, study=annotation.study)


def delete_annotation(attempt: Attempt, annotation_id: int) -> None:
    finish_deletion(annotation_id, attempt.commit)


def finish_deletion(annotation_id: int, commit: Commit = transaction.atomic) -> None:
    """Also after a cancellation or on a full disk, since nobody could reach what was left."""
    _delete_predictions(annotation_id, commit)
    with commit():
        Annotation.objects.filter(pk=annotation_id).delete()


def _delete_predictions(annotation_id: int, commit: Commit) -> None:
    delete_in_batches(Prediction.objects.filter(annotation=annotation_id), commit)
