"""What each judge did, for deciding whom to pay and whom to exclude."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from functools import partial
from statistics import median

from django.db.models import Max, QuerySet
from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404

from annotate.access import with_site_role
from annotate.bulk import BATCH_SIZE
from annotate.crowds.endings import progress_of
from annotate.downloads import download
from annotate.items.practice import check_scores
from annotate.measuring.judges import median_seconds
from annotate.models import Action, CrowdLink, EarlierBatch, Judgment, Member, Standing, Study
from nomint.tables.writing import write_table

# An answer that took longer had a break in it, and counts as this long.
LONGEST_ACTIVE_MILLISECONDS = 120_000
# Fewer answers than this say little about a judge.
FEWEST_TO_WARN_OF = 5
FAST_SECONDS = 1.0
FAST_SHARE_OF_USUAL = 1 / 3
UNIFORM_SHARE = 0.9
UNIFORM_CHANCE = 0.01
FILES = ("work", "approve")


@dataclass
class Work:
    member: int
    name: str
    platform_id: str
    link: str
    progress: str
    quota: int | None
    labels: int
    earlier_labels: int
    skips: int
    active_seconds: int
    elapsed_seconds: int | None
    median_seconds: float | None
    practice_right: int
    practice_answered: int
    checks_right: int
    checks: int
    warnings: list[str]
    is_excluded: bool
    exclusion_reason: str
    logins: int | None
    consent_version: int | None
    consented_at: datetime | None
    answers: dict[str, str]

    @property
    def is_to_approve(self) -> bool:
        return bool(self.platform_id) and self.progress == "finished" and not self.is_excluded


@dataclass
class Habits:
    active_milliseconds: int = 0
    times: "array[int]" = field(default_factory=lambda: array("i"))
    labels: Counter[str] = field(default_factory=Counter)


def work_of_judges(study: Study) -> list[Work]:
    """Every judge, and each researcher who has answered, in the order in which they joined."""
    habits = _habits(study, Judgment.objects.all())
    all_labels = sum((each.labels for each in habits.values()), Counter[str]())
    rows = _rows(study, study.members.exclude(user=None), habits)
    usual = median([row.median_seconds for row in rows if row.median_seconds is not None] or [0])
    too_fast = max(FAST_SECONDS, FAST_SHARE_OF_USUAL * usual)
    for row in rows:
        own = habits.get(row.member, Habits())
        row.warnings = _warnings(row, own, too_fast, all_labels, len(study.task.labels))
    return rows


def work_of(judge: Member) -> Work | None:
    """Without warnings, which take reading all the other judges' work."""
    study = judge.study
    rows = _rows(study, study.members.filter(pk=judge.pk), _habits(study, judge.judgments.all()))
    return rows[0] if rows else None


def work_file(study: Study, name: str, link_id: int = 0) -> FileResponse:
    """Of all judges, or of one link's, since a platform approves one batch at a time."""
    if name not in FILES:
        raise Http404
    rows = work_of_judges(study)
    if link_id:
        rows = _of_link(rows, get_object_or_404(study.crowd_links, pk=link_id))
    if name == "approve":
        # Bare, with no header or byte order mark, so that all of it can be pasted into a platform.
        ids = "".join(f"{row.platform_id}\n" for row in rows if row.is_to_approve)
        return download("approve.csv", lambda file: file.writelines([ids.encode()]))
    cells = [
        vars(row)
        | {"warnings": " ".join(row.warnings)}
        | {f"question: {question}": answer for question, answer in row.answers.items()}
        for row in rows
    ]
    columns = [each.name for each in fields(Work) if each.name != "answers"]
    columns += dict.fromkeys(f"question: {question}" for row in rows for question in row.answers)
    return download("work.csv", partial(write_table, columns, cells, "csv"))


def _of_link(rows: list[Work], link: CrowdLink) -> list[Work]:
    """Whoever has gone on to another link has the progress, labels and consent that they had."""
    present = set(link.workers.values_list("member", flat=True))
    left = {batch.worker_id: batch for batch in link.earlier_batches.select_related("consent")}
    before = EarlierBatch.objects.filter(worker__in=left).order_by("pk")
    earlier_labels, totals = {}, dict[int, int]()
    for worker, link_id, label_count in before.values_list("worker", "link", "label_count"):
        if link_id == link.pk:
            earlier_labels[worker] = totals.get(worker, 0)
        totals[worker] = label_count
    found = []
    for row in rows:
        if row.member in present:
            found.append(row)
        elif batch := left.get(row.member):
            as_it_was = replace(
                row,
                link=link.name,
                progress="finished" if batch.finished_at else "unfinished",
                quota=None,
                labels=batch.label_count,
                earlier_labels=earlier_labels[row.member],
                skips=batch.skip_count,
                consent_version=batch.consent.version,
                consented_at=batch.consented_at.replace(microsecond=0),
            )
            found.append(as_it_was)
    return found


def _habits(study: Study, judgments: QuerySet[Judgment]) -> dict[int, Habits]:
    answers = judgments.filter(round__study=study, round__source="")
    said = study.history.at().in_sql()
    columns = answers.values_list(
        "member", "action", "standing", "is_current", "milliseconds", said
    )
    habits = defaultdict[int, Habits](Habits)
    for member, action, standing, is_current, milliseconds, label in columns.iterator(BATCH_SIZE):
        own = habits[member]
        own.active_milliseconds += min(milliseconds or 0, LONGEST_ACTIVE_MILLISECONDS)
        if is_current and action == Action.LABEL and standing != Standing.PRACTICE:
            if label:
                own.labels[label] += 1
            if milliseconds:
                own.times.append(milliseconds)
    return dict(habits)


def _rows(study: Study, members: QuerySet[Member], habits: dict[int, Habits]) -> list[Work]:
    checks = check_scores(study)
    last_answers = dict(members.values_list("pk").annotate(Max("judgments__created")))
    batches = EarlierBatch.objects.filter(link__study=study).order_by("pk")
    earlier_labels = dict(batches.values_list("worker", "label_count"))
    rows = []
    for member in members.select_related("user", "worker__link", "worker__consent").order_by("pk"):
        if member.pk in habits or member.excluded_at or not with_site_role(member).is_researcher:
            own = habits.get(member.pk, Habits())
            row = _row(member, own, checks.get(member.pk, (0, 0)), last_answers.get(member.pk))
            row.earlier_labels = earlier_labels.get(member.pk, 0)
            rows.append(row)
    return rows


def _row(member: Member, own: Habits, checks: tuple[int, int], last: datetime | None) -> Work:
    worker = getattr(member, "worker", None)
    elapsed = (last - member.joined).total_seconds() if last and worker else None
    active = own.active_milliseconds / 1000
    return Work(
        member=member.pk,
        name=member.name,
        platform_id=worker.platform_id if worker else "",
        link=worker.link.name if worker else "",
        progress=progress_of(member) if worker else "invited",
        quota=member.quota or member.study.quota,
        labels=member.label_count,
        earlier_labels=0,
        skips=member.skip_count,
        # The browser reports each answer's time, so the server's clock caps their sum.
        active_seconds=round(active if elapsed is None else min(active, elapsed)),
        elapsed_seconds=None if elapsed is None else round(elapsed),
        median_seconds=round(median_seconds(own.times), 2) if own.times else None,
        practice_right=member.practice_right,
        practice_answered=member.practice_answered,
        checks_right=checks[0],
        checks=checks[1],
        warnings=[],
        is_excluded=member.excluded_at is not None,
        exclusion_reason=member.exclusion_reason,
        logins=worker and worker.login_count,
        consent_version=worker and worker.consent.version,
        consented_at=worker and worker.consented_at.replace(microsecond=0),
        answers=worker.answers if worker else {},
    )


def _warnings(
    row: Work, own: Habits, too_fast: float, all_labels: Counter[str], label_count: int
) -> list[str]:
    warnings = []
    if row.labels >= FEWEST_TO_WARN_OF:
        by_clock = None if row.elapsed_seconds is None else row.elapsed_seconds / row.labels
        if any(pace is not None and pace < too_fast for pace in (row.median_seconds, by_clock)):
            warnings.append("fast")
        if _is_uniform(own.labels, all_labels - own.labels, label_count):
            warnings.append("uniform")
    if row.skips >= FEWEST_TO_WARN_OF and row.skips > row.labels:
        warnings.append("skips")
    return warnings


def _is_uniform(own: Counter[str], others: Counter[str], label_count: int) -> bool:
    """Where one label is nearly always right, giving it nearly always is no sign of anything."""
    from scipy.special import bdtrc

    for label, count in own.most_common(1):
        usual_share = (others[label] + 1) / (others.total() + label_count)
        chance = bdtrc(count - 1, own.total(), usual_share)
        return bool(count >= UNIFORM_SHARE * own.total() and chance < UNIFORM_CHANCE)
    return False
