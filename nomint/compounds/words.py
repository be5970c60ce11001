"""Score a compound by its two words alone, with kernel ridge regression."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from nomint.arrays import Floats
from nomint.compounds import features, vectors
from nomint.compounds.kernel import LARGEST_FIT, RIDGE, Points, Space, fit_ridge, kernel
from nomint.compounds.knowledge import Knowledge, Words
from nomint.errors import InputError
from nomint.examples import Example

BATCH = 500


@dataclass
class WordModel:
    space: Space
    centres: Points
    weights: Floats
    """A row for each centre and a column for each label."""

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        gold: Floats,
        knowledge: Knowledge,
        *,
        with_profiles: bool = True,
        with_vectors: bool = False,
        seed: int = 0,
        ridge: float = RIDGE,
        largest_fit: int = LARGEST_FIT,
    ) -> tuple[Self, Floats]:
        """The model, and the scores that each example would get if its compound were left out."""
        # The tokens of one compound become one point. Left out one by one, they would vouch for
        # each other, and the model would be too sure of compounds that it has never seen.
        words, rows = _distinct(examples, knowledge)
        shares = np.zeros((len(words), gold.shape[1]))
        np.add.at(shares, rows, gold)
        shares /= shares.sum(axis=1, keepdims=True)

        blocks = _blocks(words, knowledge, with_profiles, with_vectors)
        kinds = features.kind_blocks(words)
        space = Space.of(blocks, kinds)
        centres = space.points(blocks, kinds)
        del blocks
        weights, left_out = fit_ridge(centres, shares, seed, ridge, largest_fit)
        return cls(space, centres, weights), left_out[rows]

    @property
    def has_vectors(self) -> bool:
        return "head vector" in self.space.scales

    def scores(self, examples: Sequence[Example], knowledge: Knowledge) -> Floats:
        words, rows = _distinct(examples, knowledge)
        has_profiles = "head profile" in self.space.scales
        scores = np.empty((len(words), self.weights.shape[1]))
        for start in range(0, len(words), BATCH):
            batch = words[start : start + BATCH]
            blocks = _blocks(batch, knowledge, has_profiles, self.has_vectors)
            points = self.space.points(blocks, features.kind_blocks(batch))
            scores[start : start + BATCH] = kernel(points, self.centres) @ self.weights
        return scores[rows]

    def get_state(self) -> dict[str, Any]:
        return {"space": asdict(self.space), "centres": self.centres, "weights": self.weights}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(Space(**state["space"]), state["centres"], state["weights"])


def _distinct(examples: Sequence[Example], knowledge: Knowledge) -> tuple[list[Words], list[int]]:
    """The different compounds, and which of them each example is."""
    index: dict[Words, int] = {}
    rows = [index.setdefault(knowledge.words_of(each), len(index)) for each in examples]
    return list(index), rows


def _blocks(
    words: list[Words], knowledge: Knowledge, with_profiles: bool, with_vectors: bool
) -> features.Blocks:
    blocks = features.score_blocks(words, knowledge) | features.count_blocks(words, knowledge.table)
    if with_profiles:
        blocks |= features.profile_blocks(words, knowledge.table)
    if with_vectors:
        encoder = vectors.load_encoder()
        if encoder is None:
            raise InputError(
                f"this model was trained with word vectors, and {vectors.ENCODER} could not be "
                "loaded. Connect to the internet, or train the model again without it"
            )
        blocks |= features.vector_blocks(words, encoder)
    return blocks
