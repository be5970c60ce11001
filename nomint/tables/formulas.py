"""Keep a spreadsheet from running a CSV cell as a formula, in a way that can be undone."""

import re

# Leading apostrophes are included so that guarding is reversible. “'60s” is left alone.
FORMULA = re.compile(r"'*(?:[=@\t\r]|[-+](?![0-9.]*\Z))")


def guard(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
