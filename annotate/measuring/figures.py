"""A study's agreement figures, kept so that a large study opens as fast as a small one."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.urls import reverse
from django.utils import timezone

from annotate.items.blindness import hidden_from
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.measuring.judges import judge_names
from annotate.measuring.rounds import headline_among, whole_rounds
from annotate.models import AgreementFigures, Job, Judgment, Level, Member, Round, Study

# Up to this many judgments are measured while the page waits, in about a tenth of a second.
MOST_MEASURED_AT_ONCE = 20_000
# While judges work, a large study is always out of date. This keeps a worker from chasing it.
PAUSE_BETWEEN_JOBS = timedelta(minutes=1)
# A breakdown of fewer votes than this can give one of them away.
FEWEST_TO_HIDE_AMONG = 20

Figures = dict[str, Any]
"""`nomint.agreement.summary.Summary` as plain data, with `paper_kappa` and `over_time`."""


@dataclass(frozen=True)
class RoundAgreement:
    round: Round
    figures: Figures
    """On the randomly sampled items. These are the ones to report."""
    all_items: Figures | None
    """The same on every item, where a model's opinion chose some."""
    level: str = Level.CURRENT
    left_out: int = 0
    """How many votes are too coarse for that level."""

    @property
    def kappa(self) -> Figures:
        estimate: Figures = self.figures["coefficients"]["kappa"]
        return estimate


@dataclass(frozen=True)
class StudyAgreement:
    rounds: list[RoundAgreement]
    """Those that have votes, oldest first."""
    judge_names: dict[int, str]
    """By member id, which is how the figures name judges."""
    computed: datetime | None
    is_stale: bool
    job: Job | None
    """The job that is bringing stale figures up to date, or has just failed to."""

    @property
    def latest(self) -> RoundAgreement | None:
        """The round to report."""
        headline = headline_among({each.round: each.kappa["items"] > 0 for each in self.rounds})
        return next((each for each in self.rounds if each.round == headline), None)

    def of_round(self, round_id: int) -> RoundAgreement | None:
        return next((each for each in self.rounds if each.round.pk == round_id), None)


def study_agreement(
    study: Study, *, viewer: Member | None = None, wait: bool = False, level: str = ""
) -> StudyAgreement:
    """Agreement in each round, on independent votes only.

    A large study gives its last figures and queues new ones, unless `wait`, which is for jobs.
    A `viewer` who has items left to label gets no breakdown that is small enough to show a vote.
    """
    stored, job = current_figures(study, wait)
    measured = stored.rounds if stored else []
    by_round = {each["id"]: each.get("levels", {}).get(level) or each for each in measured}
    rounds = [
        RoundAgreement(
            each,
            found["random"],
            found.get("all"),
            found.get("level", Level.CURRENT),
            found.get("left_out", 0),
        )
        for each in whole_rounds(study)
        if (found := by_round.get(each.pk))
    ]
    if viewer:
        _withhold_telling_figures(rounds, viewer)
    return StudyAgreement(
        rounds=rounds,
        judge_names=judge_names(study),
        computed=stored.computed if stored else None,
        is_stale=stored is None or stored.revision < study.revision,
        job=job,
    )


def current_figures(study: Study, wait: bool = False) -> tuple[AgreementFigures | None, Job | None]:
    study.refresh_from_db(fields=["revision", "vote_count", "task_name"])
    stored = AgreementFigures.objects.filter(study=study).first()
    if stored and stored.revision >= study.revision:
        return stored, None
    judgments = Judgment.objects.filter(round__study=study)
    if wait or not judgments.values("pk")[MOST_MEASURED_AT_ONCE:].exists():
        return _recompute(study), None
    job = study.jobs.filter(kind="agreement").last()
    if not job or (job.finished_at and timezone.now() - job.finished_at > PAUSE_BETWEEN_JOBS):
        key, arguments = f"agreement:{study.pk}", {"study_id": study.pk}
        job = enqueue("agreement", "Measure agreement", arguments, study=study, unique_key=key)
    return stored, None if job.state == Job.State.DONE else job


def run_measurement(attempt: Attempt, study_id: int) -> str:
    current_figures(Study.objects.get(pk=study_id), wait=True)
    return reverse("agreement", args=[study_id])


def _recompute(study: Study) -> AgreementFigures:
    # NumPy loads on the first visit rather than when the site starts.
    from annotate.measuring.summary import measure

    rounds = []
    for each in whole_rounds(study):
        if figures := measure(study, each):
            others = (level for level in study.history.levels if level != figures["level"])
            levels = {
                level.value: measure(study, each, study.history.at(level)) for level in others
            }
            rounds.append(figures | {"levels": levels})
    # The revision is from before the votes were read, so a label that came meanwhile is not missed.
    stored = AgreementFigures(
        study=study, revision=study.revision, vote_count=study.vote_count, rounds=rounds
    )
    AgreementFigures.objects.bulk_create(
        [stored],
        update_conflicts=True,
        unique_fields=["study"],
        update_fields=["revision", "vote_count", "rounds", "computed"],
    )
    return stored


def _withhold_telling_figures(rounds: list[RoundAgreement], viewer: Member) -> None:
    telling: list[tuple[Figures, str]] = []
    for each in rounds:
        for figures in filter(None, (each.figures, each.all_items)):
            sizes = [(figures, "per_label", figures["items"])]
            sizes += [(judge, "shares", judge["votes"]) for judge in figures["per_judge"]]
            sizes += [(pair, "confusion", pair["cohen"]["items"]) for pair in figures["pairs"]]
            telling += [(part, key) for part, key, size in sizes if size < FEWEST_TO_HIDE_AMONG]
    if telling and hidden_from(viewer).exists():
        for part, key in telling:
            part[key] = None
