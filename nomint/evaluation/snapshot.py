"""Labelled examples exactly as a run saw them, parses included, for `nomint evaluate` to repeat.

It is JSON Lines. A line has a sentence only where that differs from the line before.
"""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import IO

import orjson
from msgspec.structs import astuple

from nomint.corpus.model import Sentence, Token
from nomint.errors import InputError
from nomint.examples import Candidate, Example
from nomint.task import Task

SUFFIX = ".snapshot"
EXAMPLE_FIELDS = [field.name for field in fields(Example) if field.name != "sentence"]


def write_snapshot(examples: Sequence[Example], labels: Sequence[str], target: IO[bytes]) -> None:
    previous = None
    for example, label in zip(examples, labels, strict=True):
        row = {name: getattr(example, name) for name in EXAMPLE_FIELDS} | {"label": label}
        if (sentence := example.sentence) is not previous:
            row["sentence"] = sentence and {
                "text": sentence.text,
                "id": sentence.id,
                "document": sentence.document,
                "tokens": list(map(astuple, sentence.tokens)),
            }
        previous = sentence
        target.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))


def read_snapshot(path: Path, task: Task) -> Iterator[Candidate]:
    sentence = None
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                row = orjson.loads(line)
                if "sentence" in row:
                    stored = row.pop("sentence")
                    sentence = stored and Sentence(
                        **stored | {"tokens": [Token(*values) for values in stored["tokens"]]}
                    )
                label = task.label_named(row.pop("label")).name
                yield Candidate(Example(sentence=sentence, **row), label)
            except (ValueError, TypeError, KeyError, AttributeError) as error:
                cause = f"it is not a snapshot of this task ({error})"
                raise InputError(cause, path.name, number) from error
