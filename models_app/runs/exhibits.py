"""A run's tables and figures as one member may see them, for pages, downloads and the report."""

import base64
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from django.http import Http404
from django.urls import reverse

from annotate.blindness import hidden_from
from annotate.models import Member
from models_app.models import Run
from models_app.runs import history
from models_app.runs.parts import drawn, load_part
from models_app.runs.predictions import Predictions
from nomint.evaluation import tables
from nomint.evaluation.charts import Chart
from nomint.evaluation.formatting import formatted_rows, numeric_columns
from nomint.evaluation.metrics import Score
from nomint.evaluation.palette import for_dark_page
from nomint.evaluation.slices import LEMMA
from nomint.report import Table

SMALLEST_BLIND_SLICE = 10
# A cell's shade is the number of these that its share of the row is above.
HEAT_STEPS = (0, 0.1, 0.25, 0.5, 0.8)


@dataclass
class Exhibit:
    run: Run
    key: str
    part: Table | Chart
    score: Score | None = None
    """A confusion matrix is a table and a figure at once."""
    shown: slice = field(default_factory=lambda: slice(None))
    """The rows that a page has room for. A download has them all."""

    @property
    def figure(self) -> Chart | Score | None:
        return self.part if isinstance(self.part, Chart) else self.score

    @property
    def is_chart(self) -> bool:
        return isinstance(self.part, Chart)

    @cached_property
    def table(self) -> Table:
        """For a chart, its points."""
        if isinstance(part := self.part, Table):
            return part
        points: list[Any] = [[name, *xy] for name, line in part.series.items() for xy in line]
        columns = ["Series", part.x_label, part.y_label]
        return Table(part.title, columns, points, "", ["", ".1%" if part.x_is_share else "", ".1%"])

    @cached_property
    def header(self) -> list[tuple[str, bool]]:
        """Each column's name, and whether it holds numbers."""
        return list(zip(self.table.columns, numeric_columns(self.table), strict=True))

    @cached_property
    def rows(self) -> list[tuple[str, list[tuple[str, bool]]]]:
        """Each row's link to its sentences, if it has any, and its cells."""
        numeric = [is_number for _, is_number in self.header]
        rows = formatted_rows(replace(self.table, rows=self.table.rows[self.shown]))
        return [(self._link(row[0]), list(zip(row, numeric, strict=True))) for row in rows]

    def _link(self, first_cell: str) -> str:
        kind, _, model = self.key.partition("-")
        if kind == "rules":
            query = {"model": model, "rule": first_cell}
        elif kind == "slice" and self.table.columns[0] == LEMMA:
            query = {"lemma": first_cell}
        else:
            return ""
        return reverse("run_sentences", args=[self.run.study_id, self.run.pk], query=query)

    @property
    def formats(self) -> list[tuple[str, str]]:
        figure = [("svg", "SVG"), ("pdf", "PDF")] if self.figure else []
        return [*figure, ("csv", "CSV"), *([] if self.is_chart else [("tex", "LaTeX")])]

    @property
    def rows_left_out(self) -> int:
        return len(self.table.rows) - len(self.rows)

    @property
    def heat_rows(self) -> list[tuple[str, list[tuple[str, int, int]]]]:
        """Each gold label with its cells: the predicted label, the count and the shade."""
        assert self.score
        labels = self.score.labels
        return [
            (gold, [(label, n, _shade(n, sum(row))) for label, n in zip(labels, row, strict=True)])
            for gold, row in zip(labels, self.score.rows, strict=True)
        ]

    def draw(self, format: str) -> bytes:
        assert self.figure
        return drawn(self.run.folder, self.figure, format)

    @property
    def images(self) -> dict[str, str]:
        """The figure as data addresses, for a light and a dark page."""
        svg = self.draw("svg").decode()
        return {
            theme: "data:image/svg+xml;base64," + base64.b64encode(text.encode()).decode()
            for theme, text in (("light", svg), ("dark", for_dark_page(svg)))
        }


class Exhibits:
    def __init__(self, run: Run, member: Member) -> None:
        self.run = run
        self.member = member

    def __getitem__(self, key: str) -> Exhibit:
        run = self.run
        kind, _, model = key.partition("-")
        if key in run.parts:
            part = load_part(run, key)
            if kind == "slice" and isinstance(part, Table) and self.is_blind:
                part = _without_telling_rows(part)
            return Exhibit(run, key, part)
        if key == "history" and (chart := history.chart(run)):
            return Exhibit(run, key, chart)
        if model not in run.metrics:
            raise Http404
        info, score = run.study.task.model_info[model], run.score(model)
        if kind == "labels":
            return Exhibit(run, key, tables.labels_table(score, info.title, info.caveat))
        if kind == "confusion":
            return Exhibit(run, key, tables.confusion_table(score, info.title, info.caveat), score)
        if kind == "training" and (training := Predictions(run).training_score(model)):
            title = f"{info.title}, on the training side"
            return Exhibit(run, key, tables.confusion_table(training, title), training)
        raise Http404

    def of_kind(self, kind: str, most_rows: int | None = None) -> list[Exhibit]:
        keys = [key for key in self.run.parts if key.partition("-")[0] == kind]
        return [replace(self[key], shown=slice(most_rows)) for key in keys]

    @cached_property
    def is_blind(self) -> bool:
        return hidden_from(self.member).exists()


def _shade(count: int, total: int) -> int:
    return sum(count > step * total for step in HEAT_STEPS)


def _without_telling_rows(table: Table) -> Table:
    """The baseline's accuracy on one lemma, or on a few items, gives their gold away."""
    rows = [
        row
        for row in table.rows
        if table.columns[0] != LEMMA and int(row[1] or 0) >= SMALLEST_BLIND_SLICE
    ]
    note = "Lemmas and small slices are left out while you have items to label."
    return replace(table, rows=rows, note=f"{note} {table.note}".strip())
