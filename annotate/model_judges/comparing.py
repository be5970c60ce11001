"""A model judge's figures: against each judge, against the judges together, and against gold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter

import numpy as np

from annotate.items.blindness import hidden_from
from annotate.measuring.figures import FEWEST_TO_HIDE_AMONG
from annotate.measuring.rounds import reported_labels, reported_votes
from annotate.model_judges.storing import voter_behind
from annotate.models import GoldBasis, Member, ModelJudge, Round, Status
from annotate.models.schemes import Labels
from nomint.agreement.coefficients import cohen, observed
from nomint.agreement.estimate import Estimate
from nomint.agreement.outsider import Gap, gap
from nomint.agreement.ratings import Ratings, numbering
from nomint.corpus.model import Sentence
from nomint.evaluation.experiment import groupings_of
from nomint.evaluation.metrics import Confusion
from nomint.evaluation.significance import accuracy_interval
from nomint.examples import Example
from nomint.task import MODEL_LABELLED

# A model is called as good as the judges only if the whole interval is within this of them.
MARGIN = 0.1
VERDICTS = {
    "worse": "It agrees with the judges less than they agree with each other.",
    "better": "It agrees with the judges more than they agree with each other.",
    "as_well": (
        "It agrees with the judges about as well as they agree with each other: any shortfall is "
        f"under {MARGIN}."
    ),
    "undecided": (
        "These items are too few to tell whether it agrees with the judges as well as they agree "
        "with each other."
    ),
    "uneven": (
        "There is no verdict, because the judges agree less on the items that it has no label "
        "for. Those that are left flatter the judges."
    ),
}
WITHHELD = "Hidden while you are judging, since so few items could give a label away."
GROUPED_BY = [f"item__occurrence__{name}" for name in ("head", "modifier", "text", "document")]

Combination = tuple[tuple[int, str], ...]
"""An item's votes, as member id and label. Many items have the same."""


@dataclass(frozen=True)
class WithJudge:
    member: int
    name: str
    observed: float | None
    kappa: Estimate


@dataclass(frozen=True)
class AgainstGold:
    accuracy: Estimate
    confusion: Confusion | None = None
    unusable: int = 0
    """The gold items that it was given, and answered with no label."""
    without_gold: int = 0
    """Its items that are disputed or were excluded, which makes the rest easier."""
    model_labelled: int = 0
    """The items in the matrix whose gold came with the corpus, and was itself made by a model."""

    @property
    def strict_accuracy(self) -> float | None:
        """With those counted as wrong."""
        matrix = self.confusion
        return matrix.correct / (matrix.items + self.unusable) if matrix else None


@dataclass(frozen=True)
class ModelJudgeFigures:
    judge: ModelJudge
    round: Round
    level: str
    gold: AgainstGold
    gap: Gap
    observed: Estimate
    """Among the judges, on the items of `gap`."""
    left_out: Estimate
    """The same on their other items, which the model judge has no label for."""
    per_judge: list[WithJudge] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        low, high = self.gap.difference.low, self.gap.difference.high
        if low is None or high is None:
            return ""
        if _is_clearly_lower(self.left_out, self.observed):
            return "uneven"
        if high < 0 or low > 0:
            return "better" if low > 0 else "worse"
        return "as_well" if low > -MARGIN else "undecided"

    @property
    def verdict_in_words(self) -> str:
        return VERDICTS.get(self.verdict) or self.gap.difference.reason


class RoundVotes:
    """The votes of one round, which are read once for any number of model judges."""

    def __init__(self, viewer: Member, round_: Round) -> None:
        self.study, self.round = viewer.study, round_
        self.labels = reported_labels(self.study, round_)
        self.fewest_shown = FEWEST_TO_HIDE_AMONG if hidden_from(viewer).exists() else 0

    @cached_property
    def combinations(self) -> dict[int, Combination]:
        """By item id."""
        votes = reported_votes(self.round).filter(~self.labels.too_coarse)
        rows = votes.order_by("item", "member").values_list("item", "member", self.labels.in_sql())
        combinations: dict[int, Combination] = {}
        known: dict[Combination, Combination] = {}
        for item, group in groupby(rows.iterator(), itemgetter(0)):
            combination = tuple((member, label) for _, member, label in group)
            combinations[item] = known.setdefault(combination, combination)
        return combinations

    def compare(self, judge: ModelJudge, each_judge: bool = True) -> ModelJudgeFigures:
        rows = judge.labels.filter(item__is_random=True)
        given = dict(rows.exclude(label="").values_list("item", "label").iterator())
        read = reader(judge, self.labels)
        meanings = {label: read(label) for label in set(given.values())}
        met = Counter(
            (votes, meanings.get(given.get(item, ""), ""))
            for item, votes in self.combinations.items()
        )
        # Beside its own votes it would seem to agree with the judges better than it does.
        if itself := voter_behind(judge, self.round):
            met = _without(itself, met)
        shared = {(votes, said): copies for (votes, said), copies in met.items() if said}
        ratings = _ratings([(votes, copies) for (votes, _), copies in shared.items()])
        missed = _ratings([(votes, copies) for (votes, said), copies in met.items() if not said])
        found = _gap(ratings, [said for _, said in shared])
        if self._is_telling(found.difference):
            found = Gap(None, None, _withheld(found.difference))
        return ModelJudgeFigures(
            judge,
            self.round,
            self.labels.level,
            self._against_gold(judge),
            found,
            self._shown(observed(ratings)),
            self._shown(observed(missed)),
            self._with_each(shared) if each_judge and self.round.has_named_judges else [],
        )

    def _with_each(self, shared: dict[tuple[Combination, str], int]) -> list[WithJudge]:
        """Those with most items first, since a crowd's list is cut short."""
        tables = defaultdict[int, Counter[Combination]](Counter)
        for (combination, said), copies in shared.items():
            for member, label in combination:
                tables[member][(0, label), (1, said)] += copies
        found = []
        for person in self.study.members.filter(pk__in=tables).select_related("user"):
            ratings = _ratings(list(tables[person.pk].items()))
            share, kappa = self._shown(observed(ratings)), self._shown(cohen(ratings))
            found.append(WithJudge(person.pk, person.name, share.value, kappa))
        return sorted(found, key=lambda each: (-each.kappa.items, each.name))

    def _against_gold(self, judge: ModelJudge) -> AgainstGold:
        labels = self.study.history.at()
        names, read = labels.task.label_names, reader(judge, labels)
        rows = judge.labels.filter(item__is_random=True, failure="").exclude(item__gold="")
        matrix, unusable = [[0] * len(names) for _ in names], rows.filter(label="").count()
        scored = rows.exclude(label="").order_by("item__occurrence")
        meaning, correct, examples = cache(read), [], []
        for label, gold, *words in scored.values_list("label", "item__gold", *GROUPED_BY):
            if (said := meaning(label)) and gold in names:
                matrix[names.index(gold)][names.index(said)] += 1
                correct.append(said == gold)
                examples.append(_example(*words))
        confusion = Confusion(names, matrix)
        if not confusion.items:
            return AgainstGold(
                Estimate(None, reason="No item has its label and gold."), None, unusable
            )
        low, high = accuracy_interval(correct, groupings_of(labels.task, examples))
        accuracy = Estimate(confusion.accuracy, low, high, confusion.items, method="Wilson’s")
        if self._is_telling(accuracy):
            return AgainstGold(_withheld(accuracy))
        hard = {"item__gold": "", "item__status__in": (Status.DISPUTED, Status.EXCLUDED)}
        without_gold = judge.labels.filter(item__is_random=True, **hard).count()
        by_a_model = scored.filter(
            item__gold_basis=GoldBasis.IMPORTED, item__occurrence__source__icontains=MODEL_LABELLED
        )
        return AgainstGold(accuracy, confusion, unusable, without_gold, by_a_model.count())

    def _is_telling(self, estimate: Estimate) -> bool:
        return 0 < estimate.items < self.fewest_shown

    def _shown(self, estimate: Estimate) -> Estimate:
        return _withheld(estimate) if self._is_telling(estimate) else estimate


def reader(judge: ModelJudge, labels: Labels) -> Callable[[str], str]:
    """Gives one of its labels in those of `labels`, or "" if it is too coarse for them."""
    version = judge.study.history.version_of(judge.task_name)
    return lambda label: (labels.of(label, version) or "") if label else ""


def _without(
    member: int, met: Counter[tuple[Combination, str]]
) -> Counter[tuple[Combination, str]]:
    left = Counter[tuple[Combination, str]]()
    for (votes, said), copies in met.items():
        if others := tuple(vote for vote in votes if vote[0] != member):
            left[others, said] += copies
    return left


def _example(head: str, modifier: str, text: str, document: str) -> Example:
    return Example(head=head, modifier=modifier, sentence=Sentence(text), document=document)


def _withheld(estimate: Estimate) -> Estimate:
    return Estimate(None, items=estimate.items, reason=WITHHELD)


def _ratings(counted: Sequence[tuple[Combination, int]]) -> Ratings:
    """Each combination is one item, which stands for that many."""
    votes = ((at, *vote) for at, (combination, _) in enumerate(counted) for vote in combination)
    return replace(Ratings.from_votes(votes), copies=np.array([n for _, n in counted], dtype=float))


def _gap(ratings: Ratings, said: list[str]) -> Gap:
    codes = numbering(ratings.label_names)
    own = np.array([codes[label] for label in said], dtype=np.intp)
    counts = np.zeros((len(said), len(codes)))
    np.add.at(counts, (ratings.item, ratings.label), 1)
    return gap(counts, own, ratings.copies)


def _is_clearly_lower(first: Estimate, second: Estimate) -> bool:
    """For two shares that were taken on different items."""
    if first.value is None or second.value is None:
        return False
    error = np.hypot(first.standard_error or 0, second.standard_error or 0)
    return bool(second.value - first.value > 1.96 * error)
