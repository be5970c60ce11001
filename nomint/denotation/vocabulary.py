"""The bundled word tables: deverbal nouns with their verbs, and verbs with their classes."""

import csv
from functools import cache
from pathlib import Path

from nomint.task import BUNDLED

SPANISH = BUNDLED / "spanish"
NOUN_TABLE = SPANISH / "nouns.tsv"
VERB_TABLE = SPANISH / "verbs.tsv"
EXPRESSION_TABLE = SPANISH / "expressions.tsv"
VECTOR_TABLE = SPANISH / "vectors.npz"
DEFAULT_MODEL = SPANISH / "default.npz"

# Longest first. The paper's list, with the other suffixes that AnCora-Nom has several nouns for.
SUFFIXES = (
    *("miento", "mento", "encia", "ancia", "ción", "sión", "anza", "enza", "aje", "ura", "ión"),
    *("ido", "do", "da", "o", "a", "e"),
)
ASPECTS = {"A": "accomplishment", "B": "achievement", "C": "state", "D": "activity"}
UNSTRESSED = str.maketrans("áéíóú", "aeiou")


def read_column(path: Path, column: str) -> dict[str, str]:
    """One column of a bundled table, by the value in the first."""
    with path.open(encoding="utf-8", newline="") as table:
        header, *rows = csv.reader(table, delimiter="\t")
    return {row[0]: row[header.index(column)] for row in rows}


@cache
def verbs_by_noun() -> dict[str, str]:
    return read_column(NOUN_TABLE, "verb")


@cache
def classes_by_verb() -> dict[str, str]:
    return read_column(VERB_TABLE, "class")


@cache
def arg1_roles() -> dict[str, str]:
    """Whether each verb's arg1 is its `subject`, its `object` or `neither`."""
    return read_column(VERB_TABLE, "arg1")


def aspect_of(verb_class: str) -> str:
    return ASPECTS.get(verb_class[:1], "unknown")


def suffix_of(noun: str) -> str:
    return next((f"-{suffix}" for suffix in SUFFIXES if noun.endswith(suffix)), "other")


def plural_of(noun: str) -> str:
    if noun.endswith(tuple("aeiouáéó")):
        return f"{noun}s"
    if noun.endswith("z"):
        return f"{noun[:-1]}ces"
    return f"{noun[:-2]}{noun[-2:].translate(UNSTRESSED)}es"
