"""Find the words that a pattern picks out."""

from collections.abc import Callable
from functools import lru_cache
from unicodedata import normalize

from nomint.corpus.model import Sentence, Token
from nomint.corpus.universal import NOMINALS, universal
from nomint.schemes.pattern import Dependent, Pattern
from nomint.schemes.raw_pattern import RawMatcher, read_raw_pattern

PHRASES = frozenset(["nmod", "obl", "acl", "advcl"])
# Treebanks split these into a preposition and an article, and spaCy's Spanish model does not.
CONTRACTIONS = {"del": "de", "al": "a"}
REMEMBERED_WORDS = 50_000

Match = tuple[int, int | None]
"""The positions of a head and of its dependent, if the pattern has one."""
Matcher = Callable[[Sentence], list[Match]]


def matcher_for(pattern: Pattern, is_deverbal: Callable[[str], object]) -> Matcher:
    if pattern.raw:
        match = RawMatcher(read_raw_pattern(pattern.raw))
        return lambda sentence: match(universal(sentence))
    return FormMatcher(pattern, is_deverbal).matches


class FormMatcher:
    def __init__(self, pattern: Pattern, is_deverbal: Callable[[str], object]) -> None:
        self.pos = frozenset(pattern.pos)
        self.dependent = pattern.dependent and DependentTest(pattern.dependent, self.pos)
        suffixes = tuple(_plain(suffix).lstrip("-") for suffix in pattern.suffixes)
        lemmas = frozenset(map(_plain, pattern.lemmas))

        @lru_cache(REMEMBERED_WORDS)
        def picks(lemma: str) -> bool:
            lemma = _plain(lemma)
            return (
                not (suffixes or lemmas or pattern.deverbal)
                or lemma in lemmas
                or (lemma.endswith(suffixes) and lemma not in suffixes)
                or (pattern.deverbal and bool(is_deverbal(lemma)))
            )

        self.picks = picks

    def matches(self, sentence: Sentence) -> list[Match]:
        pos, is_any, picks = self.pos, not self.pos, self.picks
        heads = [
            at
            for at, token in enumerate(sentence.tokens)
            if (is_any or token.upos in pos) and picks(token.lemma or token.form)
        ]
        if not heads:
            return []
        if self.dependent:
            return self.dependent.matches(universal(sentence), set(heads))
        return [(head, None) for head in heads]


class DependentTest:
    def __init__(self, dependent: Dependent, head_pos: frozenset[str]) -> None:
        self.pos = frozenset(dependent.pos)
        self.prepositions = frozenset(map(_plain, dependent.prepositions))
        self.relations = set(dependent.relations)
        if self.prepositions and not any(map(_is_phrase, self.relations)):
            # A noun's `obl` belongs to its clause, as in “In May it was a success”.
            self.relations |= {"nmod"} if head_pos and head_pos <= NOMINALS else {"nmod", "obl"}
        self.possessives = {each for each in self.relations if each.endswith(":poss")}
        self._has_relation = lru_cache(1000)(
            lambda deprel: not self.relations.isdisjoint([deprel, deprel.partition(":")[0]])
        )

    def matches(self, tree: Sentence, heads: set[int]) -> list[Match]:
        found: list[Match] = [
            (token.head, at)
            for at, token in enumerate(tree.tokens)
            if token.head in heads and self._has_relation(token.deprel) and self._fits(tree, at)
        ]
        return sorted(found)

    def _fits(self, tree: Sentence, at: int) -> bool:
        token = tree.tokens[at]
        relation = token.deprel.partition(":")[0]
        if self.pos and token.upos not in self.pos:
            return False
        if not self.prepositions or relation not in PHRASES or token.deprel in self.possessives:
            return True
        return not self.prepositions.isdisjoint(prepositions_of(tree, at))


def prepositions_of(tree: Sentence, at: int) -> list[str]:
    """The prepositions of a word in a UD tree, each by its lemma and then as it is written."""
    found = []
    for marker, token in enumerate(tree.tokens):
        if token.head == at and token.deprel.startswith(("case", "mark")):
            fixed = [
                _plain(each.form)
                for each in tree.tokens
                if each.head == marker and each.deprel == "fixed"
            ]
            found += [" ".join([first, *fixed]) for first in (_lemma(token), _plain(token.form))]
    return found


def _lemma(preposition: Token) -> str:
    """A parser may give a contraction the lemmas of both its words, as “di il” for “della”."""
    lemma = _plain(preposition.lemma or preposition.form).partition(" ")[0]
    return CONTRACTIONS.get(lemma, lemma)


def _is_phrase(relation: str) -> bool:
    return relation.partition(":")[0] in PHRASES and not relation.endswith(":poss")


def _plain(word: str) -> str:
    return normalize("NFC", word.strip().lower())
