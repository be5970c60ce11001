"""An item's page, and the queue that steps through those in dispute."""

from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html

from annotate.access import require_member
from annotate.adjudication.decisions import StaleDecision, decide
from annotate.adjudication.history import history
from annotate.feedback import errors_on
from annotate.items.blindness import open_labels, visible
from annotate.measuring.advice import advice
from annotate.models import Action, Decision, Item, Member, Role
from annotate.paging import number_in
from nomint.schemes.scheme import LONGEST_NAME, Label
from nomint.task import Task

# No label has a tab in it, so neither of these can be taken for one.
SEPARATOR = "\t"
EXCLUDE = f"{SEPARATOR}exclude"


class Choice(NamedTuple):
    label: Label
    value: str
    key: str
    reading: str


class DecisionForm(forms.Form):
    version = forms.IntegerField()
    scheme = forms.IntegerField(required=False)
    # The pressed button: a label, a label and a subtype with SEPARATOR between them, or EXCLUDE.
    choice = forms.CharField(max_length=2 * LONGEST_NAME + 1, strip=False)
    flag = forms.BooleanField(required=False)
    verb = forms.CharField(max_length=100, required=False)
    reason = forms.CharField(max_length=2000, required=False)


def queue(request: HttpRequest, study_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    waiting = visible(member, member.study.items.filter(needs_review=True)).order_by("pk")
    after = number_in(request, "after")
    if following := waiting.filter(pk__gt=after).first():
        return redirect(f"{following.get_absolute_url()}?queue")
    context = {"member": member, "study": member.study, "passed_over": waiting.exists()}
    return render(request, "adjudication/queue_end.html", context)


def item(request: HttpRequest, study_id: int, item_id: int) -> HttpResponse:
    member = require_member(request, study_id, Role.RESEARCHER)
    found = get_object_or_404(member.study.items.select_related("occurrence"), pk=item_id)
    in_queue = "queue" in request.GET
    form = DecisionForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            decision = _decide(member, found, form.cleaned_data)
            # One key decides and moves on, so a slip needs a way back.
            saved = format_html(
                'Your decision on <a href="{}">{}</a> is saved: {}.',
                request.get_full_path(),
                found.occurrence.lemmas,
                f"{decision.label} {decision.detail}".strip() or "taken out of the study",
            )
            messages.success(request, saved)
            if in_queue:
                return redirect(f"{reverse('adjudicate', args=[study_id])}?after={found.pk}")
            return redirect(found)

    context = {"member": member, "study": member.study, "item": found, "form": form}
    context |= {"in_queue": in_queue, "occurrence": found.occurrence}
    if not in_queue:
        context["following"] = member.study.items.filter(pk__gt=item_id).order_by("pk").first()
    if open_labels(member, found):
        context |= _evidence(member, found)
    return render(request, "adjudication/item.html", context, status=409 if form.errors else 200)


def _decide(member: Member, item: Item, chosen: dict[str, Any]) -> Decision:
    study = member.study
    if chosen["scheme"] not in (None, study.scheme_version):
        raise StaleDecision("The labels have changed. Your decision was not saved: decide again.")
    label, _, detail = chosen["choice"].partition(SEPARATOR)
    if label and chosen["flag"] and not detail:
        detail = study.task.label_named(label).flag or study.task.flag
    return decide(
        member,
        item.pk,
        chosen["version"],
        label,
        detail=detail,
        verb=chosen["verb"],
        reason=chosen["reason"],
    )


def _choices(task: Task, readings: dict[str, str]) -> list[Choice]:
    """One for each subtype. Those have digits for keys, where no other choice has."""
    subtyped = [label for label in task.labels if label.details]
    has_digits = len(subtyped) == 1 and not any(label.key.isdigit() for label in task.labels)
    choices = []
    for label in task.labels:
        if not label.details:
            choices.append(Choice(label, label.name, label.key, readings[label.name]))
        for number, detail in enumerate(label.details, 1):
            value, key = f"{label.name}{SEPARATOR}{detail}", str(number) if has_digits else ""
            choices.append(Choice(label, value, key, detail))
    return choices


def _evidence(member: Member, item: Item) -> dict[str, Any]:
    task = member.study.task
    judgments = list(item.judgments.select_related("member__user", "round").order_by("pk"))
    return {
        "is_shown": True,
        "votes": [
            judgment
            for judgment in judgments
            if judgment.is_current
            and judgment.action != Action.UNDO
            and (judgment.round_id == item.round_id or judgment.round.source)
        ],
        "advice": advice(member.study, [item.pk]).get(item.pk) if len(judgments) > 1 else None,
        "history": history(item, judgments),
        "choices": _choices(task, task.readings(item.example())),
        "exclude": EXCLUDE,
        "verb": item.example().verb,
    }
