import os
import time
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from nomint.corpus.parser import PARSER_MODELS, obtain_parser
from nomint.errors import InputError
from nomint_site.management.base import (
    LANGUAGE_HELP,
    NomintCommand,
    add_encoding_option,
    check_output,
)

SECONDS_BETWEEN_REPORTS = 5


class Command(NomintCommand):
    help = "Count verb-argument tuples in parsed, tagged or raw text."
    parses_text = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", type=Path, metavar="FILE", help="a file, folder or archive")
        add("-o", "--output", type=Path, required=True, help="the table to write: .tsv or .tsv.gz")
        add("--language", choices=list(PARSER_MODELS), help=LANGUAGE_HELP)
        cores = min(os.cpu_count() or 1, 4)
        add("--workers", type=int, default=cores, help=f"processes to count in (default: {cores})")
        add("--keep-rare", action="store_true", help="keep words seen once, to merge later")
        add("--merge", action="store_true", help="add up count tables instead of reading corpora")
        add("--json", action="store_true", help="print the summary as JSON")
        add_encoding_option(parser)

    def handle(self, *args: Any, files: list[Path], output: Path, **options: Any) -> None:
        from nomint.compounds.counting import count_corpora
        from nomint.compounds.counts import merge_counts, without_words_seen_once, write_counts
        from nomint.corpus.formats import detect_format

        _check(files, output, options["workers"])
        self.started = self.reported = time.monotonic()
        words = None
        if options["merge"]:
            counts = merge_counts(files)
        else:
            language = options["language"] or _shared_language(files)
            if any(detect_format(file).kind == "raw" for file in files):
                obtain_parser(language)  # The processes that count have no terminal to ask on.
            counted = count_corpora(files, language, options["workers"], self.report)
            counts, words = counted.counts, counted.words
        kept = counts if options["keep_rare"] else without_words_seen_once(counts)
        write_counts(kept, output)

        types = Counter(relation for _, relation, _ in kept)
        dropped = len(counts) - len(kept)
        if options["json"]:
            self.write_json(
                {"output": str(output), "words": words, "types": types, "dropped": dropped}
            )
            return
        self.stdout.write(
            f"Wrote {len(kept):,} tuple types to {output}: "
            f"{types['SUBJ']:,} SUBJ and {types['OBJ']:,} OBJ."
        )
        if dropped:
            self.stdout.write(
                f"Left out {dropped:,} with a word seen once; --keep-rare keeps them."
            )

    def report(self, words: int) -> None:
        now = time.monotonic()
        if now - self.reported >= SECONDS_BETWEEN_REPORTS:
            self.reported = now
            self.tell(f"{words:,} words, {words / (now - self.started):,.0f} a second")


def _shared_language(files: list[Path]) -> str:
    from nomint.corpus.language import likely_language

    found = {likely_language(file): file for file in files}
    if len(found) > 1:
        guesses = " and ".join(f"{file} as {language}" for language, file in found.items())
        raise InputError(f"it reads {guesses}. Count them apart, or give --language")
    return next(iter(found))


def _check(files: list[Path], output: Path, workers: int) -> None:
    """Refuse now what would otherwise fail after an hour of counting."""
    if not 1 <= workers <= 61:  # the most that a process pool allows on Windows
        raise InputError("--workers must be from 1 to 61")
    for file in files:
        if not file.exists():
            raise InputError("there is no such file or folder", str(file))
    check_output(output, files)
    if output.suffix.lower() in (".csv", ".xlsx", ".jsonl", ".bz2", ".xz", ".zip"):
        raise InputError("the table is written as TSV. Name it .tsv or .tsv.gz", str(output))
