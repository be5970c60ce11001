"""Recognise a format by its content, and read any corpus as sentences."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nomint.corpus.conllu import read_conllu
from nomint.corpus.files import Member, OnProgress, members
from nomint.corpus.model import Sentence
from nomint.corpus.text import opening
from nomint.errors import InputError


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    kind: str


def _format(member: Member) -> Format:
    text = opening(member)
    if re.search(r"^1(\t[^\t\n]*){9}$", text, re.M) and re.match(r"\s*(#|1[\t-])", text):
        return Format("conllu", "CoNLL-U", "parsed")
    if "<article" in text:
        return Format("ancora", "AnCora XML", "parsed")
    if "<lexentry" in text:
        noun = 'type="noun"' in text
        return Format("ancora-nom", "AnCora lexicon", "noun_lexicon" if noun else "verb_lexicon")
    if text.startswith("(NOM"):
        return Format("nomlex", "NOMLEX", "noun_lexicon")
    return Format("items", "Table of items", "items")


def detect_format(path: Path | str) -> Format:
    for member in members(path):
        return _format(member)
    raise InputError("it holds no files", str(path))


def read_corpus(
    path: Path | str, language: str = "en", on_progress: OnProgress = None
) -> Iterator[Sentence]:
    for member in members(path, on_progress):
        read: Callable[[Member], Iterator[Sentence]] = read_conllu
        if _format(member).name == "ancora":
            from nomint.corpus.ancora import read_ancora as read
        for number, sentence in enumerate(read(member), 1):
            sentence.id = sentence.id or f"{member.stem}-{number}"
            yield sentence
