"""Write a table row by row, so that `read_table` gives the same cells back."""

import codecs
import csv
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import IO, Any

import orjson

from nomint.errors import InputError
from nomint.tables.formulas import guard

XLSX_ROWS = 1_048_576
XLSX_CELL_CHARACTERS = 32_767


def write_table(
    columns: Sequence[str],
    rows: Iterable[Mapping[str, Any] | Sequence[Any]],
    format: str,
    binary_stream: IO[bytes],
) -> None:
    """Each row is a mapping by column, or a sequence in column order. None is an empty cell."""
    if format not in WRITERS:
        raise InputError(f"“{format}” is not a table format. Use one of: {', '.join(WRITERS)}")
    ordered = (
        [row.get(column) for column in columns] if isinstance(row, Mapping) else row for row in rows
    )
    WRITERS[format](columns, ordered, binary_stream)


def _write_csv(columns: Sequence[str], rows: Iterator[Sequence[Any]], stream: IO[bytes]) -> None:
    # Without the byte order mark, Excel garbles accents.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream))
    for row in chain([columns], rows):
        writer.writerow([guard(cell) if isinstance(cell, str) else cell for cell in row])


def _write_jsonl(columns: Sequence[str], rows: Iterator[Sequence[Any]], stream: IO[bytes]) -> None:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    for row in rows:
        stream.write(orjson.dumps(dict(zip(columns, row, strict=True)), str, options))


def _write_xlsx(columns: Sequence[str], rows: Iterator[Sequence[Any]], stream: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    with Workbook(stream, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        for at, row in enumerate(chain([columns], rows)):
            if at == XLSX_ROWS:
                raise InputError(f"XLSX holds at most {XLSX_ROWS:,} rows. Use CSV or JSON Lines")
            for column, cell in enumerate(row):
                if type(cell) in (int, float) and math.isfinite(cell):
                    sheet.write_number(at, column, cell)
                elif text := "" if cell is None else str(cell):
                    if len(text) > XLSX_CELL_CHARACTERS:
                        raise InputError(f"row {at + 1} has a cell too long for XLSX. Use CSV")
                    sheet.write_string(at, column, text)


WRITERS = {"csv": _write_csv, "jsonl": _write_jsonl, "xlsx": _write_xlsx}
