"""Lay blocks of features side by side, each with a set share of the distance between compounds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nomint.compounds.features import Blocks, Kinds

# Chosen by cross-validation on Tratz's compounds, with seeds that the benchmark does not use.
WEIGHTS = {
    "scores": 1.5,
    "recreated scores": 1.5,
    "paraphrase counts": 1.5,
    "modifier roles": 0.7,
    "transitivity": 1.0,
    "head roles": 1.0,
    "modifier class": 1.5,
    "head class": 0.7,
    "verb class": 0.5,
    "suffix": 0.5,
    "modifier profile": 1.0,
    "head profile": 1.5,
    "verb's fillers": 1.0,
    "head's fillers": 1.0,
    "fit": 2.0,
    "modifier vector": 1.0,
    "head vector": 4.0,
    "verb vector": 2.5,
    "compound vector": 2.0,
}
# Coordinates are whole numbers of steps, which makes a stored model a quarter of the size.
STEP = 0.006
# Keeps a block that hardly varies in a few training items from swamping the rest on new ones.
LEAST_VARIANCE = 0.05

Points = NDArray[np.int8]


@dataclass
class Space:
    """Training items lie at an average distance of about 1 from its origin."""

    kinds: dict[str, list[str]]
    """The columns of each block of named classes."""
    means: dict[str, list[float]]
    scales: dict[str, float]

    @classmethod
    def of(cls, blocks: Blocks, kinds: Kinds) -> Self:
        columns = {name: sorted(set().union(*rows)) for name, rows in kinds.items()}
        blocks = blocks | _dense(kinds, columns)
        total = sum(WEIGHTS[name] for name in blocks)
        means, scales = {}, {}
        for name, block in blocks.items():
            variance = max(float(block.var(axis=0).sum()), LEAST_VARIANCE)
            means[name] = block.mean(axis=0, dtype=np.float64).round(4).tolist()
            scales[name] = (WEIGHTS[name] / total / variance) ** 0.5
        return cls(columns, means, scales)

    def points(self, blocks: Blocks, kinds: Kinds) -> Points:
        blocks = blocks | _dense(kinds, self.kinds)
        steps = (
            (blocks[name] - self.means[name]) * (scale / STEP)
            for name, scale in self.scales.items()
        )
        return np.hstack([block.round().clip(-127, 127).astype(np.int8) for block in steps])


def _dense(kinds: Kinds, columns: Mapping[str, list[str]]) -> Blocks:
    blocks: Blocks = {}
    for name, rows in kinds.items():
        index = {kind: at for at, kind in enumerate(columns[name])}
        block = blocks[name] = np.zeros((len(rows), len(index)), np.float32)
        for row, shares in zip(block, rows, strict=True):
            for kind in shares.keys() & index.keys():
                row[index[kind]] = shares[kind]
    return blocks
