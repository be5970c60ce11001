"""Read a table of votes: long (item, judge, label) or wide (a column for each judge)."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nomint.agreement.layout import KNOWN_COLUMNS, Long, Wide, long_layout, wide_layout
from nomint.agreement.ratings import ConflictingVotes, Ratings
from nomint.errors import InputError
from nomint.tables.reading import Record, read_table

Vote = tuple[int, str, str, str]
"""Line, item, judge and label."""

# pandas writes whole numbers as 1.0 in a column that has gaps.
WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")


@dataclass(frozen=True)
class VoteTable:
    name: str
    ratings: Ratings
    layout: Long | Wide
    ignored_columns: list[str]
    label_lines: dict[str, int]
    """Where each label is first used, for messages about it."""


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


def read_votes(path: Path | str) -> Ratings:
    return read_vote_table(path).ratings


def read_vote_table(
    path: Path | str, judge_columns: Sequence[str] = (), missing: Collection[str] = ()
) -> VoteTable:
    """A blank cell is no vote, and nor is one in `missing`. Anything else is a label, even NA."""
    table = read_table(path, KNOWN_COLUMNS)
    labels, judges = _Spellings(), _Spellings()
    absent = {labels[typed] for typed in ("", *missing)}
    lines: list[int] = []
    label_lines: dict[str, int] = {}

    def triples(votes: Iterable[Vote]) -> Iterator[tuple[str, str, str]]:
        for line, item, judge, typed in votes:
            if (label := labels[typed]) in absent:
                continue
            if not item or not judge:
                lacking = "judge" if item else "item"
                raise InputError(f"the label “{typed}” has no {lacking}", table.name, line)
            lines.append(line)
            label_lines.setdefault(label, line)
            yield item, judges[judge], label

    try:
        layout: Long | Wide | None = None if judge_columns else long_layout(table.columns)
        if isinstance(layout, Long):
            votes, used = _long_votes(table, layout), [layout.item, layout.judge, layout.label]
        else:
            rows = list(table)
            filled = {
                name: [cell for _, row in rows if (cell := labels[row[name]]) not in absent]
                for name in table.columns
            }
            layout = wide_layout(filled, judge_columns)
            votes, used = _wide_votes(rows, layout), [layout.item or "", *layout.judges]
        ratings = Ratings.from_votes(triples(votes))
    except ConflictingVotes as conflict:
        first, second = (lines[position] for position in conflict.positions)
        cause = f"{conflict.cause}. The first is on line {first}"
        raise InputError(cause, table.name, second) from conflict
    except InputError as error:
        if error.file:
            raise
        raise InputError(error.cause, table.name, table.header_line) from error
    if not lines:
        raise InputError("it has no labels", table.name)
    ignored = [name for name in table.columns if name not in used]
    return VoteTable(table.name, ratings, layout, ignored, label_lines)


def item_of(record: Record, layout: Long | Wide) -> str:
    line, row = record
    return row[layout.item] if layout.item else f"line {line}"


def _long_votes(records: Iterable[Record], layout: Long) -> Iterator[Vote]:
    item, judge, label = layout.item, layout.judge, layout.label
    return ((line, row[item], row[judge], row[label]) for line, row in records)


def _wide_votes(records: Iterable[Record], layout: Wide) -> Iterator[Vote]:
    for line, row in records:
        item = item_of((line, row), layout)
        for judge in layout.judges:
            yield line, item, judge, row[judge]
