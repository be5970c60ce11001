"""Put a compound's readings into plain words."""

from nomint.compounds.derivation import AGENT_SUFFIXES, suffix_of
from nomint.compounds.inflection import third_person
from nomint.compounds.lexicon import load_lexicon
from nomint.compounds.tuples import OBJ, SUBJ
from nomint.examples import Example

OTHER = "OTHER"


def readings(example: Example) -> dict[str, str]:
    lexicon = load_lexicon()
    noun = lexicon.generic(example.modifier)
    verb = example.verb or lexicon.verb_of(example.head)
    neither = "neither, or not a nominalization"
    if not verb:
        return {SUBJ: f"{example.head} by {noun}", OBJ: f"{example.head} of {noun}", OTHER: neither}
    agreeing = verb if lexicon.is_plural(noun) else third_person(verb)
    return {SUBJ: f"{noun} {agreeing}", OBJ: f"{verb} {noun}", OTHER: neither}


def paraphrase(example: Example, label: str) -> str:
    lexicon = load_lexicon()
    noun, head = lexicon.generic(example.modifier), example.head
    if label == OBJ:
        return f"{head} of {noun}"
    if label != SUBJ:
        return f"{head} related to {noun}"
    lemma = lexicon.lemma(head)
    if suffix_of(lemma, example.verb or lexicon.verb_of(head)) in AGENT_SUFFIXES:
        return f"{noun} as {head}"
    return f"{head} by {noun}"
