import io
import json
import os
import re
import select
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nomint.corpus.raw import SAMPLE_LINES
from nomint.errors import InputError
from nomint.examples import Example
from nomint.files.opening import BUFFER_BYTES, InputMember, named_encoding
from nomint.files.text import lines
from nomint.interpret import (
    Interpretation,
    examples_in_text,
    interpret,
    language_of_file,
    language_of_text,
)
from nomint.task import Resources, Task
from nomint.tasks import shipped_task
from nomint_site.management.base import (
    LANGUAGE_HELP,
    NomintCommand,
    add_encoding_option,
    check_task_language,
)

if TYPE_CHECKING:
    from nomint.saved_model import SavedModel

CLOSE_CALL = 0.6
PAUSE_SECONDS = 0.25
FILE_NAME = re.compile(r"\S*(/\S*|\.(txt|tsv|csv|xlsx|jsonl?|conllu|xml|vrt|gz|bz2|xz|zip|tar))")


class Command(NomintCommand):
    help = "Label the nominalizations in text, compounds, files or standard input."
    parses_text = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("inputs", nargs="*", metavar="TEXT|FILE", help="default, or -: standard input")
        add("--language", metavar="CODE", help=f"en or es, or that of --model ({LANGUAGE_HELP})")
        add(
            "--model",
            type=Path,
            help="a model from “evaluate --save” or from a run (default: the shipped ones)",
        )
        add(
            "--precision",
            type=float,
            default=0.0,
            help="abstain unless the calibrated chance of being right is at least this, from 0 "
            "to 1. It holds for text like the model's training data",
        )
        add("--no-evidence", action="store_true", help="leave the evidence out, which is faster")
        output = parser.add_mutually_exclusive_group()
        output.add_argument("--json", action="store_true", help="print one JSON object")
        output.add_argument("--jsonl", action="store_true", help="print one result a line")
        add_encoding_option(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if not 0 <= options["precision"] <= 1:
            raise InputError("--precision is a share from 0 to 1, such as 0.95")
        if not options["inputs"] and sys.stdin.isatty():
            self.tell("Type a compound or a sentence on each line. Ctrl-D ends.")
        results = self.results(options)
        try:
            if options["json"]:
                self.write_object(results)
            else:
                self.write_each(results, options["jsonl"], options["no_evidence"])
        except BrokenPipeError:
            # The reader, such as `head`, has enough. Python would complain again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def results(self, options: dict[str, Any]) -> Iterator[Interpretation]:
        saved, language = None, options["language"]
        if options["model"]:
            from nomint.saved_model import read_model

            saved = read_model(options["model"])
            check_task_language(saved.task, language)
        elif language:
            shipped_task(language)
        for typed in options["inputs"] or ["-"]:
            for source, task in sources(typed, language, saved):
                yield from interpret(
                    source,
                    task,
                    saved.model if saved else None,
                    resources=saved.resources if saved else None,
                    model_name=f"{saved.name} in {options['model'].name}" if saved else "",
                    threshold=options["precision"],
                    explain=not options["no_evidence"],
                )
                self.stdout.flush()

    def write_object(self, results: Iterator[Interpretation]) -> None:
        # Nothing is written before the first result, so that most errors leave no half an object.
        opening = '{"results": ['
        for result in results:
            self.stdout.write(f"{opening or ','}\n{as_line(result)}", ending="")
            opening = ""
        self.stdout.write(f"{opening}]}}")

    def write_each(self, results: Iterator[Interpretation], as_json: bool, brief: bool) -> None:
        models = {}
        for result in results:
            models[result.model] = True
            self.stdout.write(as_line(result) if as_json else in_words(result))
        if not models:
            self.tell("No nominalization was found.")
        elif not as_json:
            # Without evidence, standard output has one line for each result and nothing else.
            write = self.tell if brief else self.stdout.write
            for model in models:
                write(f"Answered by {model}.")


def sources(
    typed: str, language: str | None, saved: "SavedModel | None"
) -> Iterator[tuple[str | Path | Iterator[Example], Task]]:
    """What an argument stands for, with the task that reads it."""
    if typed != "-":
        source = text_or_file(typed)
        yield source, task_to_read(source, language, saved)
        return
    task, resources = None, saved.resources if saved else Resources()
    for rest in arriving_lines():
        sample = list(islice(rest, SAMPLE_LINES))
        if not any(map(str.strip, sample)) and len(sample) < SAMPLE_LINES:
            continue
        # A person who types may change language. A program is held to the one it began in.
        if not task or sys.stdin.isatty():
            task = task_to_read("\n".join(sample), language, saved)
        yield examples_in_text(chain(sample, rest), task, resources), task


def task_to_read(source: str | Path, language: str | None, saved: "SavedModel | None") -> Task:
    """Unless the user names the language, a text that is plainly not the model's is refused."""
    if not language:
        expected = saved.task.language if saved else ""
        if isinstance(source, str):
            language = language_of_text(source, expected)
        else:
            language = language_of_file(source, expected)
    return saved.task if saved else shipped_task(language)


def text_or_file(typed: str) -> str | Path:
    """A mistyped file name is an error, and not a text in which nothing is found."""
    # Unlike Path.exists, this accepts a text that is too long to be a name.
    is_file = os.path.isfile(typed) or os.path.isdir(typed)  # noqa: PTH112, PTH113
    return Path(typed) if is_file or FILE_NAME.fullmatch(typed) else typed


class UntilPause(io.RawIOBase):
    """Standard input up to a pause after a whole line, so that a slow writer is answered soon."""

    paused = ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.paused or self.ended:
            return 0
        data = os.read(sys.stdin.fileno(), len(buffer))
        self.ended = not data
        # Windows cannot wait on a pipe, so there the answers come when it ends.
        if data.endswith(b"\n") and os.name != "nt":
            self.paused = not select.select([sys.stdin], [], [], PAUSE_SECONDS)[0]
        buffer[: len(data)] = data
        return len(data)


def arriving_lines() -> Iterator[Iterator[str]]:
    while True:
        part = UntilPause()
        yield lines(
            InputMember(
                "standard input", io.BufferedReader(part, BUFFER_BYTES), named_encoding.get()
            )
        )
        if part.ended:
            return


def as_line(result: Interpretation) -> str:
    return json.dumps(result.as_json(), ensure_ascii=False, allow_nan=False)


def in_words(result: Interpretation) -> str:
    sure = f"{min(result.confidence, 0.99):.0%}"
    if result.label:
        verdict = f"{result.label} ({sure})"
        if result.paraphrase != result.label:
            verdict += f", {result.paraphrase}"
    else:
        verdict = f"abstains (its best guess is {result.guess}, at {sure})"
    reasons = [f"    {name}: {value}" for name, value in result.evidence]
    if reasons and result.confidence < CLOSE_CALL:
        ranked = Counter(result.probabilities).most_common()
        shares = ", ".join(f"{label} {share:.0%}" for label, share in ranked)
        reasons.insert(0, f"    A close call: {shares}")
    return "\n".join([f"{result.example.text}: {verdict}", *reasons])
