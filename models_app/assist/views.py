"""A study's Model help tab, and its queue of gold labels that are probably wrong."""

import numpy as np
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from numpy.typing import NDArray

from annotate.access import require_member
from annotate.bulk import id_list
from annotate.feedback import errors_on
from annotate.models import GoldBasis, Job, Member, Role
from annotate.paging import page_of
from models_app.assist.annotating import start_annotation
from models_app.assist.choices import choose, latest_run, serving_run
from models_app.assist.forms import AnnotateForm, ChoicesForm
from models_app.models import ABSTENTION, Assistance, Run
from models_app.runs.listing import Listing, add_predictions, listing
from models_app.runs.predictions import UNPREDICTED, Predictions
from nomint.evaluation.experiment import BEST
from nomint.evaluation.selection import most_doubted_first


def overview(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    study = member.study
    assistance, run = Assistance.of(study), serving_run(study)
    sent = {request.POST.get("form"): request.POST}
    choices = ChoicesForm(sent.get("choices"), study, assistance)
    annotate = AnnotateForm(sent.get("annotate"), member, run)

    if choices.is_valid():
        choose(study, **choices.cleaned_data)
        messages.success(request, "The choices are saved.")
        return redirect(request.path)
    if run and annotate.is_valid():
        with errors_on(annotate):
            return redirect(start_annotation(member, run=run, **annotate.cleaned_data))

    annotations = study.annotations.kept().select_related("corpus", "job")
    ordering = study.jobs.filter(kind="order_items").order_by("pk").last()
    context = {
        "member": member,
        "study": study,
        "run": run,
        "assistance": assistance,
        "gold_to_go": max(1, assistance.retrain_every - assistance.new_gold),
        "ordering": ordering if ordering and ordering.state != Job.State.DONE else None,
        "choices": choices,
        "annotate": annotate,
        "page": page_of(request, annotations, newest_first=True),
    }
    return render(request, "assist/overview.html", context)


def doubts(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    run = latest_run(member.study)
    if run is None:
        return redirect("assist", study_id)
    page = doubted_page(request, member, run)
    context = {"member": member, "study": member.study, "run": run, "page": page}
    context["is_waiting"] = ABSTENTION in run.pending and not run.is_cross_validated
    return render(request, "assist/doubts.html", context)


def doubted_page(request: HttpRequest, member: Member, run: Run) -> Listing:
    predictions = Predictions(run)
    page = listing(request, member, predictions, doubted_rows(predictions))
    add_predictions(page, predictions, BEST)
    return page


def doubted_rows(predictions: Predictions) -> NDArray[np.intp]:
    """The training labels that the model disputes, unless they have changed or been decided."""
    items = predictions.run.study.items.filter(side="train").with_gold()
    items = items.filter(pk__in=id_list(predictions.item_ids.tolist()))
    gold = dict(items.exclude(gold_basis=GoldBasis.ADJUDICATED).values_list("pk", "gold"))
    stands = [
        gold.get(item) == predictions.labels[label]
        for item, label in zip(predictions.item_ids.tolist(), predictions.gold, strict=True)
    ]
    predicted = predictions.predicted(BEST)
    rows = np.flatnonzero(stands & (predicted != UNPREDICTED) & (predicted != predictions.gold))
    return rows[most_doubted_first(predictions.probabilities(BEST)[rows], predictions.gold[rows])]
