from argparse import ArgumentParser
from typing import Any

from nomint.agreement.estimate import NARROWEST, USUAL_WIDTH
from nomint.errors import InputError
from nomint_site.management.base import NomintCommand

PLACEHOLDERS = {"na", "n/a", "nan", "null", "none", "-", "?", "#n/a"}


class Command(NomintCommand):
    help = "Measure how well judges agree, from a table of their labels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", help="a table with the columns item, judge and label, or a column per judge"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.add_argument(
            "--judges", default="", metavar="A,B", help="the judges' columns, if there are others"
        )
        parser.add_argument(
            "--missing",
            action="append",
            default=[],
            metavar="TEXT",
            help="a placeholder that means no label, such as NA (may be repeated)",
        )
        parser.add_argument(
            "--width",
            type=float,
            default=USUAL_WIDTH,
            help="say how many more items would narrow K's interval to this (default %(default)s)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from nomint.agreement.dawid_skene import dawid_skene
        from nomint.agreement.layout import Long
        from nomint.agreement.output import as_json, as_text
        from nomint.agreement.summary import summarise
        from nomint.agreement.votes import read_vote_table

        width = options["width"]
        if not NARROWEST <= width <= 1:
            raise InputError(f"--width must be from {NARROWEST} to 1")
        judges = [name.strip() for name in options["judges"].split(",") if name.strip()]
        table = read_vote_table(options["file"], judges, options["missing"])
        if "label" in table.ignored_columns and isinstance(table.layout, Long):
            self.tell(f"The votes are those of the column {table.layout.label!r}.")
        elif table.ignored_columns:
            self.tell(f"Columns left out: {', '.join(map(repr, table.ignored_columns))}")
        for label in table.ratings.label_names:
            if label.casefold() in PLACEHOLDERS:
                self.tell(f"“{label}” counts as a label. If it means none, add --missing='{label}'")
        summary = summarise(table.ratings, dawid_skene(table.ratings))
        if options["json"]:
            self.write_json(as_json(summary, width))
        else:
            self.stdout.write(as_text(summary, width))
