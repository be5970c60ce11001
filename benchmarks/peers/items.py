"""The same made-up items for every tool: three sentences of 25 words, two of them marked."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

LABELS = ("SUBJ", "OBJ")
FILLER = (
    "the a of in on by and but that which was were had has not more after before between "
    "under report council harbour evening question several northern careful announced "
    "remained followed"
)
MODIFIERS = (
    "satellite water government child market data price river student language energy tax "
    "traffic forest protein army budget weather crop signal"
)
HEADS = (
    "observation treatment development behaviour regulation collection reduction management "
    "assessment acquisition production approval control destruction analysis recruitment"
)
# Each item's first word, by which a benchmark tells which one a page shows.
TAG = re.compile(r"Passage\d{7}")


class Item(NamedTuple):
    tag: str
    previous: str
    before: str
    modifier: str
    head: str
    after: str
    next: str

    def passage(self, opening: str, closing: str) -> str:
        marked = f"{opening}{self.modifier} {self.head}{closing}"
        return f"{self.previous} {self.before}{marked}{self.after} {self.next}"


def made_up(count: int) -> Iterator[Item]:
    draw = random.Random(1)
    filler, modifiers, heads = FILLER.split(), MODIFIERS.split(), HEADS.split()

    def words(length: int) -> str:
        return " ".join(draw.choices(filler, k=length))

    for number in range(count):
        tag = f"Passage{number:07}"
        compound = draw.choice(modifiers), draw.choice(heads)
        yield Item(
            tag,
            f"{tag} {words(24)}.",
            f"{words(11)} ",
            *compound,
            f" {words(12)}.",
            f"{words(25)}.",
        )


def write_lines(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows)
    return path
