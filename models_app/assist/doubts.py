"""The queue of gold labels that are probably wrong."""

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from numpy.typing import NDArray

from annotate.access import require_member
from annotate.bulk import id_list
from annotate.models import GoldBasis, Role
from models_app.assist.choices import latest_run
from models_app.runs.predictions import UNPREDICTED, Predictions
from models_app.runs.sentences import add_predictions, listing
from nomint.evaluation.doubts import most_doubted_first
from nomint.evaluation.experiment import BEST


def doubts(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    run = latest_run(member.study)
    if run is None:
        return redirect("assist", study_id)
    predictions = Predictions(run)
    page = listing(request, member, predictions, doubted_rows(predictions))
    add_predictions(page, predictions, BEST)
    context = {"member": member, "study": member.study, "run": run, "page": page}
    return render(request, "assist/doubts.html", context)


def doubted_rows(predictions: Predictions) -> NDArray[np.intp]:
    """The training side, but for labels that have changed since or that an adjudicator made."""
    items = predictions.run.study.items.filter(side="train").with_gold()
    items = items.filter(pk__in=id_list(predictions.item_ids.tolist()))
    gold = dict(items.exclude(gold_basis=GoldBasis.ADJUDICATED).values_list("pk", "gold"))
    stands = [
        gold.get(item) == predictions.labels[label]
        for item, label in zip(predictions.item_ids.tolist(), predictions.gold, strict=True)
    ]
    rows = np.flatnonzero(stands & (predictions.predicted(BEST) != UNPREDICTED))
    return rows[most_doubted_first(predictions.probabilities(BEST)[rows], predictions.gold[rows])]
