"""Changes to a study that say what they would do, and wait for a yes. Pages and the API use these.

Each raises `annotate.confirming.Unconfirmed` until the request has been confirmed.
"""

from copy import copy
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotate.confirming import confirm, confirming_gold, gold_change
from annotate.items import slots
from annotate.items.gold import gold_count_after
from annotate.items.removing import unlabelled
from annotate.models import Job, Member, ModelJudge, ModelLabel, Purpose, Role
from annotate.studies import people, rounds, undoing
from annotate.studies import set_aside as aside
from annotate.studies.setup import change_settings
from annotate.wording import plural
from nomint.errors import InputError


def save_settings(request: HttpRequest, member: Member, **chosen: Any) -> Job | None:
    study, changed = member.study, copy(member.study)
    for name, value in chosen.items():
        setattr(changed, name, value)
    if (changed.judges_per_item, changed.gold_rule) != (study.judges_per_item, study.gold_rule):
        after = gold_count_after(changed, study.items.all())
        confirm(request, "Save the settings", gold_change(study.gold_count, after))
    if changed.quota == study.quota:
        return change_settings(member, **chosen)
    # Items that go to every judge wait only for those who are short of the quota.
    with confirming_gold(request, [study.pk], "Save the settings"):
        return change_settings(member, **chosen)


def set_aside(request: HttpRequest, member: Member, purpose: str, count: int) -> None:
    action = f"Set {plural(count, 'item')} aside"
    with confirming_gold(request, [member.study_id], action, "You can put them back later."):
        aside.set_aside(member, Purpose(purpose), count)


def put_back(request: HttpRequest, member: Member, item_id: int) -> None:
    with confirming_gold(request, [member.study_id], "Put the item back"):
        aside.put_back(member, item_id)


def start_round(request: HttpRequest, member: Member, name: str, again: str) -> Job:
    study = member.study
    rounds.check_round(study, again)
    after = gold_count_after(study, rounds.items_for(study, again), votes="none")
    effects = gold_change(study.gold_count, after), *rounds.who_can_take_part(study, again)
    confirm(request, "Start a new round", *effects)
    return rounds.start_round(member, name, again)


def remove_round(request: HttpRequest, member: Member, round_id: int) -> Job:
    study = member.study
    empty = get_object_or_404(study.rounds, pk=round_id)
    rounds.check_removable(empty)
    after = gold_count_after(study, empty.items.all(), votes="last")
    effect = "Its items go back to the rounds in which they were last answered."
    confirm(request, f"Remove {empty.name}", gold_change(study.gold_count, after), effect)
    return rounds.start_removal(member, empty)


def take_back_draw(request: HttpRequest, member: Member, draw_id: int) -> Job:
    study = member.study
    draw = get_object_or_404(study.draws, pk=draw_id, size__gt=0)
    going = unlabelled(study.items.filter(draw=draw))
    count, with_gold = going.count(), going.exclude(gold="").count()
    kept = draw.item_count - count
    if kept and not count:
        raise InputError("Every item of that draw has been answered or decided, so they all stay.")
    model_labels = ModelLabel.objects.filter(item__in=going).count()
    confirm(
        request,
        f"Take back the draw from “{draw.corpus}”",
        f"The {count:,} items that nobody has answered or decided leave the study.",
        f"Model judges lose their {model_labels:,} labels for them." if model_labels else "",
        f"The other {kept:,} stay." if kept else "",
        gold_change(study.gold_count, study.gold_count - with_gold),
    )
    return undoing.start_taking_back(member, draw)


def delete_study(request: HttpRequest, member: Member) -> Job:
    study = member.study
    undoing.check_deletable(study)
    effect = (
        f"Its {plural(study.item_count, 'item')}, guidelines, decisions and runs are deleted "
        "for good. Its corpora stay."
    )
    judges = study.model_judges.all()
    is_paid_for = judges.filter(origin=ModelJudge.Origin.LANGUAGE_MODEL).exists()
    confirm(
        request,
        f"Delete “{study}”",
        effect,
        "Its model judges are deleted too, with their labels." if judges else "",
        "To get a language model’s replies back you would pay again." if is_paid_for else "",
    )
    return undoing.start_deletion(member)


def require_person(member: Member, member_id: int) -> Member:
    return get_object_or_404(member.study.members, pk=member_id, is_active=True, user__isnull=False)


def remove_member(request: HttpRequest, member: Member, person: Member) -> None:
    effect = "Their labels stay, and the items that they held go back to the others."
    with confirming_gold(request, [member.study_id], f"Remove {person.name}", effect):
        people.remove_member(member, person)


def admit(request: HttpRequest, person: Member) -> None:
    with confirming_gold(request, [person.study_id], f"Let {person.name} judge"):
        slots.choose_judging(person, True)


def change_role(request: HttpRequest, member: Member, person: Member, role: Role) -> None:
    with confirming_gold(request, [member.study_id], f"Change the role of {person.name}"):
        people.change_role(member, person, role)
