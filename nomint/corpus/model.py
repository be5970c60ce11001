"""The model of text that every reader yields and every task reads.

Readers stream sentences in corpus order. A run of sentences with the same `document` is a
document, so that a corpus with no boundaries marked still needs no more memory than a sentence.
A corpus has millions of words, and a `Struct` is made several times sooner than a dataclass.
"""

import re
from collections.abc import Iterator

from msgspec import Struct, field

from nomint.errors import InputError


class Token(Struct, gc=False, array_like=True):
    """A syntactic word, with CoNLL-U's columns. An unknown value is the empty string.

    It is stored as the list of its fields, so a new field goes last.
    """

    form: str
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    feats: str = ""
    head: int | None = None
    """The index of the governor in `Sentence.tokens`, or None for a root or unparsed word."""
    deprel: str = ""
    start: int = 0
    end: int = 0
    """`start` and `end` are code points in `Sentence.text`. A contraction's words share them."""
    misc: str = ""
    deps: str = ""

    def feature(self, name: str) -> str:
        return _attribute(self.feats, name)

    def note(self, name: str) -> str:
        """The value of a MISC attribute."""
        return _attribute(self.misc, name)

    def add_note(self, name: str, value: str | None) -> None:
        """An empty value adds nothing."""
        if value:
            self.misc += f"{'|' if self.misc else ''}{name}={value}"


class Sentence(Struct):
    text: str
    tokens: list[Token] = field(default_factory=list)
    id: str = ""
    document: str = ""
    extra_rows: list[str] = field(default_factory=list)
    """CoNLL-U rows that are not words (multiword tokens and empty nodes), kept for export."""
    comments: list[str] = field(default_factory=list)
    """Its CoNLL-U comments, as written, but for the three that the fields above come from."""
    metadata: dict[str, str] = field(default_factory=dict)
    """Its document's, which all its sentences share. It may hold a label, so no model reads it."""

    @property
    def is_parsed(self) -> bool:
        return any(token.deprel for token in self.tokens)

    def dependents(self, index: int) -> Iterator[int]:
        return (at for at, token in enumerate(self.tokens) if token.head == index)


def check_language(code: str) -> None:
    if not re.fullmatch(r"[a-z]{2,3}", code):
        raise InputError(f"“{code[:20]}” is not a language code, such as en, ca or grc")


def _attribute(column: str, name: str) -> str:
    for attribute in column.split("|"):
        key, _, value = attribute.partition("=")
        if key == name:
            return value
    return ""
