"""A study's model judges, and the page of one. NumPy is loaded on the first visit."""

from typing import Any

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotate.access import require_member
from annotate.confirming import may_ask
from annotate.feedback import errors_as_messages, errors_on
from annotate.heat import shaded_rows
from annotate.items.blindness import hidden_from
from annotate.measuring.rounds import whole_rounds
from annotate.metadata.sampling import sampling_note
from annotate.model_judges import asking, endpoint, listing
from annotate.model_judges.forms import TrialForm
from annotate.model_judges.storing import remove_model_judge, require_model_judge
from annotate.models import ModelJudge, Role
from annotate.paging import number_in, page_of

MOST_JUDGES_LISTED = 30


@require_http_methods(["GET", "HEAD", "POST"])
def model_judges(request: HttpRequest, study_id: int) -> HttpResponse:
    from annotate.model_judges.comparing import RoundVotes

    member = require_member(request, study_id, Role.RESEARCHER)
    study = member.study
    form = TrialForm(request.POST if request.method == "POST" else None, study)
    if form.is_valid():
        with errors_on(form):
            return redirect(asking.start_trial(member, **form.cleaned_data))
    votes = RoundVotes(member, listing.chosen_round(study, None))
    judges = study.model_judges.ready().order_by("pk")
    context = {
        "member": member,
        "study": study,
        "round": votes.round,
        "comparisons": [votes.compare(judge, each_judge=False) for judge in judges],
        "form": form,
        "host": endpoint.host(),
        "not_set_up": endpoint.NOT_SET_UP,
    }
    return render(request, "model_judges/list.html", context)


@require_safe
def model_judge(request: HttpRequest, study_id: int, judge_id: int) -> HttpResponse:
    from annotate.model_judges.comparing import RoundVotes

    member, judge = require_model_judge(request, study_id, judge_id)
    round_ = listing.chosen_round(member.study, number_in(request, "round"))
    found = RoundVotes(member, round_).compare(judge)
    matrix = found.gold.confusion
    is_whole = request.GET.get("judges") == "all"
    context = {
        "member": member,
        "study": member.study,
        "judge": judge,
        "usage": (usage := asking.usage_of(judge)),
        "round": round_,
        "rounds": whole_rounds(member.study),
        "sampling_note": sampling_note(member.study),
        "found": found,
        "per_judge": found.per_judge if is_whole else found.per_judge[:MOST_JUDGES_LISTED],
        "rows": matrix and shaded_rows(matrix.labels, matrix.rows),
        "may_remove": judge.may_be_changed_by(member),
    }
    if judge.is_language_model:
        context |= _asking_context(judge, usage)
    return render(request, "model_judges/judge.html", context)


def _asking_context(judge: ModelJudge, usage: asking.Usage) -> dict[str, Any]:
    counts = {scope: asking.items_left(judge, scope).count() for scope in asking.SCOPES}
    if counts["labelled"] == counts["all"]:
        del counts["labelled"]
    versions = judge.labels.exclude(answered_by="").values_list("answered_by", flat=True)
    return {
        "host": endpoint.host(),
        "offers": [
            (scope, asking.SCOPES[scope], count, usage.tokens_for(count))
            for scope, count in counts.items()
            if count and (usage.replies or scope == "failed")
        ],
        "versions": sorted(versions.distinct()),
        "question": judge.labels.order_by("pk").values_list("question", flat=True).first(),
    }


@require_safe
def items(request: HttpRequest, study_id: int, judge_id: int) -> HttpResponse:
    """A page of its own, because to see an item's labels is to stop being blind to it."""
    member, judge = require_model_judge(request, study_id, judge_id)
    round_ = listing.chosen_round(member.study, number_in(request, "round"))
    show = request.GET.get("show", "all")
    cell = {name: request.GET.get(name, "") for name in ("gold", "label")}
    if show not in listing.SHOWN or not set(cell.values()) <= {"", *member.study.task.label_names}:
        raise Http404
    other = member.study.members.filter(pk=number_in(request, "judge")).first()
    chosen = listing.chosen_labels(
        member, judge, round_, show, cell["gold"], cell["label"], other.pk if other else None
    )
    page = page_of(request, chosen)
    context = {
        "member": member,
        "study": member.study,
        "judge": judge,
        "round": round_,
        "page": page,
        "rows": listing.revealed(member, round_, page.rows),
        "choices": listing.SHOWN,
        "show": show,
        "cell": cell,
        "other": other,
        "has_hidden": hidden_from(member).exists(),
    }
    return render(request, "model_judges/items.html", context)


@require_safe
def labels_file(request: HttpRequest, study_id: int, judge_id: int) -> FileResponse:
    return listing.labels_file(*require_model_judge(request, study_id, judge_id))


@require_POST
@may_ask
def ask(request: HttpRequest, study_id: int, judge_id: int) -> HttpResponse:
    member, judge = require_model_judge(request, study_id, judge_id)
    if (scope := request.POST.get("items")) in asking.SCOPES:
        with errors_as_messages(request):
            asking.confirm_asking(request, member, judge, scope)
    return redirect(judge)


@require_POST
@may_ask
def remove(request: HttpRequest, study_id: int, judge_id: int) -> HttpResponse:
    member, judge = require_model_judge(request, study_id, judge_id)
    remove_model_judge(request, member, judge)
    messages.success(request, f"“{judge}” was removed.")
    return redirect("model_judges", study_id)
