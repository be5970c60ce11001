"""The noun profiles: a truncated SVD of each noun's positive PMI with its contexts."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from nomint.compounds.profiles import PROFILES_FILE, unit_rows
from nomint.compounds.table import CountTable
from nomint.stored_model import save_state

DIMENSIONS = 80
MIN_COUNT = 20
STEPS = 40  # per unit of length; finer steps only make the file larger


def build_profiles(table: CountTable, folder: Path) -> None:
    counts = hstack([matrix.T for matrix in table.matrices.values()], format="csr")
    kept = np.flatnonzero(counts.sum(axis=1) >= MIN_COUNT)
    association = normalize(_positive_pmi(counts[kept]))
    left, strengths, _ = randomized_svd(association, DIMENSIONS, n_iter=4, random_state=0)
    profiles = np.round(STEPS * unit_rows(left * np.sqrt(strengths))).astype(np.int8)
    nouns = [table.nouns[at] for at in kept]
    save_state({"nouns": nouns, "profiles": profiles}, folder / PROFILES_FILE)


def _positive_pmi(counts: csr_array) -> csr_array:
    cells = counts.tocoo()
    # Flattening the contexts' frequencies keeps rare ones from looking the most telling.
    nouns, contexts = counts.sum(axis=1), counts.sum(axis=0) ** 0.75
    pmi = np.log(cells.data * contexts.sum() / (nouns[cells.row] * contexts[cells.col]))
    return csr_array((np.maximum(pmi, 0).astype(np.float32), cells.coords), counts.shape)
