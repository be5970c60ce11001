"""The MISC attributes that carry AnCora's own annotation."""

from nomint.corpus.model import Sentence

TREEBANK = "Treebank"
"""On a sentence's first word. It says that the deverbal nouns are those with a `LEXICAL_ID`."""
LEXICAL_ID = "LexicalId"
"""`noun.LEMMA.SENSE.FRAME`, which points into AnCora-Nom and so gives the label away."""
ARGUMENT = "Arg"
"""On the head word of a noun's complement or possessive: `arg0`, `arg1`, … or `argM`."""
VERB_CLASS = "Lss"
"""A verb's class in this sentence, such as `A21`."""
ENTITY = "Entity"
"""On the head of a phrase that names something, even in common nouns."""
NAME_TYPE = "NER"
"""On a proper name, with the parser's values: `PER`, `ORG`, `LOC` or `MISC`."""

_MARK = f"{TREEBANK}=AnCora"


def is_ancora(sentence: Sentence) -> bool:
    return bool(sentence.tokens) and _MARK in sentence.tokens[0].misc.split("|")
