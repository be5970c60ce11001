"""Which columns of a table of votes hold the items, the judges and the labels."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from nomint.errors import InputError
from nomint.tables.items import ITEM_COLUMNS

# Earlier names win, so a table with both `item` and `id` takes its items from `item`.
ITEM_NAMES = ("item", "unit", "example", "instance", "task", "subject", "id")
JUDGE_NAMES = ("judge", "annotator", "rater", "coder", "worker", "user", "juez", "anotador")
LABEL_NAMES = (
    # The site's per-judge export has the votes behind its K here, and every answer in `label`.
    "counted label",
    *("label", "rating", "answer", "category", "annotation", "judgment", "etiqueta"),
)
NOT_JUDGES = {
    *ITEM_COLUMNS,
    *ITEM_NAMES,
    *LABEL_NAMES,
    *("text", "compound", "context", "comment", "comments", "note", "notes", "remarks"),
    *("gold", "gold label", "majority", "consensus", "adjudicated", "final"),
}
KNOWN_COLUMNS = sorted({*ITEM_NAMES, *JUDGE_NAMES, *LABEL_NAMES})

# A column with this many values that no other column uses holds text or ids, not labels.
FEWEST_TEXTS = 5
SHAPES = "A table of votes has the columns item, judge and label, or a column for each judge."


@dataclass(frozen=True)
class Long:
    item: str
    judge: str
    label: str


@dataclass(frozen=True)
class Wide:
    item: str | None
    """None where each row is an item of its own."""
    judges: list[str]


def long_layout(columns: Sequence[str]) -> Long | None:
    """None where no column names the judge, so that the table can only be wide."""
    judge = _named(columns, JUDGE_NAMES)
    if judge is None:
        return None
    item, label = _named(columns, ITEM_NAMES), _named(columns, LABEL_NAMES)
    rest = [column for column in columns if column not in (item, judge, label)]
    if len(columns) == 3 and len(rest) == 1:
        item, label = item or rest[0], label or rest[0]
    if item is None or label is None:
        lacking = "item" if item is None else "label"
        raise InputError(f"There is a “{judge}” column but no “{lacking}” column. {SHAPES}")
    return Long(item, judge, label)


def wide_layout(values: Mapping[str, Sequence[str]], chosen: Sequence[str] = ()) -> Wide:
    """`values` has each column's first filled cells. `chosen` names the judges, if the user did."""
    if unknown := [name for name in chosen if name not in values]:
        raise InputError(f"There is no column “{unknown[0]}”. The columns are {_listed(values)}.")
    item = _named([name for name in values if name not in chosen], ITEM_NAMES)
    if chosen:
        return Wide(item, list(dict.fromkeys(chosen)))

    used = {
        name: set(cells)
        for name, cells in values.items()
        if cells and name != item and _plain(name) not in NOT_JUDGES
    }
    users = Counter(value for distinct in used.values() for value in distinct)
    own = {name: sum(users[value] == 1 for value in distinct) for name, distinct in used.items()}
    first = next(iter(values), "")
    if item is None and first in used and _holds_ids(values[first], own[first]):
        item = first
    judges = [name for name in used if name != item and not _holds_text(values[name], own[name])]
    if len(judges) < 2:
        raise InputError(f"Found no judges among the columns {_listed(values)}. {SHAPES}")
    apart = [name for name in judges if own[name] == len(used[name])]
    if apart and len(judges) > 2:
        raise InputError(
            f"The column “{apart[0]}” has no label in common with any other, so it may not be a "
            f"judge. Remove it, or name the judges’ columns. {SHAPES}"
        )
    return Wide(item, judges)


def _holds_text(cells: Sequence[str], unshared: int) -> bool:
    return unshared >= max(FEWEST_TEXTS, len(cells) / 2)


def _holds_ids(cells: Sequence[str], unshared: int) -> bool:
    counts_up = list(cells) in (
        [str(number) for number in range(start, start + len(cells))] for start in (0, 1)
    )
    distinct = len(set(cells)) == len(cells)
    return distinct and (counts_up or unshared > len(cells) / 2)


def _plain(column: str) -> str:
    """`Item_ID`, `items` and `item` are one name."""
    words = re.sub(r"[\W_]+", " ", column).strip().casefold()
    return re.sub(r"(?<=[a-z]{4}) ?(id|name)$", "", words)


def _named(columns: Sequence[str], names: Sequence[str]) -> str | None:
    return next(
        (column for name in names for column in columns if _plain(column) in (name, name + "s")),
        None,
    )


def _listed(columns: Collection[str]) -> str:
    return ", ".join(f"“{column}”" for column in columns)
