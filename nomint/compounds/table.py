"""Tuple counts as one sparse verb-by-noun matrix per relation. Nothing here is English."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nomint.arrays import Floats, Ints
from nomint.compounds.counts import read_counts
from nomint.compounds.lexicon import ENGLISH
from nomint.compounds.tuples import ARGUMENTS, RELATIONS, Tuple
from nomint.errors import InputError
from nomint.model_state import load_state, save_state

BUNDLED_COUNTS = ENGLISH / "counts.npz"


class CountTable:
    """`matrices[relation][verb id, noun id]` is a count.

    The last row and column are empty and stand for every unknown word, so that a look-up never
    has to ask whether a word is known.
    """

    def __init__(self, verbs: list[str], nouns: list[str], matrices: dict[str, csr_array]) -> None:
        self.verbs = verbs
        self.nouns = nouns
        self.matrices = matrices
        self.verb_index = {verb: at for at, verb in enumerate(verbs)}
        self.noun_index = {noun: at for at, noun in enumerate(nouns)}
        self.verb_totals = {name: matrix.sum(axis=1) for name, matrix in matrices.items()}
        self.noun_totals = {name: matrix.sum(axis=0) for name, matrix in matrices.items()}

    @classmethod
    def from_counts(cls, counts: Mapping[Tuple, int]) -> Self:
        verbs = sorted({verb for verb, _, _ in counts})
        nouns = sorted({noun for _, _, noun in counts})
        rows, relations, columns = (
            np.fromiter((index[key[part]] for key in counts), np.int32, len(counts))
            for part, words in enumerate((verbs, RELATIONS, nouns))
            for index in [{word: at for at, word in enumerate(words)}]
        )
        values = np.fromiter(counts.values(), np.float64, len(counts))
        shape = (len(verbs) + 1, len(nouns) + 1)
        matrices = {}
        for at, relation in enumerate(RELATIONS):
            chosen = (relations == at) & (values > 0)
            matrices[relation] = csr_array((values[chosen], (rows[chosen], columns[chosen])), shape)
        return cls(verbs, nouns, matrices)

    def verb_ids(self, verbs: Sequence[str]) -> Ints:
        return np.array([self.verb_index.get(verb, len(self.verbs)) for verb in verbs], np.intp)

    def noun_ids(self, nouns: Sequence[str]) -> Ints:
        return np.array([self.noun_index.get(noun, len(self.nouns)) for noun in nouns], np.intp)

    def count(self, verb: str, relation: str, noun: str) -> int:
        row, column = self.verb_ids([verb])[0], self.noun_ids([noun])[0]
        return int(self.matrices[relation][row, column])

    def counts(
        self, verbs: Sequence[str], nouns: Sequence[str], relations: Sequence[str] = ARGUMENTS
    ) -> Floats:
        """One row per verb and noun pair, one column per relation."""
        if not len(verbs):
            return np.zeros((0, len(relations)))
        rows, columns = self.verb_ids(verbs), self.noun_ids(nouns)
        return np.column_stack([self.matrices[name][rows, columns] for name in relations])

    def types(self, relation: str) -> int:
        return int(self.matrices[relation].nnz)

    def save(self, path: Path) -> None:
        """Write the packed form, which is half the size of the TSV and loads far faster."""
        state: dict[str, Any] = {"verbs": self.verbs, "nouns": self.nouns}
        for relation, matrix in self.matrices.items():
            # A noun's few verbs lie close together, and small gaps compress well.
            by_noun = matrix.tocsc()
            cells = np.repeat(np.arange(matrix.shape[1]), np.diff(by_noun.indptr))
            state[f"{relation}_gaps"] = _pack(
                np.diff(cells * matrix.shape[0] + by_noun.indices, prepend=0)
            )
            state[f"{relation}_counts"] = _pack(by_noun.data)
        save_state(state, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        state = load_state(path)
        shape = (len(state["verbs"]) + 1, len(state["nouns"]) + 1)
        matrices = {}
        for relation in RELATIONS:
            cells = np.cumsum(_unpack(state[f"{relation}_gaps"], np.int64))
            columns = cells // shape[0]
            cells -= columns * shape[0]
            places = cells.astype(np.int32), columns.astype(np.int32)
            values = _unpack(state[f"{relation}_counts"], np.float64)
            matrices[relation] = csr_array((values, places), shape)
        return cls(state["verbs"], state["nouns"], matrices)


def _pack(numbers: NDArray[Any]) -> NDArray[np.uint8]:
    """One row per byte of the numbers, because like bytes side by side compress better."""
    width = max(1, (int(numbers.max(initial=0)).bit_length() + 7) // 8)
    return np.ascontiguousarray(numbers.astype("<u8").view(np.uint8).reshape(-1, 8).T[:width])


def _unpack(rows: NDArray[np.uint8], kind: type[np.number]) -> NDArray[Any]:
    numbers: NDArray[Any] = rows[-1].astype(kind)
    for row in rows[-2::-1]:
        numbers *= 256
        numbers += row
    return numbers


def load_table(path: Path | None = None) -> CountTable:
    """The table in a count file, or the bundled English one. Recent tables stay in memory."""
    path = path or BUNDLED_COUNTS
    return _load_table(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _load_table(path: Path, modified: int) -> CountTable:
    if path == BUNDLED_COUNTS:
        return CountTable.load(path)
    table = CountTable.from_counts(read_counts(path))
    if not any(table.types(relation) for relation in ARGUMENTS):
        raise InputError("the count table has no SUBJ or OBJ rows", path.name)
    return table
