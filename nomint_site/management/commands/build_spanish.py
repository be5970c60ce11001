from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from nomint_site.management.base import NomintCommand


class Command(NomintCommand):
    help = "Rebuild the bundled Spanish tables and default model, in place. Needs the parser model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--treebank", type=Path, required=True, help="AnCora-Es")
        parser.add_argument("--nouns", type=Path, required=True, help="AnCora-Nom")
        parser.add_argument("--verbs", type=Path, required=True, help="AnCora-Verb")

    def handle(self, *args: Any, **options: Any) -> None:
        from nomint.denotation.building import build_all

        build_all(options["treebank"], options["nouns"], options["verbs"], self.tell)
