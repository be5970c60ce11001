"""Train the shipped models on Tratz's compounds, adapted to our guidelines, and on our own."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from nomint.compounds.best import DEFAULT_FILES, BestModel
from nomint.compounds.kernel import kernel
from nomint.compounds.knowledge import CHANGE_VERB, Knowledge
from nomint.compounds.lexicon import ENGLISH
from nomint.compounds.task import CompoundsTask
from nomint.compounds.tuples import OBJ, SUBJ
from nomint.compounds.vectors import ENCODER
from nomint.compounds.wording import OTHER
from nomint.errors import InputError
from nomint.evaluation.labelled import read_labelled
from nomint.examples import Example
from nomint.stored_model import save_state
from nomint.task import Resources

OWN_COMPOUNDS = ENGLISH / "labelled_compounds.tsv"
CENTRES = 1500
ROUNDS = 15

Labelled = tuple[Example, str]


def build_default_models(tratz: Path, folder: Path) -> None:
    own = [*_labelled(CompoundsTask().sample), *_labelled(OWN_COMPOUNDS)]
    ours = {example.lemmas for example, _ in own}
    theirs = [item for item in by_our_guidelines(_labelled(tratz)) if item[0].lemmas not in ours]
    examples, labels = zip(*theirs, *own, strict=True)
    for vectors, name in DEFAULT_FILES.items():
        model = BestModel(vectors=vectors).fit(examples, labels)
        if model.vectors_ != vectors:
            raise InputError(f"the default model needs {ENCODER}, which could not be downloaded")
        save_state(shrink(model, CENTRES).get_state(), folder / name)


def _labelled(path: Path) -> list[Labelled]:
    examples, labels, _ = read_labelled(path, CompoundsTask(), Resources())
    return list(zip(examples, labels, strict=True))


def by_our_guidelines(items: Sequence[Labelled]) -> Iterator[Labelled]:
    """Tratz's relations are of meaning, and ours of grammar. They part in two places."""
    knowledge = Knowledge()
    counts = knowledge.table.counts(*knowledge.pairs([example for example, _ in items]))
    for (example, label), attested in zip(items, counts.sum(axis=1), strict=True):
        _, head, verb = knowledge.words_of(example)
        if label == OBJ and knowledge.kind_of_head(example) == CHANGE_VERB:
            yield example, SUBJ  # price increase
        elif label == OTHER and head != verb and attested >= 2:
            continue  # he files `cancer treatment` under purpose: such a label tells us nothing
        else:
            yield example, label


def shrink(model: BestModel, size: int) -> BestModel:
    """Keep the `size` centres that best reproduce the model's scores, a few more each round."""
    points = model.centres_
    if len(points) <= size:
        return model
    columns = kernel(points, points)
    wanted = columns @ model.weights_.astype(np.float32)
    missed, chosen = wanted.copy(), np.empty(0, np.intp)
    random = np.random.default_rng(0)
    for _ in range(ROUNDS):
        lengths = np.einsum("ij,ij->j", columns, columns).clip(1e-6)
        gains = ((columns.T @ missed) ** 2).sum(axis=1, dtype=np.float64) / lengths
        gains[chosen] = 0
        # The very best are near copies of each other, so draw among the good ones.
        odds = gains**3
        added = random.choice(len(points), size // ROUNDS, replace=False, p=odds / odds.sum())
        chosen = np.concatenate([chosen, added])
        # From here on, only what the chosen centres cannot express counts.
        basis, _ = np.linalg.qr(columns[:, added])
        columns -= basis @ (basis.T @ columns)
        missed -= basis @ (basis.T @ missed)
    model.centres_ = points[np.sort(chosen)]
    model.weights_ = np.linalg.lstsq(kernel(points, model.centres_).astype(float), wanted)[0]
    return model
