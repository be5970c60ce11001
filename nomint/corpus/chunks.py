"""The chunker's first stage: group tagged English words into noun phrases and verb groups.

Each word becomes one letter, so that the grammar is a regular expression:

    N noun       P name        R pronoun     D determiner   $ possessive pronoun   S 's
    J adjective  C number      A adverb      I preposition  K subordinator         W who, which
    M modal      B be          H have        O do           T to                   U particle
    V finite     F infinitive  G -ing form   E participle   X existential there    & and, or
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from nomint.corpus.model import Token
from nomint.corpus.tagsets import word_set

LETTERS_BY_TAG = {
    tag: letter
    for letter, tags in {
        **{"N": "NN NNS", "P": "NNP NNPS", "R": "PRP", "D": "DT PDT", "$": "PRP$ WP$", "S": "POS"},
        **{"J": "JJ JJR JJS AFX", "C": "CD $ #", "A": "RB RBR RBS", "I": "IN", "K": "WRB"},
        **{"W": "WP WDT", "M": "MD", "T": "TO", "U": "RP", "X": "EX", "&": "CC"},
        **{"V": "VBP VBZ VBD", "F": "VB", "G": "VBG", "E": "VBN"},
        **{"-": "HYPH", '"': "`` ''", "(": "-LRB-", ")": "-RRB-"},
    }.items()
    for tag in tags.split()
}
AUXILIARIES = {"be": "B", "have": "H", "do": "O"}
SUBORDINATORS = word_set(
    "that if because although though while whilst whether unless whereas so when where once"
)
VERBAL_PREPOSITIONS = frozenset({"including", "regarding", "following", "concerning", "according"})
DAYS_FROM_NOW = ("today", "tomorrow", "yesterday", "tonight")
INDEFINITE = re.compile(r"(some|any|no|every)(thing|one|body)|none")

# Y (“get”), Q (“following”) and Z (“today”) are settled by their neighbours.
READINGS = (
    ("YE", "BE"),
    ("Y", "V"),
    ("DQ", "DG"),
    ("BQ", "BG"),
    ("TQ", "TG"),
    ("Q", "I"),
    ("ZS", "NS"),
    ("Z", "R"),
)

MODIFIERS = r'(?:[NP]|A*J|C|"(?=[NPJ])|[NPJCA]-[GEIUF]?|(?<=J)[,&](?=J)|(?<=[NP])"(?=N)){0,12}'
# A participle is a modifier only where it cannot be a verb.
PARTICIPLE = r"(?:(?<=[D$S])A?J*[GE]|(?<=[IVFG])E)?"
BASE_PHRASE = rf"{PARTICIPLE}{MODIFIERS}[NP]"
CHUNK = re.compile(
    rf"(?P<noun>D{{0,2}}\$?{BASE_PHRASE}(?:S{BASE_PHRASE})*C?)"
    r"|(?P<pronoun>R|D?C{1,9}|D{1,2}(?:A?J)?)"
    r"|(?P<verb>(?:TA?)?(?:[MBHO]A{0,3}){0,4}(?:[BHOVFGE]|M))"
    r"|."
)
PASSIVE = re.compile(r"BA*[EV]$")


@dataclass(slots=True)
class Chunk:
    kind: str
    """`n` for a noun phrase, a letter of `_verb_kind` for a verb group, else the word's letter."""
    first: int
    head: int
    passive: bool = False


def find_chunks(tokens: list[Token], tags: list[str]) -> list[Chunk]:
    """The sentence's chunks, with the dependencies inside each one set on its tokens."""
    words = zip(tokens, tags, strict=True)
    letters = "".join([_letter(word.form, word.lemma, tag) for word, tag in words])
    for context, reading in READINGS:
        letters = letters.replace(context, reading)
    chunks = []
    for match in CHUNK.finditer(letters):
        first, stop = match.span()
        if match.lastgroup == "noun":
            chunks.append(Chunk("n", first, _link_noun_phrase(tokens, letters, first, stop)))
        elif match.lastgroup == "pronoun":
            chunks.append(Chunk("n", first, stop - 1))
        elif match.lastgroup == "verb":
            chunks.append(_verb_group(tokens, tags, match[0], first))
        elif match[0] not in 'A"':
            chunks.append(Chunk("I" if match[0] == "T" else match[0], first, first))
    return chunks


def link(tokens: list[Token], dependent: int, governor: int, relation: str) -> None:
    token = tokens[dependent]
    token.head, token.deprel = governor, relation


@lru_cache(maxsize=200_000)
def _letter(form: str, lemma: str, tag: str) -> str:
    letter, word = LETTERS_BY_TAG.get(tag, "."), form.lower()
    if letter == "G" and word in VERBAL_PREPOSITIONS:
        return "Q"
    if letter in "VFGE" and lemma == "get":
        return "Y"
    if letter == "&" and word in ("both", "either", "neither"):
        return "A"
    if word in DAYS_FROM_NOW:
        return "Z"
    if letter in "VFGE":
        return AUXILIARIES.get(lemma.lower(), letter)
    if letter == "I" and word in SUBORDINATORS:
        return "K"
    if letter == "N" and INDEFINITE.fullmatch(word):
        return "R"
    return "," if form == "," else letter


def _link_noun_phrase(tokens: list[Token], letters: str, first: int, stop: int) -> int:
    """Attach each word to the last noun of its stretch, where 's ends a stretch."""
    head = governor = stop - 2 if letters[stop - 1] == "C" else stop - 1
    for at in range(head - 1, first - 1, -1):
        letter = letters[at]
        if letter == "S":
            link(tokens, at, at - 1, "case")
        elif letters[at + 1] == "S":
            link(tokens, at, governor, "nmod:poss")
            governor = at
        elif letter in "NP":
            # In “state-owned bank” and “price control board”, a noun modifies the next word.
            following = at + 2 if letters[at + 1] == "-" else at + 1
            attaches = letters[following] == "N" or following == at + 2
            link(tokens, at, following if attaches else governor, "compound")
        elif relation := {"D": "det", "$": "nmod:poss", "J": "amod", "C": "nummod"}.get(letter):
            link(tokens, at, governor, relation)
    return head


def _verb_group(tokens: list[Token], tags: list[str], letters: str, first: int) -> Chunk:
    head = first + len(letters) - 1
    passive = bool(PASSIVE.search(letters)) and tags[head] in ("VBN", "VBD")
    last_be = letters.rfind("B", 0, -1)
    for offset, letter in enumerate(letters[:-1]):
        if letter == "T":
            link(tokens, first + offset, head, "mark")
        elif letter != "A":
            tokens[first + offset].upos = "AUX"
            link(
                tokens, first + offset, head, "aux:pass" if passive and offset == last_be else "aux"
            )
    if letters[-1] == "B":
        tokens[head].upos = "AUX"
    return Chunk(_verb_kind(letters[0], tags[first]), first, head, passive)


def _verb_kind(letter: str, tag: str) -> str:
    """`v` finite, `t` with to, `f` bare infinitive or imperative, `g` -ing, `e` participle."""
    return "t" if letter == "T" else {"VB": "f", "VBG": "g", "VBN": "e"}.get(tag, "v")
