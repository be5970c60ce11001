"""Blindness for predictions, which are about candidates that may or may not be items yet."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, QuerySet

from annotate.blindness import hidden_from, reveal
from annotate.bulk import insert_rows
from annotate.models import Member, Sighting, Study
from annotate.studies.tally import locked
from models_app.models import Glimpse, Prediction


def visible_predictions(member: Member, predictions: QuerySet[Prediction]) -> QuerySet[Prediction]:
    """Narrow them before any search or count, which would give a hidden label away too."""
    if not member.is_judging:
        return predictions
    hidden = hidden_from(member).filter(occurrence=OuterRef("occurrence"))
    return predictions.filter(~Exists(hidden))


def note_seen(member: Member, occurrence_ids: Collection[int]) -> None:
    """They are about to be shown these candidates' labels."""
    items = member.study.items.filter(occurrence__in=occurrence_ids)
    glimpses = Glimpse.objects.filter(member=member, occurrence__in=occurrence_ids)
    with locked(member.study_id):
        item_of = dict(items.values_list("occurrence", "pk"))
        reveal(member, item_of.values())
        new = set(occurrence_ids).difference(item_of, glimpses.values_list("occurrence", flat=True))
        insert_rows(Glimpse, [{"member_id": member.pk, "occurrence_id": pk} for pk in new])


def carry_glimpses_over(study: Study, occurrence_ids: Collection[int]) -> None:
    """These candidates have just become items."""
    glimpses = Glimpse.objects.filter(member__study=study, occurrence__in=occurrence_ids)
    if seen := list(glimpses.values_list("member", "occurrence")):
        items = study.items.filter(occurrence__in=occurrence_ids)
        item_of = dict(items.values_list("occurrence", "pk"))
        Sighting.objects.bulk_create(
            [Sighting(member_id=member, item_id=item_of[pk]) for member, pk in seen]
        )
        study.members.filter(pk__in={member for member, _ in seen}).update(was_shown_labels=True)
        glimpses.delete()
