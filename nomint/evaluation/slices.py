"""Accuracy on the parts of the test items."""

from collections import defaultdict

from nomint.evaluation.experiment import Experiment
from nomint.report import Cell, Table

SEEN = "Lemma in training"
LEMMA = "Lemma"


def slices(experiment: Experiment) -> dict[str, dict[str, list[int]]]:
    """The positions of the test items, by dimension and then by value."""
    found: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for fold in experiment.folds:
        known = {experiment.train[at].head for at in fold.train}
        for at in fold.test:
            example = experiment.test[at]
            values = {SEEN: "seen" if example.head in known else "unseen"}
            for name, value in experiment.task.slices(example, experiment.resources).items():
                values[name[:1].upper() + name[1:]] = value
            values.setdefault(LEMMA, example.head)
            for dimension, value in values.items():
                found[dimension][value].append(at)
    return found


def slice_tables(experiment: Experiment) -> list[Table]:
    """A table for each dimension, with its largest slices first."""
    correct = [experiment.correct(name) for name in experiment.predicted]
    titles = [experiment.title(name) for name in experiment.predicted]
    tables = []
    for dimension, parts in slices(experiment).items():
        rows: list[list[Cell]] = [
            [value, len(part), *(float(right[part].mean()) for right in correct)]
            for value, part in sorted(parts.items(), key=lambda part: (-len(part[1]), part[0]))
        ]
        tables.append(
            Table(
                f"Accuracy by slice: {dimension}",
                [dimension, "Items", *titles],
                rows,
                experiment.caveats(),
                ["", ",", *[".1%"] * len(titles)],
            )
        )
    return tables
