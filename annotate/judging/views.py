"""The judge's pages. None of them shows anything that another person said."""

from typing import Any

import orjson
from django.contrib import messages
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse, RawPostDataException
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotate.access import require_member, user_of
from annotate.judging.aliases import item_alias, real_item
from annotate.judging.exchange import MOST_ANSWERS, exchange, shown_to_judge
from annotate.models import (
    Action,
    CorpusSentence,
    Judgment,
    Member,
    Occurrence,
    Purpose,
    Role,
    Study,
)
from annotate.models.crowds import is_worker
from annotate.paging import number_in, page_of

CONTEXT_SENTENCES = 6
PAST_ANSWERS = 10


@never_cache
def label(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.JUDGE)
    study = member.study
    setup: dict[str, Any] = {
        "judge": member.user_id,
        "guidelines": study.guidelines_version,
        "scheme": study.scheme_version,
    }
    if is_worker(member.user):
        setup["lastPage"] = reverse("crowd_ending", args=[study_id])
    if "change" in request.GET:
        item_id = real_item(study, number_in(request, "change"))
        own = _changeable(member).filter(item=item_id).first()
        if own is None:
            messages.warning(request, _("That answer can no longer be changed."))
            return redirect("own_labels", study_id)
        setup["change"] = _as_given(own, study)
    context = {
        "member": member,
        "study": study,
        "setup": setup,
        # Ids repeat between one installation and the next on the same address; this does not.
        "outbox": f"nomint:{member.pk}:{member.joined.timestamp()}:",
        "guidelines": _guidelines(member),
        # For the whole study. Item by item, it could mark out checks that came from a table.
        "has_context": CorpusSentence.objects.filter(
            corpus__in=study.draws.values("corpus")
        ).exists(),
    }
    return render(request, "judging/label.html", context)


@require_POST
def sync(request: HttpRequest, study_id: int) -> HttpResponse:
    user = user_of(request)
    try:
        sent = orjson.loads(request.body)
        judge, answers, have = sent["judge"], list(map(dict, sent["answers"])), set(sent["have"])
    except (ValueError, KeyError, TypeError, RawPostDataException):
        return _refuse(request, study_id, "Send a JSON object with judge, answers and have.")
    if judge != user.pk:
        return _refuse(request, study_id, "These answers are another judge's.", 409)
    if len(answers) > MOST_ANSWERS:
        return _refuse(request, study_id, f"Send at most {MOST_ANSWERS} answers at a time.")
    reply = exchange(user, study_id, answers, have)
    if sent.get("past"):
        # A page that has just opened asks for these, so that Undo reaches back past a reload.
        member = require_member(request, study_id, Role.JUDGE)
        latest = _changeable(member).order_by("-pk")[:PAST_ANSWERS]
        reply["past"] = [_as_given(own, member.study) for own in latest][::-1]
    return _json(reply)


def _refuse(request: HttpRequest, study_id: int, cause: str, status: int = 400) -> HttpResponse:
    require_member(request, study_id, Role.JUDGE)
    return _json({"error": cause}, status)


@never_cache
def own_labels(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.JUDGE)
    answers = _own_answers(member)
    match request.GET.get("show"):
        case "unsure":
            answers = answers.filter(is_unsure=True)
        case "skipped":
            answers = answers.exclude(action=Action.LABEL)
    page = page_of(request, answers, newest_first=True)
    rows = [(own, item_alias(member.study, own.item_id)) for own in page.rows]
    context = {"member": member, "study": member.study, "page": page, "rows": rows}
    return render(request, "judging/own_labels.html", context)


def guidelines(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.JUDGE)
    context = {"study": member.study, "guidelines": _guidelines(member)}
    return render(request, "judging/guidelines.html", context)


def more_context(request: HttpRequest, study_id: int, item_id: int) -> HttpResponse:
    occurrence = _occurrence(require_member(request, study_id, Role.JUDGE).study, item_id)
    sentence = occurrence.sentence
    if sentence is None:
        return _json({"previous": occurrence.previous, "next": occurrence.next})
    near = CorpusSentence.objects.filter(corpus=sentence.corpus_id, document=sentence.document)
    texts, at = near.order_by("position").values_list("text", flat=True), sentence.position
    before = texts.filter(position__range=(at - CONTEXT_SENTENCES, at - 1))
    after = texts.filter(position__range=(at + 1, at + CONTEXT_SENTENCES))
    return _json({"previous": " ".join(before), "next": " ".join(after)})


def readings(request: HttpRequest, study_id: int, item_id: int) -> HttpResponse:
    """What each label would mean with the verb that the judge has typed."""
    study = require_member(request, study_id, Role.JUDGE).study
    example = _occurrence(study, item_id).example()
    example.verb = request.GET.get("verb", "").strip().lower() or example.verb
    return _json(study.task.readings(example))


def _occurrence(study: Study, alias: int) -> Occurrence:
    return get_object_or_404(study.items, pk=real_item(study, alias)).occurrence


def _own_answers(member: Member) -> QuerySet[Judgment]:
    """Of every round, and not practice."""
    answers = member.own_judgments().exclude(action=Action.UNDO)
    return answers.exclude(item__purpose=Purpose.PRACTICE).select_related("item__occurrence")


def _changeable(member: Member) -> QuerySet[Judgment]:
    answers = _own_answers(member).filter(round=F("item__round"))
    return answers.none() if member.study.is_archived or member.excluded_at else answers


def _as_given(own: Judgment, study: Study) -> dict[str, Any]:
    label, detail = study.history.at().answer(own.label, own.detail, own.scheme_version)
    given = {
        "action": own.action,
        "label": label,
        "detail": detail,
        "unsure": own.is_unsure,
        "comment": own.comment,
        "verb": own.verb,
    }
    return {"item": shown_to_judge(own.item, study), "given": given}


def _guidelines(member: Member) -> str:
    return member.study.current_guidelines().page(get_language() or "")


def _json(body: dict[str, Any], status: int = 200) -> HttpResponse:
    return HttpResponse(orjson.dumps(body), content_type="application/json", status=status)
