"""All the figures of one round, as plain data for JSON."""

from dataclasses import asdict
from typing import Any

from annotate.items.practice import check_scores
from annotate.measuring.ratings import Votes, read_votes
from annotate.measuring.rounds import reported_labels, unreadable_count
from annotate.models import Judgment, Round, Study
from annotate.models.schemes import Labels
from nomint.agreement.breakdowns import Period, over_time
from nomint.agreement.coefficients import kappa
from nomint.agreement.dawid_skene import DawidSkene, dawid_skene
from nomint.agreement.summary import summarise
from nomint.task import Task

# As many as a heat map can show. A crowd has millions of pairs, most with an item or two.
MOST_PAIRED_JUDGES = 16


def measure(study: Study, round_: Round, labels: Labels | None = None) -> dict[str, Any] | None:
    """None for a round with no votes. Without `labels`, it is at the level to report."""
    labels = labels or reported_labels(study, round_)
    votes = read_votes(round_, labels)
    if not len(votes.items):
        return None
    model = dawid_skene(votes.ratings) if round_.has_named_judges else None
    checks = check_scores(study)
    scopes = {"random": votes.on_random_items()}
    if not votes.is_random.all():
        scopes["all"] = votes
    return {
        "id": round_.pk,
        "level": labels.level.value,
        "left_out": unreadable_count(round_, labels),
        **{
            name: _figures(labels.task, round_, kept, model, checks)
            for name, kept in scopes.items()
        },
        "model": model
        and {
            "judges": votes.ratings.judge_names,
            "shares": model.shares.tolist(),
            "confusion": model.confusion.tolist(),
        },
    }


def _figures(
    task: Task,
    round_: Round,
    votes: Votes,
    model: DawidSkene | None,
    checks: dict[int, tuple[int, int]],
) -> dict[str, Any]:
    ratings = votes.ratings
    summary = summarise(
        ratings, model, MOST_PAIRED_JUDGES, has_named_judges=round_.has_named_judges
    )
    figures = asdict(summary)
    for judge in figures["per_judge"]:
        right, answered = checks.get(judge["judge"], (0, 0))
        judge.update(seconds=votes.seconds.get(judge["judge"]), checks=answered, checks_right=right)
    paper_labels = task.paper_labels
    has_more_labels = set() < set(paper_labels) < set(ratings.label_names)
    periods = [] if round_.source else over_time(ratings, votes.items, votes.last_judgments)
    return figures | {
        "paper_labels": list(paper_labels),
        "paper_kappa": asdict(kappa(ratings.among(paper_labels))) if has_more_labels else None,
        "over_time": _dated(periods),
    }


def _dated(periods: list[Period]) -> list[dict[str, Any]]:
    """Judgments' ids stand in for times, so that only the ends of each period have to be dated."""
    ends = [end for period in periods for end in (period.start, period.end)]
    times = dict(Judgment.objects.filter(pk__in=ends).values_list("pk", "created"))
    return [
        {
            "start": times[period.start].isoformat(),
            "end": times[period.end].isoformat(),
            "kappa": asdict(period.kappa),
        }
        for period in periods
    ]
