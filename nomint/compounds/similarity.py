"""How alike two verbs are, by the (relation, noun) contexts that they share."""

from functools import lru_cache

import numpy as np
from scipy.sparse import hstack

from nomint.arrays import Floats
from nomint.compounds.table import CountTable
from nomint.compounds.tuples import ARGUMENTS

CACHED_VALUES = 8_000_000


class Neighbours:
    """Compares any verb with the `size` most frequent ones, which `verbs` lists in that order."""

    def __init__(self, table: CountTable, size: int) -> None:
        self._all = hstack([table.matrices[relation] for relation in ARGUMENTS], format="csr")
        self._context_totals = self._all.sum(axis=0)
        totals = self._all.sum(axis=1)
        ids = np.argsort(-totals, kind="stable")[: min(size, np.count_nonzero(totals))]
        self.verbs = [table.verbs[at] for at in ids]
        self.totals = totals[ids]
        self.by_context = self._all[ids].tocsc()
        # Every fold and every model asks about the same verbs.
        remembered = lru_cache(CACHED_VALUES // max(len(ids), 1))
        self.measures = remembered(self._measures)

    def _measures(self, verb: int) -> tuple[Floats, Floats]:
        """The confusion probability (eq. 13) and Jensen-Shannon divergence (eq. 14) with each."""
        row = slice(*self._all.indptr[verb : verb + 2])
        contexts, counts = self._all.indices[row], self._all.data[row]
        if not len(contexts):
            return np.zeros(len(self.verbs)), np.full(len(self.verbs), np.inf)
        shared = self.by_context[:, contexts]
        shared.data /= self.totals[shared.indices]
        confusion = shared @ (counts / self._context_totals[contexts])

        # Verbs with nothing in common are log 2 apart, and each shared context brings them nearer.
        p, q = np.repeat(counts / counts.sum(), np.diff(shared.indptr)), shared.data
        share = p / (p + q)
        shared.data = p * np.log(share) + q * np.log1p(-share)
        return confusion, np.log(2) + shared @ np.full(len(contexts), 0.5)


@lru_cache(maxsize=2)
def neighbours_in(table: CountTable, size: int) -> Neighbours:
    return Neighbours(table, size)
