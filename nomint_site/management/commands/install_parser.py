from argparse import ArgumentParser
from typing import Any

from nomint.corpus.parser import PARSER_MODELS, install_parser
from nomint_site.management.base import NomintCommand


class Command(NomintCommand):
    help = "Install the spaCy model that parses raw text in a language."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("language", choices=PARSER_MODELS)

    def handle(self, language: str, **options: Any) -> None:
        self.tell(f"Installing {PARSER_MODELS[language]} if it is missing…")
        install_parser(language)
        self.tell(f"{PARSER_MODELS[language]} is ready.")
