"""Tables and curves as plain data, which pages, CSV, LaTeX and figures are all drawn from."""

from dataclasses import dataclass, field

Cell = str | int | float | None


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    note: str = ""
    formats: list[str] = field(default_factory=list)
    """A format spec per column for its numbers, such as `.1%`. None is shown as a dash."""


@dataclass
class Curves:
    title: str
    x_label: str
    y_label: str
    series: dict[str, list[tuple[float, float]]]
    """Points by the name of their line. Every y is a share from 0 to 1."""
    note: str = ""
