"""The agreement dashboard, and one pair of judges."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotate.access import require_member
from annotate.agreement import charts
from annotate.agreement.pairs import pair_items
from annotate.heat import shaded_rows
from annotate.measuring.figures import Figures, RoundAgreement, study_agreement
from annotate.metadata.lookup import groupable_fields
from annotate.metadata.sampling import sampling_note
from annotate.models import Role
from annotate.paging import number_in
from nomint.agreement.estimate import NARROWEST, USUAL_WIDTH, Estimate, items_needed
from nomint.agreement.readings import READINGS, verdict

MOST_JUDGES_LISTED = 30
MOST_LABELS_BY_JUDGE = 50


class WidthForm(forms.Form):
    width = forms.FloatField(
        min_value=NARROWEST, max_value=1, widget=forms.NumberInput(attrs={"step": "any"})
    )


@require_safe
def dashboard(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    agreement = study_agreement(member.study, viewer=member, level=request.GET.get("level", ""))
    context: dict[str, Any] = {"member": member, "study": member.study, "agreement": agreement}
    shown = agreement.of_round(number_in(request, "round")) or agreement.latest
    if shown:
        figures = _scope(request, shown)
        kappa = Estimate(**figures["coefficients"]["kappa"])
        form = WidthForm({"width": request.GET.get("width", USUAL_WIDTH)})
        context |= {
            "shown": shown,
            "sampling_note": sampling_note(member.study),
            "field": next(iter(groupable_fields(member.study.corpora())), ""),
            "figures": figures,
            "is_all_items": figures is shown.all_items,
            "kappa": kappa,
            "verdict": verdict(kappa),
            "coefficients": [
                (reading, figures["coefficients"][name])
                for name, reading in READINGS.items()
                if name in figures["coefficients"]
            ],
            "has_few_labels": len(figures["labels"]) <= MOST_LABELS_BY_JUDGE,
            "width_form": form,
            "needed": items_needed(kappa, form.cleaned_data["width"]) if form.is_valid() else None,
            "pair_map": charts.pair_map(figures, agreement.judge_names),
            "chart": charts.time_chart(figures["over_time"]),
            "judges": _judge_rows(
                figures, agreement.judge_names, request.GET.get("judges") == "all"
            ),
        }
    return render(request, "agreement/dashboard.html", context)


def _scope(request: HttpRequest, shown: RoundAgreement) -> Figures:
    return (
        shown.all_items if shown.all_items and request.GET.get("items") == "all" else shown.figures
    )


def _judge_rows(figures: Figures, names: dict[int, str], is_whole: bool) -> list[Figures]:
    """The least reliable come first, since a crowd's list is cut short."""
    rows = [judge | {"name": names.get(judge["judge"], "")} for judge in figures["per_judge"]]
    rows.sort(key=lambda judge: (judge["reliability"] or 1, judge["name"]))
    return rows if is_whole else rows[:MOST_JUDGES_LISTED]


@require_safe
def pair(
    request: HttpRequest, study_id: int, round_id: int, first_id: int, second_id: int
) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    agreement = study_agreement(member.study, viewer=member, level=request.GET.get("level", ""))
    shown = agreement.of_round(round_id)
    if shown is None:
        raise Http404
    figures = _scope(request, shown)
    wanted = {first_id, second_id}
    found = next((p for p in figures["pairs"] if {p["first"], p["second"]} == wanted), None)
    if found is None:
        raise Http404
    context: dict[str, Any] = {
        "member": member,
        "study": member.study,
        "round": shown.round,
        "labels": figures["labels"],
        "pair": found,
        "first": agreement.judge_names[first_id],
        "second": agreement.judge_names[second_id],
    }
    if counts := found["confusion"]:
        if found["first"] != first_id:
            counts = list(map(list, zip(*counts, strict=True)))
        context["rows"] = shaded_rows(figures["labels"], counts)

    # Items are listed only when asked for, because to see their votes is to stop being blind.
    said = request.GET.get("first"), request.GET.get("second")
    cell = said if all(label in figures["labels"] for label in said) else None
    if cell or "disagreements" in request.GET:
        is_random = figures is not shown.all_items
        page = pair_items(request, member, shown, (first_id, second_id), is_random, cell)
        context |= {"page": page, "said": cell}
    return render(request, "agreement/pair.html", context)
