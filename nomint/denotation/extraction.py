"""Describe many examples at once, parsing those that came without syntax, and remember them."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from nomint.context.encoder import Encoder, Span
from nomint.corpus.model import Sentence
from nomint.corpus.parser import has_parser, obtain_parser, parse
from nomint.denotation.phrase import NounPhrase, describe
from nomint.examples import Example
from nomint.remembering import remembered

REMEMBERED = 50_000
"""How many examples each of the task's caches holds: twice the whole of AnCora."""

REMEMBERED_VECTORS = 30_000
"""About 180 MB with the default encoder."""
SURROUNDINGS = 70
"""How many characters on each side of the noun make its second vector."""

_phrases: dict[Hashable, NounPhrase] = {}
_vectors: dict[Hashable, bytes] = {}


def phrases_of(examples: Sequence[Example]) -> list[NounPhrase]:
    return remembered(
        examples, lambda new: map(describe, with_syntax(new)), _phrases, REMEMBERED, parser_state()
    )


def parser_state() -> tuple[bool]:
    """What was remembered without the parser must not serve once an admin has installed it."""
    return (has_parser("es"),)


def vectors_in_context(examples: Sequence[Example], encoder: Encoder) -> NDArray[np.float32]:
    """In each row, the noun's vector and then that of its surroundings."""

    def read(new: list[Example]) -> list[bytes]:
        spans = [span for example in new for span in _noun_and_surroundings(example)]
        rows = encoder.span_vectors(spans).reshape(len(new), 2 * encoder.dimensions)
        return [row.tobytes() for row in rows]

    rows = remembered(examples, read, _vectors, REMEMBERED_VECTORS, (encoder.folder,))
    return np.frombuffer(b"".join(rows), np.float32).reshape(len(examples), -1)


def _noun_and_surroundings(example: Example) -> tuple[Span, Span]:
    if example.sentence is None or example.start == example.end:
        return ("", 0, 0), ("", 0, 0)
    text, start, end = example.sentence.text, example.start, example.end
    around = max(0, start - SURROUNDINGS), min(len(text), end + SURROUNDINGS)
    return (text, start, end), (text, *around)


def with_syntax(examples: Sequence[Example]) -> list[Example]:
    """Where the parser is installed, examples in unparsed sentences get parsed ones."""
    texts = {e.sentence.text: None for e in examples if e.sentence and _needs_parse(e)}
    if not texts or not obtain_parser("es"):
        return list(examples)
    parsed = parse(((text, text) for text in texts), "es")
    parts = {text: list(found) for text, found in groupby(parsed, attrgetter("document"))}
    return [
        _moved(e, e.sentence, parts.get(e.sentence.text, []))
        if e.sentence and _needs_parse(e)
        else e
        for e in examples
    ]


def _needs_parse(example: Example) -> bool:
    return bool(example.sentence and example.start < example.end and not example.sentence.is_parsed)


def _moved(example: Example, original: Sentence, parts: list[Sentence]) -> Example:
    """The parser may split a sentence and tidy its spaces, but it keeps every other character."""
    skip = len("".join(original.text[: example.start].split()))
    length = len("".join(example.text.split()))
    for part in parts:
        offsets = [at for at, character in enumerate(part.text) if not character.isspace()]
        if length and 0 <= skip <= len(offsets) - length:
            start, last = offsets[skip], offsets[skip + length - 1]
            return replace(example, sentence=part, start=start, end=last + 1)
        skip -= len(offsets)
    return example
