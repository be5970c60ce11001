"""The five smoothers against their plain transcriptions, and two counting workers against one."""

import bz2
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.corpora import parser_with_data, read_compounds
from benchmarks.smoothers_plain import Plain
from nomint.compounds.classes import TAXONOMIES, taxonomy
from nomint.compounds.counting import count_corpora
from nomint.compounds.knowledge import Knowledge
from nomint.compounds.smoothers import SMOOTHER_TITLES, Smoothing, make_smoother
from nomint.compounds.table import CountTable, load_table
from nomint.compounds.tuples import ARGUMENTS, Tuple

COMPOUNDS = 800
TEXT_BYTES = 3_000_000


def bundled_argument_counts() -> dict[Tuple, int]:
    table, counts = load_table(), {}
    for relation in ARGUMENTS:
        cells = table.matrices[relation].tocoo()
        for verb, noun, count in zip(cells.row, cells.col, cells.data, strict=True):
            counts[table.verbs[verb], relation, table.nouns[noun]] = int(count)
    return counts


def smoothing_ratio(data: Path) -> float:
    """Both start from the same dict of counts, and must reach the same frequencies."""
    examples, _ = read_compounds(data, "tratz_60_40.tsv")
    verbs, nouns = Knowledge().pairs(random.Random(0).sample(examples, COMPOUNDS))
    counts = bundled_argument_counts()
    taxonomies = {name: taxonomy(name) for name in TAXONOMIES}

    start = time.process_time()
    table = CountTable.from_counts(counts)
    found = {
        name: make_smoother(name, table, Smoothing()).frequencies(verbs, nouns)
        for name in SMOOTHER_TITLES
    }
    ours = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)

    start = time.process_time()
    expected = Plain(counts).all_five(list(zip(verbs, nouns, strict=True)), taxonomies)
    plain = time.process_time() - start
    for name, frequencies in found.items():
        np.testing.assert_allclose(frequencies, expected[name], rtol=1e-9, err_msg=name)
    print(
        f"Five smoothers, {len(counts):,} tuple types, {COMPOUNDS} compounds: {ours:.2f} CPU-s and "
        f"{megabytes:.0f} MB for the whole process; plain {plain:.1f} CPU-s; {plain / ours:.1f}×"
    )
    return plain / ours


def compare_workers(data: Path) -> None:
    """By the clock, so it needs two idle cores."""
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder) / "text.jsonl"
        with bz2.open(data / "english/text/wikipedia-0.jsonl.bz2") as source:
            text.write_bytes(b"".join(source.readlines(TEXT_BYTES)))
        seconds, results = {}, {}
        # Two go first, so that they do not inherit a parser that the single run has loaded.
        for workers in (2, 1):
            start = time.perf_counter()
            results[workers] = count_corpora([text], workers=workers)
            seconds[workers] = time.perf_counter() - start
    if results[1] != results[2]:
        raise AssertionError("the counts depend on the number of workers")
    print(
        f"Counting {results[1].words:,} words of raw text in one file: {seconds[1]:.1f} s with one "
        f"worker, {seconds[2]:.1f} s with two; {seconds[1] / seconds[2]:.2f}×"
    )


if __name__ == "__main__":
    folder = parser_with_data(__doc__).parse_args().data
    smoothing_ratio(folder)
    compare_workers(folder)
