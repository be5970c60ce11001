"""Read compounds that stand bare in a list or in a table with no header."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path

from nomint.corpus.markup import SENTENCE_END
from nomint.errors import InputError
from nomint.files.jsonl import is_json
from nomint.files.opening import InputMember, members
from nomint.model_input import PAIR, WORD
from nomint.tables.delimited import Row
from nomint.tables.item_columns import KNOWN_COLUMNS, names_items
from nomint.tables.reading import HEADER_ROWS, member_rows, tidy

Pair = tuple[str, str]

MODIFIER = re.compile(rf"{WORD}(?:\s{WORD}){{0,3}}")
# What a table may have beside its compounds: a number, a missing one, or a label in capitals.
FIGURE = re.compile(r"[-+]?\d[\d.,]*(?:[eE][-+]?\d+)?%?|NA|NaN|nan|[nN]/[aA]|SUBJ|OBJ|OTHER|")


def is_list(lines: Sequence[str]) -> bool:
    """Not where sentences hold a tenth of the words: a line of two words is then a heading."""
    words = in_sentences = 0
    for line in lines:
        words += (count := len(line.split()))
        if pairs_in_line(line) is None and (count > 5 or (count > 1 and SENTENCE_END.search(line))):
            in_sentences += count
    return in_sentences * 10 < words


def pairs_in_line(line: str) -> list[Pair] | None:
    """Each modifier and head, or None where the line is something else."""
    if "\t" in line:
        return _pairs_in_row(line.split("\t"))
    cells = re.split("[,;]", line)
    # With commas, a modifier of several words or a further column would let in prose.
    filled = [cell.split() for cell in cells if not FIGURE.fullmatch(cell.strip())]
    plain = list(map(len, filled)) == [1, 1] or all(len(words) == 2 for words in filled)
    return _pairs_in_row(cells) if plain else None


def _pairs_in_row(row: list[str]) -> list[Pair] | None:
    """A row has whole compounds, or a modifier and a head before any other words."""
    if names_items(row):
        return []
    cells = [cell for cell in map(tidy, row) if not FIGURE.fullmatch(cell)]
    pairs = [(found[1], found[2]) for found in map(PAIR.fullmatch, cells) if found]
    if pairs and len(pairs) == len(cells):
        return pairs
    if len(cells) > 1 and MODIFIER.fullmatch(cells[0]) and re.fullmatch(WORD, cells[1]):
        return [(cells[0], cells[1])]
    return None


def is_headerless(path: Path) -> bool:
    """Whether the first rows of each table are all compounds."""
    for member in members(path):
        top = [] if is_json(member) else [row for _, row in islice(_rows(member), HEADER_ROWS)]
        if not (top and all(map(_pairs_in_row, top))):
            return False
        # Two words with a third above a column of numbers are a header that we do not know.
        first, *rest = (
            {at for at, cell in enumerate(row) if FIGURE.fullmatch(tidy(cell))} for row in top
        )
        if rest and not set.intersection(*rest) <= first:
            return False
    return True


def pairs_in_tables(path: Path) -> Iterator[list[Pair]]:
    for member in members(path):
        for line, row in _rows(member):
            if (pairs := _pairs_in_row(row)) is None:
                raise InputError("the row has no modifier and head", member.name, line)
            yield pairs


def _rows(member: InputMember) -> Iterator[Row]:
    """Without any title, which is a lone cell above wider rows."""

    def is_lone(row: Row) -> bool:
        return sum(bool(cell.strip()) for cell in row[1]) == 1

    rows = member_rows(member, KNOWN_COLUMNS)
    top = list(islice(rows, HEADER_ROWS))
    below = list(dropwhile(is_lone, top))
    return chain(below if below and not any(map(is_lone, below)) else top, rows)
