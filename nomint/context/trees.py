"""The dependency tree of each example's sentence, parsed now if it came without one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from msgspec import structs

from nomint.context.progress import progress
from nomint.corpus.model import Sentence, Token
from nomint.corpus.parser import has_parser, obtain_parser, parse
from nomint.corpus.universal import universal
from nomint.examples import Example


def with_trees(examples: Sequence[Example], language: str) -> list[Example]:
    """The same examples in sentences with UD trees, as far as a parser is there to make them."""
    sentences = {id(each.sentence): each.sentence for each in examples if each.sentence}
    bare = list({each.text: None for each in sentences.values() if not each.is_parsed})
    parsed: dict[str, Sentence] = {}
    if bare and obtain_parser(language):
        parts = parse(((text, text) for text in bare), language)
        with progress("Parsing sentences", len(bare)) as advance:
            for text, found in groupby(parts, attrgetter("document")):
                advance(len(parsed))
                parsed[text] = _joined(text, map(universal, found))
    trees = {
        key: universal(sentence) if sentence.is_parsed else parsed.get(sentence.text, sentence)
        for key, sentence in sentences.items()
    }
    return [replace(each, sentence=trees.get(id(each.sentence))) for each in examples]


def trees_used(examples: Sequence[Example], language: str) -> str:
    """Where `with_trees` gets them from, in plain words."""
    parsed = {each.sentence.is_parsed for each in examples if each.sentence}
    sources = ["the corpus's"] if True in parsed else []
    if False in parsed and has_parser(language):
        sources.append("spaCy's")
    return " and ".join(sources) or "none"


def _joined(text: str, parts: Iterable[Sentence]) -> Sentence:
    """The parser may split a sentence and tidy its spaces, but it keeps every other character."""
    tokens: list[Token] = []
    places = iter(_filled(text))
    for part in parts:
        moved, first = dict(zip(_filled(part.text), places, strict=False)), len(tokens)
        for token in part.tokens:
            head = None if token.head is None else first + token.head
            start, end = moved.get(token.start, 0), moved.get(token.end - 1, -1) + 1
            tokens.append(structs.replace(token, head=head, start=start, end=end))
    return Sentence(text, tokens)


def _filled(text: str) -> list[int]:
    return [at for at, character in enumerate(text) if not character.isspace()]
