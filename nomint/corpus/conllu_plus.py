"""CoNLL-U Plus, whose first line names its columns, as ordinary CoNLL-U."""

import re
from collections.abc import Iterator
from itertools import chain

from nomint.errors import InputError

STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")


def with_standard_columns(rows: Iterator[str], file: str) -> Iterator[str]:
    """A column of the file's own becomes an attribute in MISC."""
    first = next(rows, "")
    if not (declared := DECLARATION.match(first)):
        return chain([first], rows)
    return _converted(rows, declared[1].upper().split(), file)


def _converted(rows: Iterator[str], names: list[str], file: str) -> Iterator[str]:
    if "ID" not in names or "FORM" not in names:
        raise InputError("global.columns must name ID and FORM", file, 1)
    # In place of the declaration, so that lines keep their numbers.
    yield ""
    for number, row in enumerate(rows, 2):
        if DECLARATION.match(row):
            names = row.partition("=")[2].upper().split()
            yield ""
        elif not row.strip() or row[0] == "#":
            yield row
        elif len(values := row.split("\t")) != len(names):
            cause = f"the row has {len(values)} columns, and global.columns names {len(names)}"
            raise InputError(cause, file, number)
        else:
            yield _standard_row(dict(zip(names, values, strict=True)))


def _standard_row(cells: dict[str, str]) -> str:
    *standard, misc = (cells.pop(name, "_") for name in STANDARD)
    own = [f"{name}={value}" for name, value in cells.items() if value not in ("_", "*", "")]
    return "\t".join([*standard, "|".join([misc, *own] if misc != "_" else own) or "_"])
