"""The pages of an annotated corpus: its sentences, its lemmas and its export."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotate.access import require_member
from annotate.bulk import in_pages
from annotate.confirming import confirm, may_ask
from annotate.downloads import download
from annotate.feedback import errors_as_messages
from annotate.items.blindness import (
    note_sightings,
    owes_items_of,
    refuse_if_owing,
    visible_predictions,
)
from annotate.metadata.lookup import MetadataColumns
from annotate.models import Member, Role
from annotate.paging import PAGE_SIZE, Page, number_in, page_of
from models_app.assist.annotating import start_deletion
from models_app.assist.forms import OfferForm, SearchForm
from models_app.assist.offering import start_offer
from models_app.assist.readings import FEWEST_TO_ESTIMATE, Reading, counted, readings_by_lemma
from models_app.models import Annotation, Prediction
from nomint.errors import InputError
from nomint.evaluation.abstention import LabelThreshold
from nomint.examples import Candidate
from nomint.item_table import item_columns, item_row
from nomint.tables.writing import WRITERS, write_table
from nomint.task import MODEL_LABELLED


def sentences(request: HttpRequest, study_id: int, annotation_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    annotation = get_object_or_404(member.study.annotations.kept(), pk=annotation_id)
    if not annotation.finished:
        return annotation_page(request, member, annotation, "unfinished")
    form = SearchForm(request.GET, annotation.task)
    predictions = visible_predictions(member, annotation.predictions.all())
    found = form.matches(predictions)
    page = page_of(request, found.select_related("occurrence"))
    # The page leaves out an abstention's confidence, but a search by it would tell as much.
    by_confidence = any(form.cleaned_data.get(bound) for bound in ("low", "high"))
    note_shown(member, annotation, [row for row in page.rows if row.label or by_confidence])
    context = {"form": form, "page": page, "found": found.count()}
    if form.cleaned_data.get("lemma"):
        context["by_lemma"] = _readings(member, annotation, form.of_lemma(predictions))
    return annotation_page(request, member, annotation, "sentences", **context)


def lemmas(request: HttpRequest, study_id: int, annotation_id: int) -> HttpResponse:
    member, annotation = require_finished(request, study_id, annotation_id)
    page = lemma_page(request, member, annotation)
    return annotation_page(request, member, annotation, "lemmas", page=page)


def lemma_page(request: HttpRequest, member: Member, annotation: Annotation) -> Page:
    """Each row is a lemma, how many candidates it has, and its readings."""
    predictions = visible_predictions(member, annotation.predictions.all())
    totals = predictions.values_list("lemma").annotate(total=Count("*")).order_by("-total", "lemma")
    after = number_in(request, "after")
    end = after + PAGE_SIZE
    found = list(totals[after : end + 1])
    shown = dict(found[:PAGE_SIZE])
    readings = _readings(member, annotation, predictions.filter(lemma__in=shown))
    rows = [(lemma, total, readings[lemma]) for lemma, total in shown.items()]
    return Page(rows, after, end if len(found) > PAGE_SIZE else None)


def export(
    request: HttpRequest, study_id: int, annotation_id: int, format: str
) -> HttpResponseBase:
    """The whole annotation, or what the same search would find."""
    member, annotation = require_finished(request, study_id, annotation_id)
    form = SearchForm(request.GET, annotation.task)
    with errors_as_messages(request):
        return export_file(member, annotation, form, format)
    return redirect(annotation)


def export_file(
    member: Member, annotation: Annotation, form: SearchForm, format: str
) -> FileResponse:
    if format not in WRITERS or not form.is_valid():
        raise Http404
    refuse_if_owing(member, annotation.corpus)
    columns = _export_columns(annotation)
    metadata = MetadataColumns([annotation.corpus], columns)
    rows = _export_rows(member, annotation, form.matches(annotation.predictions.all()), metadata)
    name = f"{MODEL_LABELLED}-run-{annotation.run_number}.{format}"
    return download(name, partial(write_table, columns + metadata.headers, rows, format))


@require_POST
def offer(request: HttpRequest, study_id: int, annotation_id: int) -> HttpResponse:
    member, annotation = require_finished(request, study_id, annotation_id)
    form = OfferForm(request.POST)
    with errors_as_messages(request):
        if not form.is_valid():
            raise InputError("Give the number of items to offer, or leave it empty for all.")
        return redirect(start_offer(member, annotation, form.cleaned_data["most"]))
    return redirect(annotation)


@require_POST
@may_ask
def delete(request: HttpRequest, study_id: int, annotation_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    ask_and_delete(request, member, annotation_id)
    messages.success(request, "The annotation has been deleted.")
    return redirect("assist", study_id)


def ask_and_delete(request: HttpRequest, member: Member, annotation_id: int) -> None:
    annotation = get_object_or_404(member.study.annotations.kept(), pk=annotation_id)
    effect = f"The model's {annotation.answered:,} labels go for good. Items made from it stay."
    confirm(request, f"Delete the annotation of “{annotation.corpus}”", effect)
    start_deletion(annotation)


def note_shown(member: Member, annotation: Annotation, rows: Iterable[Prediction]) -> None:
    """They are about to be shown these rows' labels and confidences."""
    told = (row for row in rows if row.label or annotation.gives_guess_away(row.confidence))
    note_sightings(member, [row.occurrence_id for row in told])


def _readings(
    member: Member, annotation: Annotation, predictions: QuerySet[Prediction]
) -> dict[str, list[Reading]]:
    """The counts of a rare lemma give each candidate's label away, so those count as seen."""
    readings = readings_by_lemma(annotation.task, predictions)
    rare = [
        lemma
        for lemma, its in readings.items()
        if sum(reading.count for reading in its) < FEWEST_TO_ESTIMATE
    ]
    told = predictions.filter(lemma__in=rare).exclude(label="")
    note_sightings(member, list(told.values_list("occurrence", flat=True)))
    return readings


def require_finished(
    request: HttpRequest, study_id: int, annotation_id: int
) -> tuple[Member, Annotation]:
    member = require_member(request, study_id, Role.RESEARCHER)
    finished = member.study.annotations.kept().filter(finished__isnull=False)
    return member, get_object_or_404(finished, pk=annotation_id)


def annotation_page(
    request: HttpRequest, member: Member, annotation: Annotation, section: str, **context: Any
) -> HttpResponse:
    offered = member.study.items.filter(draw=None, is_random=False)
    context |= {
        "member": member,
        "study": member.study,
        "annotation": annotation,
        "section": section,
        "is_owing": owes_items_of(member, annotation.corpus),
        "readings": counted(annotation.task, annotation.label_counts),
        "thresholds": {
            label: LabelThreshold(**annotation.labels[label])
            for label in annotation.task.label_names
            if label in annotation.labels
        },
        "offered": offered.filter(occurrence__corpus=annotation.corpus_id).count(),
    }
    return render(request, f"assist/{section}.html", context)


def _export_columns(annotation: Annotation) -> list[str]:
    """With no column called `label`, importing the file again makes no gold of it."""
    own = ("side", "label", "detail", "source")
    kept = [column for column in item_columns(annotation.task) if column not in own]
    return [*kept, "model_label", "confidence", "source", "run"]


def _export_rows(
    member: Member,
    annotation: Annotation,
    predictions: QuerySet[Prediction],
    metadata: MetadataColumns,
) -> Iterator[dict[str, Any]]:
    cells = metadata.reader(predictions)
    for page in in_pages(predictions.select_related("occurrence")):
        note_shown(member, annotation, page)
        for row in page:
            found = row.occurrence
            place = found.corpus_id, found.document, found.metadata
            yield item_row(Candidate(found.example())) | {
                **dict(zip(metadata.headers, cells(*place), strict=True)),
                "model_label": row.label,
                "confidence": round(row.confidence, 6),
                "source": MODEL_LABELLED if row.label else "",
                "run": annotation.run_number,
            }
