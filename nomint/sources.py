"""Candidates from whatever the user has: a table of items or a corpus."""

from collections.abc import Iterator
from pathlib import Path

from nomint.corpus.files import OnProgress
from nomint.corpus.formats import detect_format, read_corpus
from nomint.examples import Candidate
from nomint.tables.items import read_items
from nomint.task import Resources, Task


def read_candidates(
    path: Path | str, task: Task, resources: Resources, on_progress: OnProgress = None
) -> Iterator[Candidate]:
    if detect_format(path).kind != "items":
        yield from task.find_candidates(read_corpus(path, task.language, on_progress), resources)
        return
    for candidate in read_items(path, task, on_progress):
        task.complete(candidate.example, resources)
        yield candidate
