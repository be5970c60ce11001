"""Give tokens their place in a sentence's text, or make the text where a format has none."""

import re
from collections.abc import Iterable

from nomint.corpus.model import Sentence, Token
from nomint.errors import InputError
from nomint.files import limits

BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ESCAPES = BRACKETS | {"``": "“", "''": "”", "`": "‘", "\\/": "/", "\\*": "*"}
ESCAPE = re.compile("|".join(map(re.escape, ESCAPES)))
OPENERS = frozenset("([{“‘«¿¡$£#")
CLOSERS = frozenset(")]}”’»%")
CLINGING = re.compile(r"[.,;:?!…]+|['’](s|m|d|re|ve|ll)?|n['’]t", re.IGNORECASE)
SPLIT_WORDS = {("gon", "na"), ("wan", "na"), ("got", "ta"), ("can", "not")}


def unescape(form: str) -> str:
    """The word behind the Penn Treebank's spelling of it."""
    return form if form.isalnum() else ESCAPE.sub(lambda match: ESCAPES[match[0]], form)


def lay_out(tokens: list[Token], spaces_after: Iterable[bool]) -> str:
    """Join the tokens into a text, and set their offsets in it."""
    pieces, position = [], 0
    for token, spaced in zip(tokens, spaces_after, strict=True):
        token.start = position
        token.end = position = position + len(token.form)
        pieces.append(token.form + " " if spaced else token.form)
        position += spaced
    return "".join(pieces).removesuffix(" ")


def spaced_sentence(tokens: list[Token], document: str, file: str, line: int) -> Sentence:
    """A sentence from a format that does not record its spacing."""
    text = lay_out(tokens, usual_spaces(tokens))
    check_length(len(tokens), len(text), file, line)
    return Sentence(text, tokens, document=document)


def usual_spaces(tokens: list[Token]) -> list[bool]:
    """Whether a space would follow each token in ordinary writing."""
    spaces = [True] * len(tokens)
    quoting = False
    for at, token in enumerate(tokens):
        form = token.form
        if form.isalnum():
            if at and form in ("na", "ta", "not"):
                spaces[at - 1] &= (tokens[at - 1].form.lower(), form) not in SPLIT_WORDS
            continue
        if form == '"':
            closes = quoting or at == len(tokens) - 1
            quoting = token.xpos == "``" or (token.xpos != "''" and not closes)
            left, right = not quoting, quoting
        elif token.xpos == "``" or form in OPENERS:
            left, right = at == len(tokens) - 1, True
        elif token.xpos == "HYPH" or form == "/":
            left = right = True
        else:
            left, right = form in CLOSERS or bool(CLINGING.fullmatch(form)), False
        if left and at:
            spaces[at - 1] = False
        spaces[at] = not right
    return spaces


def check_length(tokens: int, characters: int, file: str, line: int | None) -> None:
    if tokens > limits.SENTENCE_TOKENS or characters > limits.SENTENCE_CHARACTERS:
        raise too_long(file, line)


def too_long(file: str, line: int | None) -> InputError:
    return InputError(
        f"the sentence is longer than the limit of {limits.SENTENCE_TOKENS:,} words or "
        f"{limits.SENTENCE_CHARACTERS:,} characters. Are its boundaries marked?",
        file,
        line,
    )
