"""Choose thresholds without the items that they are then tried on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nomint.evaluation.coverage import coverage_curve, thresholds_for
from nomint.evaluation.experiment import Experiment, Progress, no_progress, run_experiment

THRESHOLD_FOLDS = 3
ENOUGH_FOR_A_THRESHOLD = 500


class Abstention(NamedTuple):
    wanted: float
    threshold: float | None
    """For new text: abstain below this confidence. None if no threshold reaches `wanted`."""
    coverage: float
    precision: float | None
    """`coverage` and `precision` are what the test items got. None if all were abstained on."""


@dataclass
class Trials:
    """Predictions of items that their model had not seen, which thresholds are chosen on."""

    confidence: list[float] = field(default_factory=list)
    correct: list[bool] = field(default_factory=list)

    def thresholds(self, precisions: Sequence[float]) -> NDArray[np.float64]:
        return thresholds_for(precisions, self.confidence, self.correct)


def out_of_fold(
    experiment: Experiment, name: str, on_progress: Progress = no_progress
) -> Experiment | None:
    """Predictions for the training items, each by a model that did not see it."""
    if experiment.cross_validated:
        return experiment
    if len({experiment.task.group(example) for example in experiment.train}) < 2:
        return None
    return run_experiment(
        experiment.task,
        experiment.train,
        experiment.train_labels,
        resources=experiment.resources,
        settings=experiment.settings,
        seed=experiment.seed,
        k=THRESHOLD_FOLDS,
        only=[name],
        refit=False,
        on_progress=on_progress,
    )


def abstentions(
    experiment: Experiment,
    held_out: Experiment,
    name: str,
    precisions: Sequence[float],
    on_progress: Progress = no_progress,
) -> list[Abstention]:
    """`held_out` is from `out_of_fold`. No test item has a part in the threshold that cuts it."""
    overall = Trials(held_out.confidence(name).tolist(), held_out.correct(name).tolist())
    by_fold = (
        _trials_by_fold(experiment, name, on_progress) if experiment.cross_validated else [overall]
    )
    confidence, correct = experiment.confidence(name), experiment.correct(name)
    totals = np.zeros((2, len(precisions)), dtype=int)
    for fold, trials in zip(experiment.folds, by_fold, strict=True):
        curve = coverage_curve(confidence[fold.test], correct[fold.test])
        totals += curve.at(trials.thresholds(precisions))
    thresholds = overall.thresholds(precisions)
    return [
        Abstention(
            wanted,
            threshold if np.isfinite(threshold) else None,
            kept / len(confidence),
            right / kept if kept else None,
        )
        for wanted, threshold, (kept, right) in zip(
            precisions, thresholds.tolist(), totals.T.tolist(), strict=True
        )
    ]


def _trials_by_fold(experiment: Experiment, name: str, on_progress: Progress) -> list[Trials]:
    """For each fold, predictions of other folds by models that were not trained on it either.

    A model trained without two folds serves both: it predicts each for the other. Small studies
    use every pair. Large ones, whose models are slow to train, have enough after a few.
    """
    folds = [fold.test for fold in experiment.folds]
    trials = [Trials() for _ in folds]
    # Without both of two folds there would be nothing to train on.
    pairs = list(combinations(range(len(folds)), 2)) if len(folds) > 2 else []
    while pairs and (fewest := min(len(each.correct) for each in trials)) < ENOUGH_FOR_A_THRESHOLD:
        tried = 1 - len(pairs) / comb(len(folds), 2)
        on_progress(max(tried, fewest / ENOUGH_FOR_A_THRESHOLD), "Training without two folds")
        first, second = min(pairs, key=lambda pair: sum(len(trials[at].correct) for at in pair))
        pairs.remove((first, second))
        model = experiment.fit(name, sorted({*experiment.folds[first].train} - {*folds[second]}))
        for served, predicted in ((first, folds[second]), (second, folds[first])):
            probabilities = model.predict_proba([experiment.train[at] for at in predicted])
            chosen = model.choose(probabilities)
            gold = [experiment.train_labels[at] for at in predicted]
            trials[served].confidence += probabilities[chosen[:, None] == model.classes_].tolist()
            trials[served].correct += (chosen == gold).tolist()
    return trials
