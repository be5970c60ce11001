"""Whether a study can finish without its researcher."""

from django.db.models import Exists, F, OuterRef

from annotate.blindness import has_answered
from annotate.models import Status, Study


def stranded_count(study: Study) -> int:
    """How many items are left open once no present judge has anything more to label."""
    answered = has_answered(OuterRef("pk"), OuterRef(OuterRef("pk")), OuterRef(OuterRef("round")))
    yet_to_answer = study.members.filter(~answered, is_judging=True)
    unfinished = study.items.filter(status=Status.OPEN, votes__lt=F("slots"))
    return 0 if unfinished.filter(Exists(yet_to_answer)).exists() else unfinished.count()
