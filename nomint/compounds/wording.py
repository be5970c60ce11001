"""Put a compound's readings into plain words."""

from nomint.compounds.classes import verb_kinds
from nomint.compounds.derivation import AGENT_SUFFIXES, suffix_of
from nomint.compounds.inflection import third_person
from nomint.compounds.lexicon import load_lexicon
from nomint.compounds.tuples import OBJ, SUBJ
from nomint.examples import Example

OTHER = "OTHER"
TRANSITIVE_FRAMES = ("person_acts_on_thing", "person_acts_on_person", "thing_transitive", "clausal")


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
    verb = example.verb or lexicon.verb_of(head)
    if suffix_of(lexicon.lemma(head), verb) in AGENT_SUFFIXES:
        return f"{noun} as {head}"
    # `by` marks the subject of a transitive verb only: nobody says `increase by prices`.
    kinds = verb_kinds(verb)
    transitive = max(kinds.get(frame, 0) for frame in TRANSITIVE_FRAMES)
    changes = min(kinds.get("verb.change", 0), kinds.get("thing_intransitive", 0))
    if kinds and (transitive < 0.5 or changes >= 0.4):
        return readings(example)[SUBJ]
    return f"{head} by {noun}"
