"""Blindness for predictions, whose candidates may be items of any study, or not yet of any."""

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet

from annotate.blindness import hidden_from
from annotate.models import Corpus, Item, Member
from models_app.models import Prediction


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
