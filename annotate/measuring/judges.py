"""Who judged: their names, their pace, and the counts that a data card or a paper gives."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from annotate.models import CrowdWorker, EarlierBatch, Judgment, Member, Standing, Study


@dataclass(frozen=True)
class JudgeCounts:
    excluded: int
    excluded_labels: int
    failed_practice: int
    workers: int
    """Those who consented through a crowd link, with the excluded and those who failed."""
    finished_workers: int
    declined: int
    """How often a consent page was declined. One person may have done so twice."""
    quotas: list[int]
    consents: dict[tuple[int, int], int]
    """By link id and version, how many workers agreed to that text."""


def judge_names(study: Study) -> dict[int, str]:
    """By member id."""
    names = study.members.values_list("pk", "user__username", "imported_name")
    return {pk: username or imported for pk, username, imported in names}


def median_seconds(milliseconds: Sequence[int]) -> float:
    import numpy as np

    return float(np.median(milliseconds)) / 1000


def judge_counts(study: Study) -> JudgeCounts:
    workers = CrowdWorker.objects.filter(link__study=study)
    earlier = EarlierBatch.objects.filter(link__study=study)
    agreed = [
        row for each in (workers, earlier) for row in each.values_list("link", "consent__version")
    ]
    excluded = study.members.exclude(excluded_at=None)
    labels = Judgment.objects.filter(member__in=excluded, standing=Standing.EXCLUDED)
    return JudgeCounts(
        excluded=excluded.count(),
        excluded_labels=labels.filter(is_current=True).count(),
        failed_practice=study.members.filter(practice=Member.Practice.FAILED).count(),
        workers=workers.count(),
        finished_workers=workers.exclude(member__finished_at=None).count(),
        declined=sum(study.crowd_links.values_list("declined_count", flat=True)),
        quotas=sorted(filter(None, set(workers.values_list("member__quota", flat=True)))),
        consents=dict(Counter(agreed)),
    )
