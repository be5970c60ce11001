"""Whether a study can finish without its researcher."""

from django.db.models import Exists, F, OuterRef

from annotate.models import Action, Judgment, Status, Study


def stranded_count(study: Study) -> int:
    """How many items are left open once no present judge has anything more to label."""
    answers = Judgment.objects.filter(
        member=OuterRef("pk"),
        item=OuterRef(OuterRef("pk")),
        round=OuterRef(OuterRef("round")),
        is_current=True,
    ).exclude(action=Action.UNDO)
    yet_to_answer = study.members.filter(~Exists(answers), is_judging=True)
    unfinished = study.items.filter(status=Status.OPEN, votes__lt=F("slots"))
    return 0 if unfinished.filter(Exists(yet_to_answer)).exists() else unfinished.count()
