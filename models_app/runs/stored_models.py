"""A run's trained models, kept as arrays and JSON."""

import io
from typing import TYPE_CHECKING

from models_app.models import Run
from nomint.errors import InputError
from nomint.evaluation.experiment import BEST, Experiment
from nomint.stored_model import load_state, save_state

if TYPE_CHECKING:
    from nomint.classifier import ExampleClassifier


def store_models(run: Run, experiment: Experiment) -> None:
    for name, model in experiment.models.items():
        stored = io.BytesIO()
        save_state(model.get_state(), stored)
        run.folder.write(f"models/{name}.npz", stored.getvalue())


def load_model(run: Run, name: str = BEST) -> "ExampleClassifier":
    """It may read `run.resources()`, so use it within the job or request that loaded it."""
    if run.is_trimmed or name not in run.metrics:
        raise InputError(f"{run} has no trained model called “{name}”")
    state = load_state(io.BytesIO(run.folder.read(f"models/{name}.npz")))
    return untrained_model(run, name).set_state(state)


def untrained_model(run: Run, name: str = BEST) -> "ExampleClassifier":
    return run.study.task.models(run.resources(), run.settings, run.seed)[name]
