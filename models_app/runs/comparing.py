"""Two runs, or two models of one run, on the test items that they share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from numpy.typing import NDArray

from annotate.paging import number_in
from models_app.runs.access import chosen_model, require_run
from models_app.runs.dashboard import model_choices, run_page
from models_app.runs.downloads import table_response
from models_app.runs.exhibits import Exhibit
from models_app.runs.predictions import Predictions
from models_app.runs.sentences import add_predictions, listing
from nomint.evaluation.experiment import BASELINE, BEST
from nomint.evaluation.formatting import P_VALUE, format_cell
from nomint.evaluation.metrics import score
from nomint.evaluation.significance import sign_test
from nomint.report import Cell, Table

MOST_CHOICES = 100


@dataclass
class Comparison:
    """Rows are those of `after`, whose gold both are scored against."""

    table: Table
    fixed: NDArray[Any]
    broken: NDArray[Any]
    p: float
    changed_gold: int
    """The shared items whose gold differs between the runs."""
    earlier_label: dict[int, str]


def comparison(
    before: Predictions, before_model: str, after: Predictions, after_model: str
) -> Comparison | None:
    _, old, new = np.intersect1d(before.item_ids, after.item_ids, return_indices=True)
    both = before.scored[old] & after.scored[new]
    old, new = old[both], new[both]
    if not len(new):
        return None
    labels = np.array(after.labels)
    gold = labels[after.gold[new]]
    was = labels[before.predicted(before_model)[old]]
    now = labels[after.predicted(after_model)[new]]
    fixed, broken = new[(was != gold) & (now == gold)], new[(was == gold) & (now != gold)]

    rows: list[list[Cell]] = []
    caveats = {}
    for run, model, predicted in ((before.run, before_model, was), (after.run, after_model, now)):
        info = run.study.task.model_info[model]
        result = score(gold.tolist(), predicted.tolist(), after.labels)
        title = f"{run}: {info.title}{' †' if info.caveat else ''}"
        rows.append([title, result.items, result.accuracy, *result.interval, result.macro_f1])
        caveats[info.caveat] = f" † {info.caveat}" if info.caveat else ""
    table = Table(
        "On their shared test items",
        ["Model", "Items", "Accuracy", "95% from", "95% to", "Macro-F1"],
        rows,
        f"Both are scored against the gold of run {after.run.number}. Intervals are Wilson's."
        + "".join(caveats.values()),
        ["", ",", *[".1%"] * 4],
    )
    return Comparison(
        table,
        fixed,
        broken,
        sign_test(len(fixed), len(broken)),
        int((before.gold[old] != after.gold[new]).sum()),
        dict(zip(new.tolist(), was.tolist(), strict=True)),
    )


def compare(request: HttpRequest, study_id: int, run_id: int) -> HttpResponse:
    member, run = require_run(request, study_id, run_id)
    runs = member.study.runs.finished().order_by("-number")
    if other_id := number_in(request, "with"):
        other = get_object_or_404(runs, pk=other_id)
    else:
        other = runs.filter(number__lt=run.number).first() or run
    model = chosen_model(request, run)
    other_model = request.GET.get("with_model") or (BASELINE if other == run else model)
    if other_model not in other.metrics:
        messages.warning(request, f"{other} lacks that model, so this compares with its Best.")
        other_model = BEST
    predictions = Predictions(run)
    result = comparison(Predictions(other), other_model, predictions, model)
    context: dict[str, Any] = {
        "runs": runs.only("study", "number", "evaluation")[:MOST_CHOICES],
        "other": other,
        "model": model,
        "other_model": other_model,
        "choices": model_choices(run),
        "result": result,
    }
    if result:
        if "download" in request.GET:
            return table_response(result.table, "comparison", request.GET["download"])
        show = "fixed" if request.GET.get("show") == "fixed" else "broken"
        page = listing(request, member, predictions, getattr(result, show))
        add_predictions(page, predictions, model)
        for shown in page.rows:
            shown.before = result.earlier_label[shown.row]
        exhibit = Exhibit(run, "comparison", result.table)
        context |= {"page": page, "show": show, "exhibit": exhibit}
        context["p"] = format_cell(result.p, P_VALUE)
    return run_page(request, member, run, "compare", **context)
