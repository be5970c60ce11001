"""Pack a count table for the bundle."""

from collections import Counter
from pathlib import Path

from nomint.compounds.counts import read_counts
from nomint.compounds.table import BUNDLED_COUNTS, CountTable
from nomint.compounds.tuples import ARGUMENTS

# To save space a rarer noun keeps only its SUBJ and OBJ counts, which are all the paper uses.
MIN_COUNT = 10


def build_counts(counts_file: Path, folder: Path) -> None:
    counts = read_counts(counts_file)
    seen: Counter[str] = Counter()
    for (_, _, noun), count in counts.items():
        seen[noun] += count
    kept = {key: n for key, n in counts.items() if key[1] in ARGUMENTS or seen[key[2]] >= MIN_COUNT}
    CountTable.from_counts(kept).save(folder / BUNDLED_COUNTS.name)
