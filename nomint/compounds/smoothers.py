"""Lapata's (2000) five ways to recreate unseen counts, and the RA score built on them.

They work on a count table of any language; only the class-based two need a taxonomy.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nomint.arrays import Floats
from nomint.compounds.classes import TAXONOMIES, taxonomy
from nomint.compounds.similarity import Neighbours, neighbours_in
from nomint.compounds.table import CountTable
from nomint.compounds.tuples import ARGUMENTS

SMOOTHER_TITLES = {
    "backoff": "Back-off",
    "confusion": "Confusion probability",
    "jensen": "Jensen-Shannon",
    "wordnet": "WordNet classes",
    "roget": "Roget classes",
}
# The score where one relation has no evidence at all, in place of an infinite one.
RA_LIMIT = 20.0
# Scores are cut off here before they are averaged or compared, so that no one of them rules.
RA_RANGE = 4.0
PAIRS_AT_ONCE = 200


@dataclass(frozen=True)
class Smoothing:
    """The paper's settings."""

    k: int = 1
    j: float = 0.0
    beta: float = 5.0
    vocabulary: int = 2000

    @classmethod
    def from_settings(cls, settings: Mapping[str, float]) -> Self:
        given = vars(cls()) | dict(settings)
        return cls(int(given["k"]), given["j"], given["beta"], int(given["vocabulary"]))


class Smoother(ABC):
    """Results have one row per verb and noun pair, and the columns SUBJ and OBJ."""

    def __init__(self, table: CountTable) -> None:
        self.table = table

    @abstractmethod
    def recreate(self, verbs: Sequence[str], nouns: Sequence[str]) -> Floats:
        """The smoothed frequencies, whatever the real counts are."""

    def frequencies(self, verbs: Sequence[str], nouns: Sequence[str], k: int = 1) -> Floats:
        """The real counts, with those below `k` recreated (Figure 1, steps 2 to 4)."""
        return self.fill(self.table.counts(verbs, nouns), self.recreate(verbs, nouns), k)

    def fill(self, counts: Floats, recreated: Floats, k: int) -> Floats:
        return np.where(counts < k, recreated, counts)

    def scores(self, verbs: Sequence[str], nouns: Sequence[str], k: int = 1) -> Floats:
        return ra_scores(self.frequencies(verbs, nouns, k))


class BackOff(Smoother):
    """Equation 9: the noun's counts with any verb, or else those of the whole table."""

    def recreate(self, verbs: Sequence[str], nouns: Sequence[str]) -> Floats:
        totals = [self.table.noun_totals[relation] for relation in ARGUMENTS]
        ids = self.table.noun_ids(nouns)
        of_noun = np.column_stack([total[ids] for total in totals])
        return np.where(of_noun.any(axis=1, keepdims=True), of_noun, [t.sum() for t in totals])

    def fill(self, counts: Floats, recreated: Floats, k: int) -> Floats:
        return np.where((counts < k).all(axis=1, keepdims=True), recreated, counts)


class ClassBased(Smoother):
    """Equation 11: the mean count of the noun's classes, each noun shared out among its own."""

    def __init__(self, table: CountTable, classes: Mapping[str, Sequence[str]]) -> None:
        super().__init__(table)
        self._classes = classes
        names = dict.fromkeys(chain.from_iterable(classes.values()))
        self._class_ids = {name: at for at, name in enumerate(names)}
        self._table_shares = self._shares([*table.nouns, ""])

    def _shares(self, nouns: Sequence[str]) -> csr_array:
        classes = [self._classes.get(noun, ()) for noun in nouns]
        sizes = np.fromiter(map(len, classes), np.intp)
        ids = np.fromiter(map(self._class_ids.get, chain.from_iterable(classes)), np.intp)
        parts = 1 / np.repeat(sizes, sizes), ids, np.concatenate([[0], sizes.cumsum()])
        return csr_array(parts, shape=(len(nouns), len(self._class_ids)))

    def recreate(self, verbs: Sequence[str], nouns: Sequence[str]) -> Floats:
        recreated = np.zeros((len(verbs), len(ARGUMENTS)))
        shares = self._shares(nouns).tocoo()
        if shares.nnz:
            distinct, rows = np.unique(self.table.verb_ids(verbs), return_inverse=True)
            for column, relation in enumerate(ARGUMENTS):
                by_class = self.table.matrices[relation][distinct] @ self._table_shares
                parts = by_class[rows[shares.row], shares.col] * shares.data
                recreated[:, column] = np.bincount(shares.row, parts, len(verbs))
        return recreated


class SimilarityBased(Smoother):
    """Equation 18: the counts of the most frequent verbs, weighted by their similarity."""

    def __init__(
        self, table: CountTable, vocabulary: int = 2000, neighbours: Neighbours | None = None
    ) -> None:
        """A sweep passes the `neighbours` of its largest vocabulary, to compare verbs only once."""
        super().__init__(table)
        self.vocabulary = vocabulary
        self.neighbours = neighbours or neighbours_in(table, vocabulary)

    @abstractmethod
    def similarities(self, verb: int) -> Floats:
        """The weight of each of `neighbours.verbs` for the verb with this id."""

    def recreate(self, verbs: Sequence[str], nouns: Sequence[str]) -> Floats:
        width = len(self.table.nouns) + 1
        contexts = self.table.noun_ids(nouns)[:, None] + width * np.arange(len(ARGUMENTS))
        verb_ids = self.table.verb_ids(verbs)
        by_verb = np.argsort(verb_ids, kind="stable")
        recreated = np.zeros(contexts.shape)
        for start in range(0, len(by_verb), PAIRS_AT_ONCE):
            pairs = by_verb[start : start + PAIRS_AT_ONCE]
            distinct, rows = np.unique(verb_ids[pairs], return_inverse=True)
            weights = np.array(list(map(self.similarities, distinct.tolist())))
            weights[:, self.vocabulary :] = 0
            counts = self.neighbours.by_context[:, contexts[pairs].ravel()].tocoo()
            terms = weights[rows[counts.col // len(ARGUMENTS)], counts.row] * counts.data
            sums = np.bincount(counts.col, terms, counts.shape[1])
            recreated[pairs] = sums.reshape(len(pairs), -1)
        return recreated

    def nearest(self, verb: str, limit: int = 5) -> list[str]:
        weights = self.similarities(int(self.table.verb_ids([verb])[0]))[: self.vocabulary]
        order = np.argsort(-weights, kind="stable")[: limit + 1]
        found = [self.neighbours.verbs[at] for at in order if weights[at] > 0]
        return [neighbour for neighbour in found if neighbour != verb][:limit]


class Confusion(SimilarityBased):
    def similarities(self, verb: int) -> Floats:
        return self.neighbours.measures(verb)[0]


class JensenShannon(SimilarityBased):
    def __init__(
        self,
        table: CountTable,
        vocabulary: int = 2000,
        beta: float = 5.0,
        neighbours: Neighbours | None = None,
    ) -> None:
        super().__init__(table, vocabulary, neighbours)
        self.beta = beta

    def similarities(self, verb: int) -> Floats:
        """Equation 17. A verb that was never seen is near to none."""
        divergences = self.neighbours.measures(verb)[1]
        if np.isinf(divergences).any():
            return np.zeros_like(divergences)
        return 10.0 ** (-self.beta * divergences)


def make_smoother(name: str, table: CountTable, smoothing: Smoothing) -> Smoother:
    if name in TAXONOMIES:
        return _class_based(name, table)
    if name == "jensen":
        return JensenShannon(table, smoothing.vocabulary, smoothing.beta)
    return Confusion(table, smoothing.vocabulary) if name == "confusion" else BackOff(table)


@lru_cache(maxsize=4)
def _class_based(name: str, table: CountTable) -> ClassBased:
    return ClassBased(table, taxonomy(name))


def ra_scores(frequencies: Floats) -> Floats:
    """Equation 5, kept finite: log2 of OBJ over SUBJ, and 0 where there is no evidence."""
    subject, object_ = frequencies.T
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.clip(np.log2(object_ / subject), -RA_LIMIT, RA_LIMIT)
    # Rounding error in a sum must not break a tie.
    return np.where(np.isclose(subject, object_, rtol=1e-12, atol=0), 0.0, scores)


def means_object(scores: Floats, j: float = 0.0) -> NDArray[np.bool_]:
    """Figure 1's last steps, as its text has them. A tie, or no evidence, is OBJ."""
    return (scores >= j) | (scores == 0)
