"""Read the labelled items of a file, for training or testing."""

from pathlib import Path

from nomint.errors import InputError
from nomint.evaluation import snapshot
from nomint.examples import Example
from nomint.sources import read_candidates
from nomint.task import Resources, Task


def read_labelled(
    path: Path, task: Task, resources: Resources
) -> tuple[list[Example], list[str], int]:
    """The examples, their labels, and how many candidates were left out."""
    examples, labels, left_out = [], [], 0
    if path.suffix == snapshot.SUFFIX:
        candidates = snapshot.read_snapshot(path, task)
    else:
        candidates = read_candidates(path, task, resources)
    for candidate in candidates:
        if candidate.label and task.is_scored(candidate.example):
            examples.append(candidate.example)
            labels.append(candidate.label)
        else:
            left_out += 1
    if not examples:
        raise InputError(
            f"none of its {left_out:,} candidates has a label. A table needs a “label” column, "
            "and AnCora needs its noun lexicon (--nouns)",
            str(path),
        )
    return examples, labels, left_out
