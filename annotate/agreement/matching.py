"""Fit a table of votes to a study: which label and which item each of its names means."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from annotate.agreement.staging import Stage, empty_stage
from annotate.models import Study
from nomint.agreement.votes import Row, VoteTable, read_vote_table
from nomint.corpus.model import Sentence
from nomint.corpus.spacing import check_length
from nomint.errors import InputError
from nomint.examples import Example
from nomint.tables.items import SYNONYMS

LONGEST_NAME = 100
DESCRIBING = ("compound", "modifier", "head", "verb", "document", "previous", "sentence", "next")


@dataclass(frozen=True)
class Choices:
    """What the researcher said about their table."""

    judge_columns: list[str]
    missing: list[str]
    own_labels: bool
    add_items: bool


Entry = tuple[int | Example, list[tuple[str, str]]]
"""The id of one of the study's items, or all that the table says of a new one. Then its votes."""


@dataclass(frozen=True)
class Plan:
    judges: Counter[str]
    """How many votes each has."""
    entries: Iterator[Entry]


@contextmanager
def plan_import(
    study: Study,
    path: Path,
    choices: Choices,
    progress: Callable[[float, str], None] = lambda share, message: None,
) -> Iterator[Plan]:
    """Raises InputError for whatever is wrong with the table, and stores nothing in the study."""
    table = read_vote_table(
        path, choices.judge_columns, choices.missing, lambda share: progress(share / 4, "Reading")
    )
    with empty_stage() as stage:
        stage.add_table(table, _describing_columns(table))
        judges = stage.votes_by_judge()
        for name in (*table.label_lines, *judges):
            if len(name) > LONGEST_NAME:
                cause = f"“{name[:40]}…” is too long for a label or a judge's name"
                raise InputError(cause, table.name, table.label_lines.get(name))
        labels = _labels(study, table, choices)

        stage.add_items(_known_items(study))
        may_add, done, total = choices.add_items or not study.draws.exists(), 0, judges.total()
        for row, _ in stage.rows():
            _match(stage, row.line, _described(study, table, row), table.name, may_add)
            done += len(row.votes)
            progress(0.25 + done / total / 4, "Finding the items")
        entries = (
            (item_id or _described(study, table, row), [(j, labels[x]) for j, x in row.votes])
            for row, item_id in stage.rows()
        )
        yield Plan(judges, entries)


def _labels(study: Study, table: VoteTable, choices: Choices) -> dict[str, str]:
    """Among the task's own labels a stranger is probably a slip, and would lower K unseen."""
    known = {typed: label.name for label in study.task.labels for typed in label.spellings}
    labels = {
        typed: known.get(typed.casefold().removesuffix("."), typed) for typed in table.label_lines
    }
    strangers = [name for name in labels.values() if name not in known.values()]
    if 0 < len(strangers) < len(labels) and not choices.own_labels:
        raise InputError(
            f"“{strangers[0]}” is not one of {', '.join(study.task.label_names)}. Correct it, "
            "list it under “Placeholders”, or tick “Allow other labels”",
            table.name,
            table.label_lines[strangers[0]],
        )
    return labels


def _known_items(study: Study) -> Iterator[tuple[int, str, str, str]]:
    """An item that is only an id has no lemmas."""
    columns = (f"occurrence__{name}" for name in ("key", "modifier", "head", "text"))
    for pk, key, modifier, head, text in study.items.values_list("pk", *columns).iterator():
        yield pk, key, f"{modifier} {head}".strip().casefold() if head != key else "", text


def _match(stage: Stage, line: int, example: Example, file: str, may_add: bool) -> None:
    lemmas, is_bare = example.lemmas.casefold(), example.head == example.id
    # An id such as 7 may come from another numbering, so any words must match too.
    found = [pk for pk, theirs in stage.with_key(example.id) if is_bare or theirs in ("", lemmas)]
    found = found or stage.with_words(lemmas, example.sentence.text if example.sentence else "")
    cause = ""
    if len(found) > 1:
        cause = f"“{example.id}” could be any of {len(found)} of the study's items"
    elif found and (first := stage.match(line, found[0])) != line:
        cause = f"“{example.id}” is the same item as the one on line {first}"
    elif not found and not may_add:
        cause = f"the study has no item “{example.id}”. Correct it, or tick “Add new items”"
    if cause:
        raise InputError(cause, file, line)


def _describing_columns(table: VoteTable) -> dict[str, str]:
    return {
        name: column
        for column in table.ignored_columns
        for name in DESCRIBING
        if column.casefold() in (name, *SYNONYMS.get(name, ()))
    }


def _described(study: Study, table: VoteTable, row: Row) -> Example:
    """With its words and context, where the table has them."""
    check_length(0, max(map(len, (row.item, *row.cells.values()))), table.name, row.line)
    key = row.item if table.layout.item else ""
    example = _example(key, row.cells, study.task.needs_modifier)
    # A compound is known by its words, where one noun is in many sentences.
    words = example.lemmas if example.modifier else ""
    example.id = key or words or f"{table.name}, {row.item}"
    # With no words, an item is known by its id alone.
    example.head = example.head or example.id
    return example


def _example(key: str, cells: dict[str, str], needs_modifier: bool) -> Example:
    modifier, head = cells.get("modifier", ""), cells.get("head", "")
    if needs_modifier and not (modifier and head):
        pair = cells.get("compound", key).split()
        is_compound = len(pair) == 2 and all(word.replace("-", "").isalpha() for word in pair)
        modifier, head = pair if is_compound else ("", "")
    document, text = cells.get("document", ""), cells.get("sentence", "")
    return Example(
        head=head,
        modifier=modifier,
        verb=cells.get("verb", ""),
        sentence=Sentence(text, document=document) if text else None,
        previous=cells.get("previous", ""),
        next=cells.get("next", ""),
        document=document,
    )
