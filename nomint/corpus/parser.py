"""Parse raw text with spaCy. Dependency labels stay as the parser gives them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from nomint.corpus.model import Sentence, Token
from nomint.errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Span

PARSER_MODELS = {"en": "en_core_web_sm", "es": "es_core_news_md"}
# Only the Spanish features read named entities, and finding them costs a third of the time.
UNUSED_COMPONENTS = {"en": ["ner"], "es": []}

# The parser's memory grows with the passage, so a long line is cut, at a full stop if it has one.
PASSAGE = re.compile(r".{1,3000}$|.{1,3000}[.?!](?=\s)|.{1,3000}(?=\s)|.{3000}")


@cache
def load_parser(language: str) -> "Language":
    import spacy

    name = PARSER_MODELS[language]
    if not spacy.util.is_package(name):
        raise InputError(
            f"raw text needs the parser model {name}. Run: nomint install_parser {language}"
        )
    return spacy.load(name, exclude=UNUSED_COMPONENTS[language])


def parse(texts: Iterable[tuple[str, str]], language: str) -> Iterator[Sentence]:
    """Parse (document id, text) pairs. A line break always ends a sentence."""
    passages = (
        (passage.strip(), document)
        for document, text in texts
        for line in text.splitlines()
        for passage in PASSAGE.findall(" ".join(line.split()))
    )
    for parsed, document in load_parser(language).pipe(passages, as_tuples=True, batch_size=32):
        for span in parsed.sents:
            yield _sentence(span, document)


def _sentence(span: "Span", document: str) -> Sentence:
    first, offset = span.start, span.start_char
    tokens = [
        Token(
            form=word.text,
            lemma=word.lemma_,
            upos=word.pos_,
            xpos=word.tag_,
            feats=str(word.morph),
            head=None if word.dep_ == "ROOT" else word.head.i - first,
            deprel="root" if word.dep_ == "ROOT" else word.dep_,
            start=word.idx - offset,
            end=word.idx - offset + len(word),
            misc=f"NER={word.ent_type_}" if word.ent_type else "",
        )
        for word in span
    ]
    return Sentence(span.text, tokens, document=document)
