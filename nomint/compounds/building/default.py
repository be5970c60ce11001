"""Train the shipped models on Tratz's compounds, relabelled to follow our guidelines."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nomint.compounds.best import DEFAULT_FILES, BestModel
from nomint.compounds.kernel import kernel
from nomint.compounds.knowledge import CHANGE_VERB, Knowledge
from nomint.compounds.task import CompoundsTask
from nomint.compounds.tuples import OBJ, SUBJ
from nomint.compounds.vectors import ENCODER
from nomint.errors import InputError
from nomint.evaluation.labelled import read_labelled
from nomint.examples import Example
from nomint.stored_model import save_state
from nomint.task import Resources

CENTRES = 1200
ROUNDS = 12


def build_default_models(compounds: Path, folder: Path) -> None:
    examples, labels, _ = read_labelled(compounds, CompoundsTask(), Resources())
    labels = by_our_guidelines(examples, labels)
    for vectors, name in DEFAULT_FILES.items():
        model = BestModel(vectors=vectors).fit(examples, labels)
        if model.vectors_ != vectors:
            raise InputError(f"the default model needs {ENCODER}, which could not be downloaded")
        save_state(shrink(model, CENTRES).get_state(), folder / name)


def by_our_guidelines(examples: Sequence[Example], labels: Sequence[str]) -> list[str]:
    """Tratz has `price increase` as OBJ. For us an intransitive verb's one argument is SUBJ."""
    knowledge = Knowledge()
    return [
        SUBJ if label == OBJ and knowledge.kind_of_head(example) == CHANGE_VERB else label
        for example, label in zip(examples, labels, strict=True)
    ]


def shrink(model: BestModel, size: int) -> BestModel:
    """Keep the centres that best reproduce the model's scores, choosing a few in each round."""
    points = model.centres_
    columns = kernel(points, points)
    wanted = columns @ model.weights_.astype(np.float32)
    # What each centre would add to those chosen so far is the part of its column that they miss.
    missed, chosen = wanted.copy(), np.empty(0, np.intp)
    random = np.random.default_rng(0)
    for _ in range(ROUNDS):
        gain = ((columns.T @ missed) ** 2).sum(axis=1) / np.einsum(
            "ij,ij->j", columns, columns
        ).clip(1e-6)
        gain[chosen] = 0
        # The very best are near copies of each other, so draw among the good ones.
        added = random.choice(
            len(points),
            size // ROUNDS,
            replace=False,
            p=(gain := gain.astype(float) ** 3) / gain.sum(),
        )
        chosen = np.concatenate([chosen, added])
        basis, _ = np.linalg.qr(columns[:, added])
        columns -= basis @ (basis.T @ columns)
        missed -= basis @ (basis.T @ missed)
    model.centres_ = points[np.sort(chosen)]
    model.weights_ = np.linalg.lstsq(kernel(points, model.centres_).astype(float), wanted)[0]
    return model
