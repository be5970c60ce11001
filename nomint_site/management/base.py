"""What Nomint's commands share."""

import json
import os
import select
import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import BaseCommand, CommandError

from nomint.corpus.parser import install_parser, offering_parsers, parser_name
from nomint.errors import InputError, WrongLanguage
from nomint.files.opening import reading_as

if TYPE_CHECKING:
    from nomint.task import Task

LANGUAGE_HELP = "default: told from how the text begins"
SECONDS_TO_ANSWER = 30


def add_encoder_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoder",
        metavar="MODEL|FOLDER",
        help="the contextual encoder to train on: a BERT or RoBERTa model on the Hugging Face hub, "
        "or a folder (default: NOMINT_ENCODER, or else FacebookAI/xlm-roberta-base)",
    )


def add_encoding_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        help="of the text files, such as cp1252 or mac-roman (default: told by chardet)",
    )


def check_task_language(task: "Task", given: str | None) -> None:
    if given and given != task.language:
        raise InputError(f"“{task.title}” is for the language {task.language}, and not {given}")


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    """Refuses now what would otherwise fail after the work is done."""
    if output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK):
        raise InputError("a file cannot be written there", str(output))
    if output.exists() and any(map(output.samefile, inputs)):
        raise InputError("the output would overwrite an input", str(output))


class NomintCommand(BaseCommand):
    """Starts quickly, and turns bad input into a message and a non-zero exit."""

    parses_text = False
    """Whether it offers to install a missing parser. The site and its workers must never ask."""
    tenths_told = 0
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        if options.get("encoder"):
            os.environ["NOMINT_ENCODER"] = options["encoder"]
        streams = sys.stdin, sys.stdout, sys.stderr
        is_attended = all(each and each.isatty() for each in streams) and not options.get("json")
        offer = self.offer_parser if self.parses_text and is_attended else None
        try:
            with reading_as(options.get("encoding") or ""), offering_parsers(offer):
                return super().execute(*args, **options)
        except WrongLanguage as error:
            advice = "" if options.get("language") else ". If that is wrong, give --language"
            raise CommandError(f"{error}{advice}") from error
        except InputError as error:
            raise CommandError(str(error)) from error
        except OSError as error:
            said = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise CommandError(said) from error

    def offer_parser(self, language: str) -> None:
        name = parser_name(language)
        question = f"This text needs the parser model {name}. Download and install it? [y/N] "
        self.stderr.write(question, style_func=str, ending="")
        self.stderr.flush()
        # A script that someone started on a terminal and left alone must go on.
        if os.name == "posix" and not select.select([sys.stdin], [], [], SECONDS_TO_ANSWER)[0]:
            self.tell("no answer")
        elif sys.stdin.readline().strip().lower() in ("y", "yes"):
            self.tell(f"Installing {name}…")
            install_parser(language)

    def write_json(self, result: dict[str, Any]) -> None:
        self.stdout.write(json.dumps(result, ensure_ascii=False, allow_nan=False))

    def tell(self, progress: str) -> None:
        """Progress goes to standard error, so that standard output can be piped."""
        self.stderr.write(progress, style_func=str)

    def tell_tenths(self, fraction: float, doing: str) -> None:
        """A line for each tenth of the work, however often it is called."""
        if self.tenths_told < int(fraction * 10) < 10:
            self.tenths_told = int(fraction * 10)
            self.tell(f"{self.tenths_told * 10}% {doing}")
