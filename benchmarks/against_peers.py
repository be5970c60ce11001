"""Nomint beside Label Studio, doccano and Potato: one tool at a time, on the same items."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.browser import in_browser
from benchmarks.labelling import labels_a_second, milliseconds_alone
from benchmarks.peers.doccano import Doccano
from benchmarks.peers.label_studio import LabelStudio
from benchmarks.peers.nomint import Nomint
from benchmarks.peers.potato import Potato
from benchmarks.peers.tool import Tool

PEERS = (LabelStudio, Doccano, Potato)
SMALL, LARGE = 10_000, 100_000
REPEATS = 3
ON_SMALL = {"label_10k": "ms", "keypress": "ms", "page_weight": "kB", "start": "s", "export": "s"}
ON_LARGE = {"import": "s", "label_100k": "ms", "crowd": "labels/s"}
UNITS = ON_SMALL | ON_LARGE

Figures = Iterator[tuple[str, float]]


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def import_seconds(tool: Tool, count: int, labelled: bool = False) -> float:
    upload = tool.prepare_import(count, labelled)
    tool.settle()
    seconds = seconds_of(upload)
    if (found := tool.item_count()) != count:
        raise AssertionError(f"{tool.name} imported {found} of {count} items")
    tool.settle()
    return seconds


def start_seconds(tool: Tool) -> float:
    tool.stop()
    return seconds_of(tool.start)


def export_seconds(tool: Tool) -> float:
    start = time.perf_counter()
    count = tool.export()
    seconds = time.perf_counter() - start
    if (found := count()) != SMALL:
        raise AssertionError(f"{tool.name} exported {found} of {SMALL} labelled items")
    return seconds


@contextmanager
def fresh(kind: type[Tool]) -> Iterator[Tool]:
    with tempfile.TemporaryDirectory(prefix="benchmark-") as home, kind(Path(home)) as tool:
        tool.set_up()
        yield tool


def on_small(tool: Tool, names: Collection[str]) -> Figures:
    import_seconds(tool, SMALL)
    if "start" in names:
        yield "start", statistics.median(start_seconds(tool) for _ in range(REPEATS))
        tool.settle()
    if "label_10k" in names:
        yield "label_10k", milliseconds_alone(tool)
    if "keypress" in names or "page_weight" in names:
        yield from in_browser(tool).items()
    if "export" in names:
        import_seconds(tool, SMALL, labelled=True)
        yield "export", statistics.median(export_seconds(tool) for _ in range(REPEATS))


def on_large(tool: Tool, names: Collection[str]) -> Figures:
    yield "import", import_seconds(tool, LARGE)
    if "label_100k" in names:
        yield "label_100k", milliseconds_alone(tool)
    if "crowd" in names:
        yield "crowd", labels_a_second(tool)


def measure(kind: type[Tool], names: Collection[str]) -> dict[str, float]:
    figures = {}
    for offered, run in ((ON_SMALL, on_small), (ON_LARGE, on_large)):
        if offered.keys() & names:
            with fresh(kind) as tool:
                for name, figure in run(tool, names):
                    figures[name] = figure
                    load = f"load {os.getloadavg()[0]:.1f}"
                    print(f"{kind.name}, {name}: {figure:.4g} {UNITS[name]} ({load})", flush=True)
    return figures


def ratios(names: Collection[str] = UNITS) -> dict[str, float]:
    """Each against whichever peer did best at it in this run."""
    *peers, ours = (measure(kind, names) for kind in (*PEERS, Nomint))
    return {
        name: min(
            ours[name] / peer[name] if name == "crowd" else peer[name] / ours[name]
            for peer in peers
        )
        for name in names
    }
