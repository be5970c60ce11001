"""Read AnCora's constituency trees as ordinary sentences with dependencies.

What a tree holds beyond CoNLL-U's columns goes into the MISC attributes named below.
"""

from collections.abc import Iterator
from typing import cast

from lxml.etree import _Element

from nomint.corpus.ancora_heads import attach_words
from nomint.corpus.ancora_notes import LEXICAL_ID, NAME_TYPE, TREEBANK, VERB_CLASS
from nomint.corpus.model import Sentence, Token
from nomint.corpus.spacing import lay_out
from nomint.corpus.xml import parse_xml
from nomint.errors import InputError
from nomint.files.opening import InputMember

UPOS_BY_TAG = {
    "a": "ADJ",
    "c": "CCONJ",
    "d": "DET",
    "f": "PUNCT",
    "i": "INTJ",
    "n": "NOUN",
    "p": "PRON",
    "r": "ADV",
    "s": "ADP",
    "v": "VERB",
    "w": "NOUN",
    "z": "NUM",
}
UPOS_BY_TYPE = {
    "proper": "PROPN",
    "subordinating": "SCONJ",
    "auxiliary": "AUX",
    "semiauxiliary": "AUX",
    "numeral": "NUM",
}
FEATS = {
    "gen": {"m": "Gender=Masc", "f": "Gender=Fem"},
    "num": {"s": "Number=Sing", "p": "Number=Plur"},
    "person": {"1": "Person=1", "2": "Person=2", "3": "Person=3"},
    "contracted": {"yes": "Definite=Def|PronType=Art"},
    "posfunction": {"participle": "VerbForm=Part"},
    "mood": {
        "indicative": "Mood=Ind|VerbForm=Fin",
        "subjunctive": "Mood=Sub|VerbForm=Fin",
        "imperative": "Mood=Imp|VerbForm=Fin",
        "infinitive": "VerbForm=Inf",
        "participle": "VerbForm=Part",
        "gerund": "VerbForm=Ger",
    },
    "tense": {
        "present": "Tense=Pres",
        "past": "Tense=Past",
        "imperfect": "Tense=Imp",
        "future": "Tense=Fut",
        "conditional": "Mood=Cnd",
    },
    "postype": {
        "article": "Definite=Def|PronType=Art",
        "possessive": "Poss=Yes|PronType=Prs",
        "demonstrative": "PronType=Dem",
        "indefinite": "PronType=Ind",
        "interrogative": "PronType=Int",
        "relative": "PronType=Rel",
        "personal": "PronType=Prs",
        "negative": "Polarity=Neg",
        "ordinal": "NumType=Ord",
    },
}
NAME_TYPES = {"person": "PER", "organization": "ORG", "location": "LOC", "other": "MISC"}

OPENING = {"(", "¿", "¡", "`", "/"}
CLOSING = {",", ".", ";", ":", ")", "?", "!", "...", "/"}
PAIRED = {'"', "'", "-"}


def read_ancora(member: InputMember) -> Iterator[Sentence]:
    """The sentences of one `.tbf.xml` document."""
    article = parse_xml(member)
    if article.tag != "article":
        cause = f"an AnCora document starts with <article>, not <{article.tag!s}>"
        raise InputError(cause, member.name, article.sourceline)  # type: ignore[arg-type]
    document = member.stem.removesuffix(".tbf")
    for number, tree in enumerate(article.iter("sentence"), start=1):
        words = [node for node in tree.iter("*") if node.get("wd", "").strip("_ ")]
        if words:
            tokens = [_token(word) for word in words]
            attach_words(tree, words, tokens)
            tokens[0].add_note(TREEBANK, "AnCora")
            yield Sentence(
                lay_out(tokens, _spaces_after(tokens)), tokens, f"{document}-{number}", document
            )


def _token(word: _Element) -> Token:
    """A multiword such as `de_acuerdo_con` stays one token, written with spaces."""
    attributes = cast(dict[str, str], dict(word.items()))
    tag, form = word.tag, " ".join(attributes["wd"].replace("_", " ").split())
    # A date's lemma is a code, such as [jueves:??/??/??].
    lemma = form.lower() if tag == "w" else attributes.get("lem", form).replace("_", " ")
    found = "|".join(
        values[attributes[name]] for name, values in FEATS.items() if attributes.get(name) in values
    )
    feats = dict(feature.split("=") for feature in found.split("|") if feature)
    token = Token(
        form,
        lemma,
        upos=UPOS_BY_TYPE.get(attributes.get("postype", "")) or UPOS_BY_TAG.get(tag, "X"),
        xpos=attributes.get("pos", ""),
        feats="|".join(f"{name}={feats[name]}" for name in sorted(feats)),
    )
    token.add_note(LEXICAL_ID, attributes.get("lexicalid"))
    token.add_note(VERB_CLASS, attributes.get("lss", "").partition(".")[0])
    token.add_note(NAME_TYPE, NAME_TYPES.get(attributes.get("ne", "")))
    return token


def _spaces_after(tokens: list[Token]) -> list[bool]:
    """Whether a space follows each word, as Spanish is printed."""
    spaces: list[bool] = []
    unclosed: set[str] = set()
    for at, token in enumerate(tokens):
        opens, closes = token.form in OPENING, token.form in CLOSING
        if token.form in PAIRED:
            # A quotation may have opened in an earlier sentence.
            ends_phrase = at + 1 == len(tokens) or tokens[at + 1].form in CLOSING - {"..."}
            closes = token.form in unclosed or ends_phrase
            opens = not closes
            (unclosed.add if opens else unclosed.discard)(token.form)
        if closes and spaces:
            spaces[-1] = False
        spaces.append(not opens)
    return spaces
