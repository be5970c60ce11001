"""Fit a table of votes to a study: which label and which item each of its names means."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from annotate.models import Study
from nomint.agreement.layout import KNOWN_COLUMNS
from nomint.agreement.votes import VoteTable, item_of, read_vote_table
from nomint.corpus.model import Sentence
from nomint.corpus.spacing import check_length
from nomint.errors import InputError
from nomint.examples import Example
from nomint.tables.items import SYNONYMS
from nomint.tables.reading import read_table

LONGEST_NAME = 100
DESCRIBING = ("compound", "modifier", "head", "verb", "document", "previous", "sentence", "next")


@dataclass(frozen=True)
class Choices:
    """What the researcher said about their table."""

    judge_columns: list[str]
    missing: list[str]
    own_labels: bool
    add_items: bool


@dataclass(frozen=True)
class Plan:
    """`labels` and `items` follow the order of the table's own names for them."""

    table: VoteTable
    labels: list[str]
    items: list[int | Example]
    """The id of one of the study's items, or all that the table says of a new one."""


def plan_import(study: Study, path: Path, choices: Choices) -> Plan:
    """Raises InputError for whatever is wrong with the table, and stores nothing."""
    table = read_vote_table(path, choices.judge_columns, choices.missing)
    for name in (*table.ratings.label_names, *table.ratings.judge_names):
        if len(name) > LONGEST_NAME:
            cause = f"“{name[:40]}…” is too long for a label or a judge's name"
            raise InputError(cause, table.name, table.label_lines.get(name))
    may_add = choices.add_items or not study.draws.exists()
    return Plan(table, _labels(study, table, choices), _items(study, table, path, may_add))


def _labels(study: Study, table: VoteTable, choices: Choices) -> list[str]:
    """Among the task's own labels a stranger is probably a slip, and would lower K unseen."""
    known = {name.casefold(): name for name in study.task.label_names}
    typed = table.ratings.label_names
    labels = [known.get(name.casefold().removesuffix("."), name) for name in typed]
    strangers = [name for name in labels if name not in known.values()]
    if 0 < len(strangers) < len(labels) and not choices.own_labels:
        raise InputError(
            f"“{strangers[0]}” is not one of {', '.join(known.values())}. Correct it, list it "
            "under “Placeholders”, or tick “Allow other labels”",
            table.name,
            table.label_lines[strangers[0]],
        )
    return labels


def _items(study: Study, table: VoteTable, path: Path, may_add: bool) -> list[int | Example]:
    described = _descriptions(study, table, path)
    keys = {example.id for _, example in described.values()}
    words = {example.lemmas.casefold() for _, example in described.values()}
    by_key, by_words = defaultdict(list), defaultdict(list)
    columns = (f"occurrence__{name}" for name in ("key", "modifier", "head", "text"))
    for pk, key, modifier, head, text in study.items.values_list("pk", *columns).iterator():
        lemmas = f"{modifier} {head}".strip().casefold()
        if key in keys:
            by_key[key].append((pk, lemmas if head != key else ""))
        if lemmas in words and head != key:
            by_words[lemmas].append((pk, text))

    items: list[int | Example] = []
    lines: dict[int, int] = {}
    for name in table.ratings.item_names:
        line, example = described[name]
        lemmas, is_bare = example.lemmas.casefold(), example.head == example.id
        # An id such as 7 may come from another numbering, so any words must match too.
        found = [pk for pk, theirs in by_key[example.id] if is_bare or theirs in ("", lemmas)]
        text = example.sentence.text if example.sentence else ""
        found = found or [pk for pk, theirs in by_words[lemmas] if text in ("", theirs)]
        cause = ""
        if len(found) > 1:
            cause = f"“{example.id}” could be any of {len(found)} of the study's items"
        elif found and lines.setdefault(found[0], line) != line:
            cause = f"“{example.id}” is the same item as the one on line {lines[found[0]]}"
        elif not found and not may_add:
            cause = f"the study has no item “{example.id}”. Correct it, or tick “Add new items”"
        if cause:
            raise InputError(cause, table.name, line)
        items.append(found[0] if found else example)
    return items


def _descriptions(study: Study, table: VoteTable, path: Path) -> dict[str, tuple[int, Example]]:
    """Each item's first line, and its words and context where the table has them."""
    columns = {
        column: name
        for column in table.ignored_columns
        for name in DESCRIBING
        if column.casefold() in (name, *SYNONYMS.get(name, ()))
    }
    described = {}
    for line, row in read_table(path, KNOWN_COLUMNS):
        if (name := item_of((line, row), table.layout)) not in described:
            cells = {meaning: row.get(column, "") for column, meaning in columns.items()}
            check_length(0, max(map(len, (name, *cells.values()))), table.name, line)
            key = name if table.layout.item else ""
            example = _example(key, cells, study.task.needs_modifier)
            # A compound is known by its words, where one noun is in many sentences.
            words = example.lemmas if example.modifier else ""
            example.id = key or words or f"{table.name}, {name}"
            # With no words, an item is known by its id alone.
            example.head = example.head or example.id
            described[name] = line, example
    return described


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
