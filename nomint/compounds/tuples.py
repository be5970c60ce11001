"""Read (verb, relation, noun) tuples off a dependency tree, in UD's labels or spaCy's."""

import re
from collections.abc import Container, Iterator

from nomint.corpus.model import Sentence, Token

Tuple = tuple[str, str, str]

SUBJ, OBJ = "SUBJ", "OBJ"
ARGUMENTS = (SUBJ, OBJ)

# What `best` reads besides, in English only.
SOLE = "SOLE"  # prices rise: a SUBJ, counted again because its verb has no object
PREP = "PREP"  # compete in soccer
VERB_RELATIONS = (*ARGUMENTS, SOLE, PREP)
# In these the verb's place is taken by its deverbal noun.
OF, BY, IN, FOR = "OF", "BY", "IN", "FOR"  # observation of satellites
NOUN_PREP = "NOUN_PREP"  # with any other preposition
POSS = "POSS"  # the satellite's observation
COMPOUND = "COMPOUND"  # satellite observation
NOUN_RELATIONS = (OF, BY, IN, FOR, NOUN_PREP, POSS, COMPOUND)
RELATIONS = (*VERB_RELATIONS, *NOUN_RELATIONS)

NOUN_TAGS = frozenset({"NOUN", "PROPN"})
OBJECT_LABELS = frozenset({"obj", "dobj", "nsubj:pass", "nsubjpass"})
PASSIVE_LABELS = frozenset({"aux:pass", "auxpass", "expl:pass", "nsubj:pass", "nsubjpass"})
COMPLEMENT_LABELS = frozenset({"obj", "dobj", "ccomp", "xcomp", "attr", "acomp", "oprd"})
AGENT_MARKERS = frozenset({"by", "por"})
PREPOSITION_RELATIONS = {"of": OF, "by": BY, "in": IN, "for": FOR}
WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def tuples_in(sentence: Sentence, deverbal: Container[str] = ()) -> Iterator[Tuple]:
    """The sentence's tuples. Those of `NOUN_RELATIONS` are read for the heads in `deverbal`."""
    tokens = sentence.tokens
    dependents: dict[int | None, list[Token]] = {}
    for token in tokens:
        dependents.setdefault(token.head, []).append(token)
    for index, token in enumerate(tokens):
        if token.upos not in NOUN_TAGS or token.head is None:
            continue
        label, at, preposition = token.deprel, token.head, ""
        if label == "pobj":
            # spaCy hangs the noun from its preposition, where UD hangs the preposition from it.
            marker = tokens[at]
            if marker.head is None:
                continue
            at, preposition = marker.head, marker.form.lower()
            label = "obl:agent" if marker.deprel == "agent" else "obl"
        elif label in ("obl", "obl:arg", "nmod"):
            markers = (word for word in dependents.get(index, ()) if word.deprel == "case")
            preposition = next((word.form.lower() for word in markers), "")
        governor = tokens[at]
        if governor.upos == "VERB":
            relations = _relations_to_verb(label, preposition, dependents[at])
        elif governor.upos == "NOUN" and governor.lemma.lower() in deverbal:
            relations = _relations_to_noun(label, preposition)
        else:
            continue
        if relations:
            verb, noun = governor.lemma.lower(), token.lemma.lower()
            if WORD.fullmatch(verb) and WORD.fullmatch(noun):
                for relation in relations:
                    yield verb, relation, noun


def _relations_to_verb(label: str, preposition: str, siblings: list[Token]) -> tuple[str, ...]:
    if label in OBJECT_LABELS:
        return (OBJ,)
    if label == "nsubj":
        if _has(siblings, PASSIVE_LABELS):
            return (OBJ,)
        return (SUBJ,) if _has(siblings, COMPLEMENT_LABELS) else (SUBJ, SOLE)
    if label == "obl:agent" or (preposition in AGENT_MARKERS and _has(siblings, PASSIVE_LABELS)):
        return (SUBJ,)
    return (PREP,) if preposition else ()


def _relations_to_noun(label: str, preposition: str) -> tuple[str, ...]:
    if preposition:
        return (PREPOSITION_RELATIONS.get(preposition, NOUN_PREP),)
    if label in ("poss", "nmod:poss"):
        return (POSS,)
    return (COMPOUND,) if label == "compound" else ()


def _has(words: list[Token], labels: frozenset[str]) -> bool:
    return any(word.deprel in labels for word in words)
