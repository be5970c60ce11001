"""The paper's Tables 1 to 3 and Figure 2, taken on an experiment's SUBJ and OBJ items."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from nomint.agreement.coefficients import kappa
from nomint.agreement.ratings import Ratings
from nomint.baseline import DefaultModel
from nomint.classifier import ExampleClassifier
from nomint.compounds.knowledge import Knowledge
from nomint.compounds.similarity import neighbours_in
from nomint.compounds.smoothers import (
    SMOOTHER_TITLES,
    Confusion,
    JensenShannon,
    Smoother,
    Smoothing,
    means_object,
)
from nomint.compounds.tuples import ARGUMENTS, OBJ, SUBJ
from nomint.evaluation.experiment import BASELINE, Experiment
from nomint.evaluation.formatting import P_VALUE
from nomint.evaluation.significance import chi_squared
from nomint.examples import Example
from nomint.report import Cell, Curves, Table

PAPER_TEST_ACCURACY = {
    "default": 0.618,
    "backoff": 0.670,
    "confusion": 0.737,
    "jensen": 0.670,
    "wordnet": 0.706,
    "roget": 0.665,
    "ripper": 0.783,
}
VOCABULARIES = (250, 500, 1000, 2000, 3000, 4000, 5000)
BETAS = range(1, 11)

Labels = NDArray[np.str_]


@dataclass
class Side:
    """The SUBJ and OBJ items of one side, and each model's choice between those two labels."""

    examples: list[Example]
    gold: Labels
    chosen: dict[str, Labels]

    def correct(self, name: str) -> int:
        return int((self.chosen[name] == self.gold).sum())

    def accuracy(self, name: str, label: str = "") -> float | None:
        if name not in self.chosen:
            return None
        right = (self.chosen[name] == self.gold)[(self.gold == label) | (not label)]
        return float(right.mean()) if len(right) else None


def paper_results(experiment: Experiment) -> Sequence[Table | Curves]:
    train, test = _training_side(experiment), _test_side(experiment)
    if not train.examples:
        return []
    knowledge = Knowledge(experiment.resources, Smoothing.from_settings(experiment.settings))
    titles = {name: experiment.task.model_info[name].title for name in test.chosen}
    return [
        _accuracy_table(train, test, titles),
        _agreement_table(train, knowledge),
        _relation_table(train, test, titles),
        _attestation_table(train, test, knowledge, experiment.cross_validated),
        *_sweeps(train, knowledge),
    ]


def _two_way_items(examples: Sequence[Example], labels: Sequence[str]) -> Side:
    kept = [label in ARGUMENTS for label in labels]
    return Side(list(compress(examples, kept)), np.array(list(compress(labels, kept)), str), {})


def _choose(probabilities: NDArray[np.float64], labels: Sequence[str]) -> Labels:
    by_label = dict(zip(labels, probabilities.T, strict=True))
    absent = np.zeros(len(probabilities))
    return np.where(by_label.get(OBJ, absent) >= by_label.get(SUBJ, absent), OBJ, SUBJ)


def _chosen_by(model: ExampleClassifier, examples: Sequence[Example]) -> Labels:
    return _choose(model.predict_proba(examples), model.classes_.tolist())


def _training_side(experiment: Experiment) -> Side:
    side = _two_way_items(experiment.train, experiment.train_labels)
    if side.examples:
        baseline = DefaultModel().fit(side.examples, side.gold.tolist())
        for name, model in {BASELINE: baseline, **experiment.models}.items():
            side.chosen[name] = _chosen_by(model, side.examples)
    return side


def _test_side(experiment: Experiment) -> Side:
    side = _two_way_items(experiment.test, experiment.test_labels)
    kept = np.isin(experiment.test_labels, ARGUMENTS)
    for name, probabilities in experiment.probabilities.items():
        side.chosen[name] = _choose(probabilities[kept], experiment.labels)
    return side


def _accuracy_table(train: Side, test: Side, titles: dict[str, str]) -> Table:
    rows: list[list[Cell]] = []
    for name, title in titles.items():
        cells: list[Cell] = [title]
        for side in (train, test):
            tested: Sequence[Cell] = (None, None)
            if name != BASELINE and {name, BASELINE} <= side.chosen.keys() and side.examples:
                tested = chi_squared(side.correct(name), side.correct(BASELINE), len(side.gold))
            cells += [side.accuracy(name), *tested]
        rows.append([*cells, PAPER_TEST_ACCURACY.get(name)])
    return Table(
        "Table 1: Disambiguation performance",
        ["Method", "Train", "Train χ²", "Train p", "Test", "Test χ²", "Test p", "Paper’s test"],
        rows,
        f"Accuracy on {len(train.gold):,} training and {len(test.gold):,} test items that are SUBJ "
        "or OBJ, with every model held to those two labels. χ² is against the default. "
        "Lapata’s (2000) figures are on different data, 200 compounds from the BNC.",
        ["", ".1%", ".2f", P_VALUE, ".1%", ".2f", P_VALUE, ".1%"],
    )


def _agreement_table(train: Side, knowledge: Knowledge) -> Table:
    titles = list(SMOOTHER_TITLES.values())
    scores = knowledge.scores(train.examples, list(SMOOTHER_TITLES))
    chosen = np.where(means_object(scores, knowledge.smoothing.j), OBJ, SUBJ).tolist()

    def agreement(first: int, second: int) -> float | None:
        votes = (
            (str(item), titles[method], labels[method])
            for item, labels in enumerate(chosen)
            for method in (first, second)
        )
        return kappa(Ratings.from_votes(votes)).value

    columns = range(len(titles) - 1)
    rows: list[list[Cell]] = [
        [titles[row], *(agreement(row, column) if column < row else None for column in columns)]
        for row in range(1, len(titles))
    ]
    note = (
        "Siegel and Castellan’s K on the training items. A dash below the diagonal means that both "
        "methods always gave one label, which leaves K undefined."
    )
    title = "Table 2: Agreement between smoothing methods"
    return Table(title, ["Method", *titles[:-1]], rows, note, ["", *[".2f"] * len(columns)])


def _relation_table(train: Side, test: Side, titles: dict[str, str]) -> Table:
    rows: list[list[Cell]] = [
        [title, *(side.accuracy(name, label) for side in (train, test) for label in ARGUMENTS)]
        for name, title in titles.items()
        if name != BASELINE
    ]
    return Table(
        "Table 3: Performance on predicting argument relations",
        ["Method", "Train SUBJ", "Train OBJ", "Test SUBJ", "Test OBJ"],
        rows,
        "The share of each relation’s items that the method gets right.",
        ["", *[".1%"] * 4],
    )


def _attestation_table(train: Side, test: Side, knowledge: Knowledge, same_items: bool) -> Table:
    rows: list[list[Cell]] = []
    for name, side in ({"All": train} if same_items else {"Train": train, "Test": test}).items():
        if side.examples:
            unseen = knowledge.table.counts(*knowledge.pairs(side.examples)) == 0
            shares = [*unseen.mean(axis=0).tolist(), float(unseen.all(axis=1).mean())]
            rows.append([name, len(unseen), *shares])
    rows.append(["Paper’s train (BNC)", 596, 378 / 596, 372 / 596, 287 / 596])
    return Table(
        "Compounds never attested",
        ["Items", "Number", "Never as subject", "Never as object", "Never as either"],
        rows,
        "How often the count table lacks the modifier as an argument of the head’s verb.",
        ["", ",", ".1%", ".1%", ".1%"],
    )


def _sweeps(train: Side, knowledge: Knowledge) -> list[Curves]:
    table, smoothing = knowledge.table, knowledge.smoothing
    neighbours = neighbours_in(table, max(VOCABULARIES))
    verbs, nouns = knowledge.pairs(train.examples)

    def accuracy(smoother: Smoother) -> float:
        chosen = means_object(smoother.scores(verbs, nouns, smoothing.k), smoothing.j)
        return float((chosen == (train.gold == OBJ)).mean())

    def reachable(sizes: Sequence[int]) -> list[int]:
        return sorted({min(size, len(neighbours.verbs)) for size in sizes})

    sizes = reachable(VOCABULARIES)
    by_size: dict[str, list[tuple[float, float]]] = {
        SMOOTHER_TITLES["confusion"]: [
            (size, accuracy(Confusion(table, size, neighbours))) for size in sizes
        ],
        SMOOTHER_TITLES["jensen"]: [
            (size, accuracy(JensenShannon(table, size, smoothing.beta, neighbours)))
            for size in sizes
        ],
    }
    by_beta: dict[str, list[tuple[float, float]]] = {
        f"{size:,} verbs": [
            (beta, accuracy(JensenShannon(table, size, beta, neighbours))) for beta in BETAS
        ]
        for size in reachable((1000, 2000))
    }
    note = "On the training items, so that a setting chosen here has not seen the test side."
    return [
        Curves("Figure 2a: Vocabulary size", "Most frequent verbs", "Accuracy", by_size, note),
        Curves("Figure 2b: β for Jensen-Shannon", "β", "Accuracy", by_beta, note),
    ]
