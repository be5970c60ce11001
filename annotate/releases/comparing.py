"""What changed between two releases of a study."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import merge
from itertools import groupby

from annotate.models import Release
from annotate.releases.archive import Archive, Record, opened

KINDS = ("added", "removed", "relabelled", "amended")
COMPARED = ("label", "detail", "verb", "source")
CHANGE_COLUMNS = (
    *("change", "id", "side", "modifier", "head", "sentence"),
    *(f"{name}_{when}" for name in COMPARED for when in ("before", "after")),
)
MOST_SHOWN = 200


@dataclass
class ReleaseComparison:
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(KINDS, 0))
    unchanged: int = 0
    relabellings: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[str, list[Record]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    """The first few of each kind."""


def compare(before: Release, after: Release) -> ReleaseComparison:
    comparison = ReleaseComparison()
    for change in changes(before, after):
        kind = change["change"]
        comparison.counts[kind] += 1
        if kind == "relabelled":
            comparison.relabellings[change["label_before"], change["label_after"]] += 1
        if comparison.counts[kind] <= MOST_SHOWN:
            comparison.examples[kind].append(change)
    changed = sum(comparison.counts.values()) - comparison.counts["removed"]
    comparison.unchanged = after.item_count - changed
    return comparison


def changes(before: Release, after: Release) -> Iterator[Record]:
    """Both files are in corpus order, so they are read side by side and neither is held whole."""
    with opened(before) as old, opened(after) as new:
        rows = merge(_placed(old, "before"), _placed(new, "after"), key=lambda each: each[0])
        for _, found in groupby(rows, lambda each: each[0]):
            versions = {when: row for _, when, row in found}
            if kind := _kind(versions.get("before"), versions.get("after")):
                yield _change(kind, versions)


def _placed(archive: Archive, when: str) -> Iterator[tuple[int, str, Record]]:
    for place, row in zip(archive.records("places"), archive.records("gold"), strict=True):
        yield place["occurrence"], when, row


def _kind(before: Record | None, after: Record | None) -> str:
    if before is None:
        return "added"
    if after is None:
        return "removed"
    if before["label"] != after["label"]:
        return "relabelled"
    return "amended" if any(before[name] != after[name] for name in COMPARED) else ""


def _change(kind: str, versions: dict[str, Record]) -> Record:
    values = {f"{name}_{when}": row[name] for when, row in versions.items() for name in COMPARED}
    known = next(iter(versions.values())) | values | {"change": kind}
    return {column: known.get(column, "") for column in CHANGE_COLUMNS}
