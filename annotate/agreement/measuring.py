"""Read a round's independent votes and compute all its figures, as plain data for JSON."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from django.db.models import Count, F, IntegerField, Q
from django.db.models.functions import Cast, Coalesce

from annotate.agreement.rounds import IS_INDEPENDENT
from annotate.bulk import batches
from annotate.models import Judgment, Purpose, Round, Standing, Study
from nomint.agreement.breakdowns import over_time
from nomint.agreement.coefficients import kappa
from nomint.agreement.dawid_skene import DawidSkene, dawid_skene
from nomint.agreement.ratings import Codes, Mask, Ratings
from nomint.agreement.summary import summarise

# As many as a heat map can show. A crowd has millions of pairs, most with an item or two.
MOST_PAIRED_JUDGES = 16


@dataclass(frozen=True)
class Votes:
    """`ratings` names items and judges by id. The arrays have an entry per vote."""

    ratings: Ratings
    judgment_ids: Codes
    milliseconds: Codes
    is_random: Mask


def measure(study: Study, round_: Round) -> dict[str, Any] | None:
    """None for a round with no votes."""
    votes = _read_votes(study, round_)
    if votes is None:
        return None
    ratings = votes.ratings
    model = dawid_skene(ratings)
    habits = _habits(study, votes)
    scopes = {"random": votes.is_random}
    if not votes.is_random.all():
        scopes["all"] = np.ones_like(votes.is_random)
    return {
        "id": round_.pk,
        **{
            name: _figures(study, round_, votes, kept, model, habits)
            for name, kept in scopes.items()
        },
        "model": model
        and {
            "judges": ratings.judge_names,
            "shares": model.shares.tolist(),
            "confusion": model.confusion.tolist(),
        },
    }


def _read_votes(study: Study, round_: Round) -> Votes | None:
    rows = round_.judgments.filter(IS_INDEPENDENT).values_list(
        "pk",
        "item",
        "member",
        Coalesce("milliseconds", 0),
        # As a number, since converting millions of booleans would double the time.
        Cast("item__is_random", IntegerField()),
        "label",
    )
    known = study.task.label_names
    codes = {name: code for code, name in enumerate(known)}
    blocks = []
    for batch in batches(rows.iterator(chunk_size=10_000), 10_000):
        *numbers, labels = zip(*batch, strict=True)
        coded = [codes.setdefault(label, len(codes)) for label in labels]
        blocks.append(np.array([*numbers, coded], dtype=np.intp))
    if not blocks:
        return None
    judgment_ids, items, members, milliseconds, is_random, label = np.hstack(blocks)
    names = list(codes)
    if len(names) > len(known):
        # An imported scheme of its own has no use for the task's labels.
        used = sorted(np.unique(label).tolist(), key=names.__getitem__)
        places = np.zeros(len(names), dtype=np.intp)
        places[used] = np.arange(len(used))
        names, label = [names[code] for code in used], places[label]
    item_ids, item = np.unique(items, return_inverse=True)
    member_ids, judge = np.unique(members, return_inverse=True)
    ratings = Ratings(item_ids.tolist(), member_ids.tolist(), names, item, judge, label)
    return Votes(ratings, judgment_ids, milliseconds, is_random.astype(bool))


def _figures(
    study: Study,
    round_: Round,
    votes: Votes,
    kept: Mask,
    model: DawidSkene | None,
    habits: dict[int, dict[str, Any]],
) -> dict[str, Any]:
    ratings = votes.ratings if kept.all() else votes.ratings.where(kept)
    figures = asdict(summarise(ratings, model, MOST_PAIRED_JUDGES))
    for judge in figures["per_judge"]:
        judge.update(habits[judge["judge"]])
    paper_labels = study.task.paper_labels
    has_more_labels = set(paper_labels) < set(ratings.label_names)
    return figures | {
        "paper_labels": list(paper_labels),
        "paper_kappa": asdict(kappa(ratings.among(paper_labels))) if has_more_labels else None,
        "over_time": [] if round_.source else _periods(ratings, votes.judgment_ids[kept]),
    }


def _periods(ratings: Ratings, judgment_ids: Codes) -> list[dict[str, Any]]:
    """Ids stand in for times, so that only the two ends of each period have to be dated."""
    periods = over_time(ratings, judgment_ids.astype(float))
    ends = [int(end) for period in periods for end in (period.start, period.end)]
    times = dict(Judgment.objects.filter(pk__in=ends).values_list("pk", "created"))
    return [
        {
            "start": times[int(period.start)].isoformat(),
            "end": times[int(period.end)].isoformat(),
            "kappa": asdict(period.kappa),
        }
        for period in periods
    ]


def _habits(study: Study, votes: Votes) -> dict[int, dict[str, Any]]:
    """Each judge's median seconds per label, and their answers to the study's check items."""
    judges = votes.ratings.judge_names
    habits: dict[int, dict[str, Any]] = {
        judge: {"seconds": None, "checks": 0, "checks_right": 0} for judge in judges
    }
    timed = votes.milliseconds > 0
    judge, milliseconds = votes.ratings.judge[timed], votes.milliseconds[timed]
    for code in np.unique(judge):
        habits[judges[code]]["seconds"] = float(np.median(milliseconds[judge == code])) / 1000

    check_items = study.items.filter(reference__gt="", purpose=Purpose.CHECK)
    answers = Judgment.objects.filter(
        item__in=check_items, standing=Standing.CHECK, is_current=True
    )
    right = Count("pk", filter=Q(label=F("item__reference")))
    scores = answers.values_list("member").annotate(checks=Count("pk"), right=right)
    for member, checks, checks_right in scores:
        habits.get(member, {}).update(checks=checks, checks_right=checks_right)
    return habits
