"""The sentences behind a figure: a cell of a confusion matrix, a rule or a lemma."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from numpy.typing import NDArray

from annotate.adjudication.decisions import refer
from annotate.blindness import hidden_from, reveal, visible
from annotate.bulk import id_list
from annotate.models import Item, Member
from annotate.paging import Page, number_in
from models_app.runs.access import chosen_model, require_run
from models_app.runs.dashboard import run_page
from models_app.runs.parts import load_part
from models_app.runs.predictions import Predictions
from nomint.errors import InputError
from nomint.report import Table

PAGE_SIZE = 25


@dataclass
class Shown:
    item: Item
    row: int
    gold: str
    predicted: str = ""
    confidence: float | None = None
    evidence: Any = ()
    before: str = ""
    """What the model that it is compared with predicted."""


@dataclass
class Listing(Page):
    total: int
    hidden: int


def listing(
    request: HttpRequest, member: Member, predictions: Predictions, rows: NDArray[Any]
) -> Listing:
    """One page of these rows, without the items that the member may yet have to label."""
    total = len(rows)
    rows = rows[~_are_among(predictions.item_ids[rows], hidden_from(member))]
    after = number_in(request, "after")
    end = after + PAGE_SIZE
    row_of = {int(predictions.item_ids[row]): int(row) for row in rows[after:end]}
    items = Item.objects.select_related("occurrence").in_bulk(reveal(member, row_of))
    shown = [
        Shown(items[item_id], row, predictions.labels[predictions.gold[row]])
        for item_id, row in row_of.items()
        if item_id in items
    ]
    return Listing(shown, after, end if end < len(rows) else None, total, total - len(rows))


def _are_among(item_ids: NDArray[np.int64], items: QuerySet[Item]) -> NDArray[np.bool_]:
    """It reads only these items, which may be few beside the study's."""
    found = items.filter(pk__in=id_list(item_ids.tolist())).values_list("pk", flat=True)
    return np.isin(item_ids, list(found))


def add_predictions(page: Listing, predictions: Predictions, model: str) -> None:
    predicted, confidence = predictions.predicted(model), predictions.confidence(model)
    evidence = predictions.evidence(model, [shown.row for shown in page.rows])
    for shown, reasons in zip(page.rows, evidence, strict=True):
        shown.predicted = predictions.labels[predicted[shown.row]]
        shown.confidence = float(confidence[shown.row])
        shown.evidence = reasons


def sentences(request: HttpRequest, study_id: int, run_id: int) -> HttpResponse:
    member, run = require_run(request, study_id, run_id)
    model = chosen_model(request, run)
    predictions = Predictions(run)
    if "rule" in request.GET:
        context = _of_rule(request, member, predictions, model)
    else:
        context = _of_cell(request, member, predictions, model)
    info = run.study.task.model_info[model]
    return run_page(request, member, run, "sentences", info=info, **context)


def _of_cell(
    request: HttpRequest, member: Member, predictions: Predictions, model: str
) -> dict[str, Any]:
    asked = {name: request.GET.get(name, "") for name in ("gold", "predicted", "lemma", "side")}
    predicted = predictions.predicted(model)
    wanted = ~predictions.scored if asked["side"] == "train" else predictions.scored
    wanted = wanted & (predicted >= 0)
    for label, column in ((asked["gold"], predictions.gold), (asked["predicted"], predicted)):
        if label and label not in predictions.labels:
            raise Http404
        if label:
            wanted &= column == predictions.labels.index(label)
    if asked["lemma"]:
        # Hidden items are left out here and not just from the page, or their count would tell.
        items = member.study.items.filter(occurrence__head=asked["lemma"].replace("\0", ""))
        wanted &= _are_among(predictions.item_ids, visible(member, items))
    rows = np.flatnonzero(wanted)
    is_right = predicted[rows] == predictions.gold[rows]
    order = np.lexsort((-predictions.confidence(model)[rows], is_right))
    page = listing(request, member, predictions, rows[order])
    add_predictions(page, predictions, model)
    return {"page": page, "asked": asked, "section": "run_slices" if asked["lemma"] else "run"}


def _of_rule(
    request: HttpRequest, member: Member, predictions: Predictions, model: str
) -> dict[str, Any]:
    run, number = predictions.run, number_in(request, "rule")
    rules = load_part(run, f"rules-{model}") if f"rules-{model}" in run.parts else None
    if not isinstance(rules, Table) or not 1 <= number <= len(rules.rows):
        raise Http404
    _, text, label, *_ = rules.rows[number - 1]
    rows = np.flatnonzero(predictions.rule(model) == number - 1)
    is_right = predictions.gold[rows] == predictions.labels.index(str(label))
    page = listing(request, member, predictions, rows[np.argsort(is_right, kind="stable")])
    for shown in page.rows:
        shown.predicted = str(label)
    rule = {"number": number, "text": text, "label": label}
    return {"page": page, "rule": rule, "section": "run_rules"}


@require_POST
def send_to_adjudication(
    request: HttpRequest, study_id: int, run_id: int, item_id: int
) -> HttpResponse:
    member, run = require_run(request, study_id, run_id)
    item = get_object_or_404(visible(member, member.study.items.regular()), pk=item_id)
    try:
        refer(member, item.pk, f"Sent from the results of run {run.number}.")
    except InputError as error:
        raise PermissionDenied(str(error)) from error
    if request.headers.get("HX-Request"):
        item.refresh_from_db()
        return render(request, "runs/_refer.html", {"item": item, "run": run})
    messages.success(request, "The item now waits for an adjudicator.")
    return redirect(run)
