"""Every agreement figure for one set of votes, as the command and the site show them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nomint.agreement import coefficients
from nomint.agreement.breakdowns import LabelAgreement, kappa_without_each_judge, per_label
from nomint.agreement.dawid_skene import DawidSkene
from nomint.agreement.estimate import Estimate
from nomint.agreement.pairs import Pair, pairs
from nomint.agreement.ratings import Ratings

TOO_FEW_JUDGES = "Reliability needs three judges: with two, the votes cannot say which one erred."


@dataclass(frozen=True)
class Coefficient:
    title: str
    compute: Callable[[Ratings], Estimate]
    meaning: str


COEFFICIENTS = {
    "kappa": Coefficient(
        "K",
        coefficients.kappa,
        "Agreement beyond chance (Siegel and Castellan’s K, or Fleiss’s kappa): 1 is perfect, and "
        "0 is what guessing from the pooled label shares would give.",
    ),
    "observed": Coefficient(
        "Observed agreement",
        coefficients.observed,
        "How often two judges gave an item the same label, with no allowance for chance.",
    ),
    "alpha": Coefficient(
        "Krippendorff’s alpha",
        coefficients.alpha,
        "Reads like K, and stays close to it unless items have uneven numbers of labels.",
    ),
    "ac1": Coefficient(
        "Gwet’s AC1",
        coefficients.ac1,
        "Allows less for chance when one label dominates. Far above K, it means that the "
        "disagreement is about the rare labels.",
    ),
    "cohen": Coefficient(
        "Cohen’s kappa",
        coefficients.cohen,
        "Like K for two judges, but with chance taken from each judge’s own label shares.",
    ),
}


@dataclass(frozen=True)
class JudgeSummary:
    judge: Any
    votes: int
    shares: list[float]
    """Of their votes, in the order of the labels."""
    kappa_without: Estimate
    reliability: float | None
    """None without three judges, or where this judge shares no item."""


@dataclass(frozen=True)
class Summary:
    items: int
    votes: int
    labels: list[str]
    coefficients: dict[str, Estimate]
    per_label: list[LabelAgreement]
    per_judge: list[JudgeSummary]
    pairs: list[Pair]


def summarise(ratings: Ratings, model: DawidSkene | None) -> Summary:
    """`model` gives the judges' reliabilities. It may have been fitted on more of their votes."""
    judges = per_judge(ratings, model)
    return Summary(
        items=int(ratings.counts.any(axis=1).sum()),
        votes=len(ratings.item),
        labels=list(ratings.label_names),
        coefficients={
            name: coefficient.compute(ratings)
            for name, coefficient in COEFFICIENTS.items()
            if name != "cohen" or len(judges) == 2
        },
        per_label=per_label(ratings),
        per_judge=judges,
        pairs=list(pairs(ratings)),
    )


def per_judge(ratings: Ratings, model: DawidSkene | None) -> list[JudgeSummary]:
    tallies = ratings.tally(ratings.judge, len(ratings.judge_names))
    compared = set(np.unique(ratings.judge[ratings.counts.sum(axis=1)[ratings.item] > 1]).tolist())
    reliability = model.reliability.tolist() if model and len(compared) > 2 else None
    without = kappa_without_each_judge(ratings)
    return [
        JudgeSummary(
            judge=ratings.judge_names[judge],
            votes=int(tally.sum()),
            shares=(tally / tally.sum()).tolist(),
            kappa_without=without[judge],
            reliability=reliability[judge] if reliability and judge in compared else None,
        )
        for judge, tally in enumerate(tallies)
        if tally.any()
    ]


def verdict(kappa: Estimate) -> str:
    """What a K says of the labels, by the usual bars of .67 and .80 and by its interval."""
    if kappa.value is None or kappa.low is None or kappa.high is None:
        return kappa.reason
    if kappa.low >= 0.8:
        return "Reliable: the whole interval is above the usual bar of 0.80."
    if kappa.low >= 0.67:
        return "Enough for tentative conclusions: the whole interval is above 0.67."
    if kappa.high < 0.67:
        return "Too low to rely on: the whole interval is below 0.67."
    return "Not settled: the interval includes 0.67, the usual bar for tentative conclusions."
