"""Read a table of votes: long (item, judge, label) or wide (a column for each judge)."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from nomint.agreement.layout import KNOWN_COLUMNS, Long, Wide, long_layout, wide_layout
from nomint.agreement.ratings import ConflictingVotes, Ratings, check_label_count
from nomint.corpus.files import OnProgress
from nomint.errors import InputError
from nomint.tables.reading import Record, read_table

# A wide table's judges are told from its other columns by this many filled cells of each.
SAMPLE_CELLS = 10_000
# pandas writes whole numbers as 1.0 in a column that has gaps.
WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")


class Row(NamedTuple):
    line: int
    item: str
    votes: list[tuple[str, str]]
    """Judge and label."""
    cells: dict[str, str]


class _Spellings(dict[str, str]):
    """Maps what was typed to the first spelling seen of it, whatever its case and spacing."""

    def __init__(self) -> None:
        self.first: dict[str, str] = {}

    def __missing__(self, typed: str) -> str:
        spelling = " ".join(typed.split())
        if whole := WHOLE_NUMBER.fullmatch(spelling):
            spelling = whole[1]
        # A phone or a word processor adds a full stop, and an input method widens letters.
        key = unicodedata.normalize("NFKC", spelling).casefold()
        self[typed] = self.first.setdefault(key.removesuffix(".") or key, spelling)
        return self[typed]


@dataclass(frozen=True)
class VoteTable:
    """It can be read once: row by row, or whole as `ratings`."""

    name: str
    records: Iterator[Record]
    layout: Long | Wide
    missing: Collection[str]
    ignored_columns: list[str]
    label_lines: dict[str, int] = field(default_factory=dict)
    """Where each label is first used, for messages about it. It fills as the rows are read."""

    def __iter__(self) -> Iterator[Row]:
        layout, labels, judges = self.layout, _Spellings(), _Spellings()
        absent = {labels[typed] for typed in self.missing}
        for line, cells in self.records:
            item = cells[layout.item] if layout.item else f"line {line}"
            if isinstance(layout, Long):
                given = [(cells[layout.judge], cells[layout.label])]
            else:
                given = [(judge, cells[judge]) for judge in layout.judges]
            votes = []
            for judge, typed in given:
                if (label := labels[typed]) in absent:
                    continue
                if not item or not judge:
                    lacking = "judge" if item else "item"
                    raise InputError(f"the label “{typed}” has no {lacking}", self.name, line)
                if label not in self.label_lines:
                    self.label_lines[label] = line
                    check_label_count(len(self.label_lines), self.name, line)
                votes.append((judges[judge], label))
            yield Row(line, item, votes, cells)
        if not self.label_lines:
            raise InputError("it has no labels", self.name)

    @cached_property
    def ratings(self) -> Ratings:
        return ratings_of(self, self.name)


def read_votes(path: Path | str) -> Ratings:
    return read_vote_table(path).ratings


def read_vote_table(
    path: Path | str,
    judge_columns: Sequence[str] = (),
    missing: Collection[str] = (),
    on_progress: OnProgress = None,
) -> VoteTable:
    """A blank cell is no vote, and nor is one in `missing`. Anything else is a label, even NA."""
    table = read_table(path, KNOWN_COLUMNS, on_progress=on_progress)
    missing = ("", *missing)
    layout: Long | Wide
    try:
        if judge_columns:
            layout = wide_layout(dict.fromkeys(table.columns, ()), judge_columns)
        else:
            layout = long_layout(table.columns) or wide_layout(_sample(path, missing))
    except InputError as error:
        if error.file:
            raise
        raise InputError(error.cause, table.name, table.header_line) from error
    used = [layout.judge, layout.label] if isinstance(layout, Long) else layout.judges
    ignored = [name for name in table.columns if name not in (layout.item, *used)]
    return VoteTable(table.name, table.rows, layout, missing, ignored)


def ratings_of(rows: Iterable[Row], file: str) -> Ratings:
    """Refuses two different labels from one judge for one item, and names their lines."""
    lines: list[int] = []

    def triples() -> Iterator[tuple[str, str, str]]:
        for line, item, votes, _ in rows:
            for judge, label in votes:
                lines.append(line)
                yield item, judge, label

    try:
        return Ratings.from_votes(triples())
    except ConflictingVotes as conflict:
        first, second = (lines[position] for position in conflict.positions)
        cause = f"{conflict.cause}. The first is on line {first}"
        raise InputError(cause, file, second) from conflict


def _sample(path: Path | str, missing: Collection[str]) -> dict[str, list[str]]:
    table, labels = read_table(path, KNOWN_COLUMNS), _Spellings()
    absent = {labels[typed] for typed in missing}
    filled: dict[str, list[str]] = {name: [] for name in table.columns}
    for _, row in table:
        unfilled = [name for name, cells in filled.items() if len(cells) < SAMPLE_CELLS]
        if not unfilled:
            break
        for name in unfilled:
            if (cell := labels[row[name]]) not in absent:
                filled[name].append(cell)
    return filled
