"""A sentence as UD's format requires it, with notes from which its own parse is read back.

Saving a corpus must not change what is found or counted in it.
"""

import re
from copy import copy
from functools import lru_cache

from msgspec.structs import replace

from nomint.corpus.model import Sentence, Token
from nomint.corpus.universal import PARTS_OF_SPEECH, RELATIONS, universal

ORIGINAL = "OriginalDep"
"""On a word that was attached otherwise: its head and relation then, as in `3:pobj`."""
RELATION = re.compile(rf"({'|'.join(RELATIONS)})(:[a-z]+)?(?=:|$)")
FEATURE = re.compile(r"([A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?)=([A-Z0-9][A-Za-z0-9]*(?:,|$))+")


def valid_sentence(sentence: Sentence) -> Sentence:
    tokens = _valid_tree(sentence)
    for token, parsed in zip(tokens, sentence.tokens, strict=True):
        token.upos = token.upos if token.upos in PARTS_OF_SPEECH else "X"
        token.feats = _valid_features(token.feats)
        if (token.head, token.deprel) != (parsed.head, parsed.deprel):
            head = 0 if parsed.head is None else parsed.head + 1
            token.add_note(ORIGINAL, f"{head}:{parsed.deprel}")
    return replace(sentence, tokens=tokens)


def restore_parse(sentence: Sentence) -> None:
    """Undo `valid_sentence`, unless someone has corrected the tree since."""
    parsed = []
    for at, token in enumerate(sentence.tokens):
        head, relation = token.head, token.deprel
        if ORIGINAL in token.misc:
            number, _, original = token.note(ORIGINAL).partition(":")
            token.misc = without_note(token.misc, ORIGINAL + "=")
            if re.fullmatch("[0-9]{1,9}", number) and at + 1 != int(number) <= len(sentence.tokens):
                head, relation = int(number) - 1 if int(number) else None, original
        parsed.append(copy(token))
        parsed[-1].head, parsed[-1].deprel = head, relation
    again = _valid_tree(replace(sentence, tokens=parsed))
    if all(
        (one.head, one.deprel) == (other.head, other.deprel)
        for one, other in zip(again, sentence.tokens, strict=True)
    ):
        sentence.tokens = parsed


def without_note(misc: str, opening: str) -> str:
    return "|".join(note for note in misc.split("|") if not note.startswith(opening))


def _valid_tree(sentence: Sentence) -> list[Token]:
    """Words that have no place in the tree hang from its root by `dep`, the unknown relation."""
    tree = universal(sentence)
    tokens = list(map(copy, tree.tokens)) if tree is sentence else tree.tokens
    _break_cycles(tokens)
    tops = [at for at, token in enumerate(tokens) if token.head is None]
    root = min(tops, key=lambda at: (tokens[at].deprel != "root", tokens[at].upos != "VERB"))
    for at, token in enumerate(tokens):
        if at == root:
            token.deprel = "root"
        elif token.head is None:
            token.head, token.deprel = root, "punct" if token.upos == "PUNCT" else "dep"
        else:
            token.deprel = _valid_relation(token.deprel)
    return tokens


def _break_cycles(tokens: list[Token]) -> None:
    reached_from: dict[int, int] = {}
    for start in range(len(tokens)):
        at: int | None = start
        while at is not None and at not in reached_from:
            reached_from[at] = start
            at = tokens[at].head
        if at is not None and reached_from[at] == start:
            tokens[at].head = None


@lru_cache(1000)
def _valid_relation(relation: str) -> str:
    found = RELATION.match(relation)
    return found[0] if found and found[1] != "root" else "dep"


@lru_cache(10_000)
def _valid_features(column: str) -> str:
    features = dict(each.split("=") for each in column.split("|") if FEATURE.fullmatch(each))
    ordered = {
        name: ",".join(sorted(set(values.split(",")) - {""}, key=str.lower))
        for name, values in features.items()
    }
    return "|".join(sorted((f"{name}={values}" for name, values in ordered.items()), key=str.lower))
