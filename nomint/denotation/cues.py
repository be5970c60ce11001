"""Logistic regression on cues: facts in words, such as “noun: venta + number: plural”.

A cue is kept as a checksum of its words, so a stored model is small and quotes no corpus.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from nomint.arrays import Floats, Ints
from nomint.context.regression import NEVER_SEEN_LOGIT

Codes = NDArray[np.uint32]
Template = tuple[str, ...]

# It has one random generator for all threads, so fits at the same time would not repeat.
_liblinear = threading.Lock()


def templates(text: str) -> list[Template]:
    """One template a line, its facts' names joined by plus signs."""
    return [tuple(line.strip().split(" + ")) for line in text.strip().splitlines()]


def crossed(facts: Mapping[str, str], wanted: Iterable[Template]) -> Iterator[str]:
    worded = {name: f"{name}: {value or 'none'}" for name, value in facts.items()}.__getitem__
    return (" + ".join(map(worded, template)) for template in wanted)


def encode(cues: Iterable[str]) -> Codes:
    return np.array([crc32(cue.encode(errors="replace")) for cue in cues], np.uint32)


def look_up(known: Codes, codes: Codes) -> Ints:
    """Each code's position among the sorted `known`, or `len(known)` for one that is not there."""
    positions = np.searchsorted(known, codes)
    return np.where(np.append(known, 0)[positions] == codes, positions, len(known))


def repeated_cues(rows: Sequence[Codes]) -> Codes:
    """A cue seen once teaches little, and such cues are most of them."""
    codes, counts = np.unique(_joined(rows), return_counts=True)
    return codes[counts > 1]


def design_matrix(known: Codes, rows: Sequence[Codes], numbers: Floats) -> csr_array:
    """A column for each known cue, and then the columns of `numbers`."""
    columns = look_up(known, _joined(rows)).astype(np.int32)
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    shape = len(rows), len(known) + 1
    cues = csr_array((np.ones(len(columns)), columns, ends), shape)[:, :-1]
    return hstack([cues, csr_array(numbers)], format="csr")


def _joined(rows: Sequence[Codes]) -> Codes:
    return np.concatenate([np.empty(0, np.uint32), *rows])


@dataclass
class Weights:
    """One regression for each class against the rest, which is fast on sparse rows."""

    by_column: NDArray[np.float32]
    intercepts: Floats

    @classmethod
    def fit(cls, matrix: csr_array, classes: Ints, n_classes: int, c: float, seed: int) -> Self:
        by_column = np.zeros((matrix.shape[1], n_classes), np.float32)
        intercepts = np.full(n_classes, NEVER_SEEN_LOGIT)
        for each in np.unique(classes):
            if (classes == each).all():
                intercepts[each] = -NEVER_SEEN_LOGIT
                continue
            regression = LogisticRegression(
                C=c, solver="liblinear", dual=True, tol=0.1, max_iter=1000, random_state=seed
            )
            with _liblinear:
                regression.fit(matrix, classes == each)
            by_column[:, each], intercepts[each] = regression.coef_[0], regression.intercept_[0]
        return cls(by_column, intercepts)

    @classmethod
    def mean(cls, several: Sequence[Self]) -> Self:
        by_column = np.mean([each.by_column for each in several], axis=0)
        return cls(by_column, np.mean([each.intercepts for each in several], axis=0))

    def probabilities(self, matrix: csr_array) -> Floats:
        each = expit(matrix @ self.by_column + self.intercepts)
        return each / each.sum(axis=1, keepdims=True)
