"""Choose thresholds without the items that they are then tried on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nomint.evaluation.coverage import coverage_curve, thresholds_for
from nomint.evaluation.experiment import Experiment, Progress, run_experiment

THRESHOLD_FOLDS = 3


class Abstention(NamedTuple):
    wanted: float
    threshold: float | None
    """For new text: abstain below this confidence. None if no threshold reaches `wanted`."""
    coverage: float
    precision: float | None
    """`coverage` and `precision` are what the test items got. None if all were abstained on."""


def out_of_fold(
    experiment: Experiment, name: str, on_progress: Progress = lambda fraction, message: None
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
    experiment: Experiment, held_out: Experiment, name: str, precisions: Sequence[float]
) -> list[Abstention]:
    """Each fold is cut at thresholds from its own training items, as `held_out` predicts them."""
    known_confidence, known_correct = held_out.confidence(name), held_out.correct(name)
    confidence, correct = experiment.confidence(name), experiment.correct(name)
    totals = np.zeros((2, len(precisions)), dtype=int)
    for fold in experiment.folds:
        cuts = thresholds_for(precisions, known_confidence[fold.train], known_correct[fold.train])
        totals += coverage_curve(confidence[fold.test], correct[fold.test]).at(cuts)
    thresholds = thresholds_for(precisions, known_confidence, known_correct)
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
