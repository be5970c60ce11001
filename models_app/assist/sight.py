"""Blindness for predictions, whose candidates may be items of any study, or not yet of any."""

from collections import defaultdict
from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotate.blindness import hidden_from, reveal
from annotate.bulk import id_list, insert_rows
from annotate.models import Corpus, Item, Member, Sighting, Study
from models_app.models import Glimpse, Prediction


def owed_items(member: Member) -> list[QuerySet[Item]]:
    """What this person has yet to label, in each study of the same task where they are judging."""
    judging = Member.objects.filter(
        user=member.user_id, is_judging=True, study__task_name=member.study.task_name
    )
    return [hidden_from(each) for each in judging]


def owes_items_of(member: Member, corpus: Corpus) -> bool:
    return any(items.filter(occurrence__corpus=corpus).exists() for items in owed_items(member))


def refuse_if_owing(member: Member, corpus: Corpus) -> None:
    if owes_items_of(member, corpus):
        raise PermissionDenied(
            "This would show you labels of items that you have yet to label, here or in another "
            "study. Finish them, or choose “Stop judging” on that study's overview."
        )


def visible_predictions(member: Member, predictions: QuerySet[Prediction]) -> QuerySet[Prediction]:
    """Narrow them before any search or count, which would give a hidden label away too."""
    for items in owed_items(member):
        predictions = predictions.filter(~Exists(items.filter(occurrence=OuterRef("occurrence"))))
    return predictions


@transaction.atomic
def note_seen(member: Member, occurrence_ids: Collection[int]) -> None:
    """They are about to be shown these candidates' labels."""
    ids, user = id_list(occurrence_ids), member.user_id
    known = Glimpse.objects.filter(user=user, occurrence__in=ids)
    new = set(occurrence_ids).difference(known.values_list("occurrence", flat=True))
    insert_rows(Glimpse, [{"user_id": user, "occurrence_id": pk} for pk in new])
    by_study = defaultdict(list)
    for study, item in Item.objects.filter(occurrence__in=ids).values_list("study", "pk"):
        by_study[study].append(item)
    for each in Member.objects.filter(user=user, study__in=by_study):
        reveal(each, by_study[each.study_id])


def carry_glimpses_over(study: Study, occurrence_ids: list[int]) -> None:
    """These candidates have just become items."""
    ids = id_list(occurrence_ids)
    member_of = dict(study.members.values_list("user", "pk"))
    glimpses = Glimpse.objects.filter(occurrence__in=ids).values_list("user", "occurrence")
    if seen := {(user, pk) for user, pk in glimpses if user in member_of}:
        item_of = dict(study.items.filter(occurrence__in=ids).values_list("occurrence", "pk"))
        insert_rows(Sighting, [{"member_id": member_of[u], "item_id": item_of[o]} for u, o in seen])
        Member.objects.filter(user__in={user for user, _ in seen}).update(was_shown_labels=True)
