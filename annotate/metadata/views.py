from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotate.access import corpora_of, require_corpus, require_member, require_researcher, user_of
from annotate.downloads import download
from annotate.feedback import errors_as_messages
from annotate.measuring.rounds import (
    headline_round,
    reported_labels,
    unreadable_count,
    whole_rounds,
)
from annotate.metadata.forms import SamplingForm
from annotate.metadata.lookup import chosen_field, groupable_fields
from annotate.metadata.sampling import sampling_note
from annotate.metadata.storing import start_reading
from annotate.models import Corpus, Member, Role, Round
from annotate.models.schemes import Labels
from annotate.paging import number_in
from nomint.item_table import column_for
from nomint.tables.writing import write_table

AGREEMENT_COLUMNS = [
    "items",
    *("kappa", "kappa_low", "kappa_high", "observed", "observed_low", "observed_high"),
]


@require_safe
def sampling_fields(request: HttpRequest) -> HttpResponse:
    """For a draw's form, when another corpus is chosen."""
    ready = corpora_of(require_researcher(request)).filter(state=Corpus.State.READY)
    sampling = SamplingForm(None, ready.filter(pk=number_in(request, "corpus")).first())
    return render(request, "metadata/_sampling.html", {"sampling": sampling})


@require_POST
def read_metadata(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = require_corpus(request, corpus_id)
    with errors_as_messages(request):
        return redirect(start_reading(corpus, user_of(request)))
    return redirect(corpus)


@require_safe
def agreement(request: HttpRequest, study_id: int) -> HttpResponseBase:
    member = require_member(request, study_id, Role.RESEARCHER)
    study = member.study
    round_, name, labels, slices = asked_slices(request, member)
    if "download" in request.GET:
        rows = [
            [each.value, each.items, *_ends(each.kappa), *_ends(each.observed)] for each in slices
        ]
        columns = [column_for(name, AGREEMENT_COLUMNS), *AGREEMENT_COLUMNS]
        return download("agreement-by-field.csv", partial(write_table, columns, rows, "csv"))
    context = {"member": member, "study": study, "round": round_, "note": sampling_note(study)}
    context |= {"fields": list(groupable_fields(study.corpora())), "field": name, "slices": slices}
    context["level"] = labels.level if len(study.history.levels) > 1 else None
    return render(request, "metadata/agreement.html", context)


def asked_slices(request: HttpRequest, member: Member) -> tuple[Round, str, Labels, list[Any]]:
    """The round, field and labels that the query comes to, and the agreement for each value."""
    # NumPy loads on the first visit rather than when the site starts.
    from annotate.metadata.agreement import agreement_by

    study = member.study
    rounds = {each.pk: each for each in whole_rounds(study)}
    round_ = rounds.get(number_in(request, "round")) or headline_round(study)
    name = chosen_field(request, groupable_fields(study.corpora()))
    level = request.GET.get("level", "")
    labels = study.history.at(level) if level in study.history.levels else None
    if labels is None or unreadable_count(round_, labels):
        labels = reported_labels(study, round_)
    slices = agreement_by(member, round_, name, labels) if name else []
    return round_, name, labels, slices


def _ends(estimate: Any) -> list[float | None]:
    return [estimate.value, estimate.low, estimate.high] if estimate else [None] * 3
