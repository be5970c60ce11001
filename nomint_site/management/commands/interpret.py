import codecs
import json
import os
import re
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nomint.corpus.formats import detect_format
from nomint.corpus.language import language_of, likely_language
from nomint.corpus.limits import LINE_CHARACTERS
from nomint.errors import InputError
from nomint.interpret import Interpretation, interpret
from nomint.tasks import LANGUAGES
from nomint_site.management.base import LANGUAGE_HELP, NomintCommand

CLOSE_CALL = 0.6
FILE_NAME = re.compile(r"\S*(/\S*|\.(txt|tsv|csv|xlsx|jsonl?|conllu|xml|vrt|gz|bz2|xz|zip|tar))")


class Command(NomintCommand):
    help = "Label the nominalizations in text, compounds, files or standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("inputs", nargs="*", metavar="TEXT|FILE", help="default, or -: standard input")
        add("--language", choices=list(LANGUAGES), help=LANGUAGE_HELP)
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
                self.write_each(results, options["jsonl"])
        except BrokenPipeError:
            # The reader, such as `head`, has enough. Python would complain again on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def results(self, options: dict[str, Any]) -> Iterator[Interpretation]:
        for typed in options["inputs"] or ["-"]:
            language = options["language"]
            for source in filter(None, arriving_text()) if typed == "-" else [text_or_file(typed)]:
                language = language or guess_language(source)
                yield from interpret(
                    source,
                    LANGUAGES[language],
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

    def write_each(self, results: Iterator[Interpretation], as_json: bool) -> None:
        found = False
        for result in results:
            found = True
            self.stdout.write(as_line(result) if as_json else in_words(result))
        if not found:
            self.tell("No nominalization was found.")


def text_or_file(typed: str) -> str | Path:
    """A mistyped file name is an error, and not a text in which nothing is found."""
    # Unlike Path.exists, this accepts a text that is too long to be a name.
    is_file = os.path.isfile(typed) or os.path.isdir(typed)  # noqa: PTH112, PTH113
    return Path(typed) if is_file or FILE_NAME.fullmatch(typed) else typed


def guess_language(source: str | Path) -> str:
    if isinstance(source, str):
        return language_of(source)
    # A Spanish table has no modifiers, and is refused as English with a message that says so.
    return "en" if detect_format(source).kind == "items" else likely_language(source)


def arriving_text() -> Iterator[str]:
    """The whole lines that standard input has ready, so that a slow writer gets prompt answers."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    pending = ""
    try:
        while data := os.read(sys.stdin.fileno(), 1 << 16):
            ready, _, pending = (pending + decoder.decode(data)).rpartition("\n")
            if len(pending) > LINE_CHARACTERS:
                raise InputError(f"a line is over {LINE_CHARACTERS:,} characters", "standard input")
            yield ready
        yield pending + decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8. Give it as a file instead", "standard input") from None


def as_line(result: Interpretation) -> str:
    return json.dumps(result.as_json(), ensure_ascii=False, allow_nan=False)


def in_words(result: Interpretation) -> str:
    sure = f"{min(result.confidence, 0.99):.0%}"
    if result.label:
        verdict = f"{result.label} ({sure}), {result.paraphrase}"
    else:
        verdict = f"abstains (its best guess is {result.guess}, at {sure})"
    reasons = [f"    {name}: {value}" for name, value in result.evidence]
    if reasons and result.confidence < CLOSE_CALL:
        ranked = Counter(result.probabilities).most_common()
        shares = ", ".join(f"{label} {share:.0%}" for label, share in ranked)
        reasons.insert(0, f"    A close call: {shares}")
    return "\n".join([f"{result.example.text}: {verdict}", *reasons])
