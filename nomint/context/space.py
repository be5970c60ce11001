"""Examples as points whose dot product says how alike they are, from -1 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from nomint.context.features import Description, Features

Vectors = dict[str, NDArray[np.float32]]
"""Blocks of vectors by name, with a row for each example. A word that is missing has zeros."""

# Each block's share of the similarity, before the labels adjust it.
# docs/own-models.md says how these were chosen.
WEIGHTS = {
    "head in context": 3.0,
    "dependent in context": 2.0,
    "phrase in context": 1.5,
    "head vector": 1.2,
    "verb vector": 0.8,
    "dependent vector": 1.5,
    "head profile": 1.2,
    "head roles": 0.4,
    "transitivity": 0.7,
    "modifier profile": 0.8,
    "modifier roles": 0.3,
    "paraphrase counts": 0.6,
    "fit": 0.8,
    "head": 0.6,
    "dependent": 0.3,
    "head classes": 0.9,
    "dependent classes": 1.2,
    "forms": 0.7,
    "construction": 2.5,
    "head with construction": 1.0,
    "surroundings": 1.0,
}
STEPS = 24
"""A standard deviation is this many steps, so that a coordinate fits in a byte."""
# Keeps a dimension that hardly varies in a few training items from swamping the rest on new ones.
VARIANCE_FLOOR = 0.05


@dataclass
class Points:
    vectors: NDArray[np.int8]
    features: csr_array

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Any) -> "Points":
        return Points(self.vectors[rows], self.features[rows])


@dataclass
class Space:
    """Its fields are its state."""

    widths: dict[str, int]
    """The dimensions of each block of vectors, in the order of the columns."""
    means: NDArray[np.float32]
    deviations: NDArray[np.float32]
    shares: dict[str, float]
    """Of each block that the training items have."""
    feature_names: list[str]

    @classmethod
    def of(cls, vectors: Vectors, descriptions: Sequence[Description]) -> Self:
        blocks = {name: block[block.any(axis=1)] for name, block in vectors.items() if block.any()}
        means, deviations = [np.zeros(0, np.float32)], [np.zeros(0, np.float32)]
        for block in blocks.values():
            variances = block.var(axis=0)
            means.append(block.mean(axis=0))
            deviations.append(np.sqrt(variances + VARIANCE_FLOOR * variances.mean() + 1e-8))
        groups = [(group, found) for each in descriptions for group, found in each.items() if found]
        weights = {name: WEIGHTS[name] for name in [*blocks, *dict(groups)]}
        return cls(
            {name: block.shape[1] for name, block in blocks.items()},
            np.concatenate(means),
            np.concatenate(deviations),
            {name: weight / sum(weights.values()) for name, weight in weights.items()},
            sorted({name for _, found in groups for name in in_words(found)}),
        )

    def points(self, vectors: Vectors, descriptions: Sequence[Description]) -> Points:
        steps, start = np.zeros((len(descriptions), len(self.means)), np.int8), 0
        for name, width in self.widths.items():
            block, columns = vectors[name], slice(start, start := start + width)
            unit = normalize((block - self.means[columns]) / self.deviations[columns])
            unit[~block.any(axis=1)] = 0
            steps[:, columns] = np.rint(unit * (STEPS * width**0.5)).clip(-127, 127)
        return Points(steps, self._features(descriptions))

    def _features(self, descriptions: Sequence[Description]) -> csr_array:
        """A feature that no training item has still takes its part of its group's share."""
        values, columns, ends = [], [], [0]
        for description in descriptions:
            for group, found in description.items():
                known = [self._columns[name] for name in in_words(found) if name in self._columns]
                if known:
                    columns += known
                    values += [(self.shares[group] / len(found)) ** 0.5] * len(known)
            ends.append(len(columns))
        shape = len(descriptions), len(self.feature_names)
        return csr_array((values, columns, ends), shape=shape, dtype=np.float32)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.feature_names)}

    def similarities(self, some: Points, others: Points) -> NDArray[np.float32]:
        """A row for each of `some`, which should be few, and a column for each of `others`."""
        per_step = [self.shares[name] / width / STEPS**2 for name, width in self.widths.items()]
        scales = np.repeat(np.array(per_step, np.float32), list(self.widths.values()))
        found: NDArray[np.float32] = (some.vectors * scales) @ others.vectors.astype(np.float32).T
        used = np.unique(some.features.indices)
        found += (others.features[:, used] @ some.features[:, used].T.toarray("C")).T
        return found


def in_words(features: Features) -> list[str]:
    return [name if value is True else f"{name} is “{value}”" for name, value in features.items()]
