"""What `best` knows of each example: its phrase, word vectors and its predicted arguments."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple, Self

import numpy as np

from nomint.arrays import Floats, Ints
from nomint.denotation.arguments import ADJUNCT, ARG0, ARG1, SLOTS, owners
from nomint.denotation.cues import Codes, crossed, encode, templates
from nomint.denotation.extraction import REMEMBERED
from nomint.denotation.paper_features import COMMON_PREPOSITIONS, DURATION_VERBS, TIME_PREPOSITIONS
from nomint.denotation.phrase import NounPhrase
from nomint.denotation.vectors import vectors_of
from nomint.denotation.vocabulary import ASPECTS, aspect_of, classes_by_verb, suffix_of

PHRASE_CUES = templates("""
    noun
    verb
    verb's class
    suffix
    ending
    number
    function
    preposition
    governor
    main verb
    tense
    listed expression
    conjunct
    conjunct's suffix
    word before
    two words before
    word after
    two words after
    form
    specifier + number
    noun + number
    noun + specifier + number
    noun + form
    noun + preposition
    noun + preposition + specifier + number
    noun + function
    noun + governor
    noun + word before
    noun + two words before
    noun + word after
    noun + word before + word after
    noun + specifier + number + complements
    noun + preposition + specifier + number + complements
    noun + governor + preposition + specifier
    verb + form
    suffix + form
    governor + form
    verb's class + specifier + number
    preposition + specifier + number
    complements + specifier + number
    governor + function + preposition
    governor's class + function
    word before + word after
    specifier + number + function + preposition + bare
    governor + function
    governor's kind + function
    governor's kind + form
    governor's kind + function + preposition + number
    main verb's kind
    main verb's kind + function
    adjective's kind
    any expression
    any expression + noun
    noun + preposition + specifier
    noun + governor + specifier
""")
COMPLEMENT_CUES = templates("""
    complement
    complement + noun
    complement + specifier + number
    complement + verb's class
    complement + its word
    complement + its kind + its specifier
    complement + its kind + noun
    noun + its word
""")
ARGUMENT_CUES = templates("""
    arg1 + form
    arg1 + form + noun
    arg1 + form + verb's class
    arg1 + arg0 + specifier
    arg0 + noun
    has arg1 + form + noun
    has arg1 + form + governor
    has arg1 + form + preposition
""")
TEMPLATES = PHRASE_CUES + COMPLEMENT_CUES + ARGUMENT_CUES
# The trees are told the training labels of the items that agree with an example in each of these.
SHARED = templates("""
    noun
    verb
    governor + preposition
    noun + preposition + specifier + number
    noun + form + complement with “de”
""")
NOUN_KEY, VERB_KEY, GOVERNOR_KEY, SHAPE_KEY, DE_KEY = range(len(SHARED))

# The guidelines' signs, so that what is learnt of one word serves for the others of its kind.
WORDS_BY_KIND = {
    "time": " ".join(DURATION_VERBS - {"entrar", "nacer", "preparar", "arreglar", "lanzar"})
    + """ tardar demorar prolongar alargar retrasar adelantar aplazar posponer reanudar proseguir
    transcurrir avanzar acelerar arrancar paralizar detener ocurrir suceder producir realizar
    efectuar celebrar desarrollar presenciar proceso fase etapa periodo período transcurso inicio
    comienzo final mitad momento fecha día hora labor tarea""",
    "demand": """exigir pedir ordenar reclamar solicitar impedir evitar permitir facilitar prohibir
    autorizar promover favorecer lograr conseguir proceder dificultar recomendar proponer""",
    "thing": """publicar entregar pesar medir costar ocupar contener incluir constar figurar leer
    firmar guardar colgar pagar cobrar comprar vender enviar mandar romper recibir ascender""",
    "talk": """hablar comentar mencionar criticar elogiar opinar discutir preocupar inquietar
    alarmar sorprender interesar gustar lamentar asustar""",
    "pace": """lento rápido gradual paulatino progresivo constante continuo inmediato repentino
    brusco pleno acelerado""",
}
KINDS = {word: kind for kind, words in WORDS_BY_KIND.items() for word in words.split()}

LIKELIHOODS = ("unlikely", "possible", "likely", "very likely")
LIKELIHOOD_STEPS = (0.15, 0.5, 0.8)
TREE_VALUES = {
    "specifier": ("definite", "indefinite", "possessive", "demonstrative", "none"),
    "number": ("plural",),
    "function": ("subject", "object", "predicate", "complement of a verb", "complement of a noun"),
    "preposition": ("", *sorted(COMMON_PREPOSITIONS | TIME_PREPOSITIONS)),
    "listed expression": ("",),
    "verb's class": ("A11", "A21", "A22", "A31", "A32", "B11", "B21", "C11", "C21"),
    "verb's aspect": tuple(ASPECTS.values()),
    "suffix": ("-ción", "-sión", "-miento", "-encia", "-da", "-do", "-o", "-a", "-e"),
}
COUNTED = ("prepositional phrase", "adjective", "possessive", "relative clause", "clause", "noun")


class _Fixed(NamedTuple):
    """The part of an example's features that no training changes."""

    cues: Codes
    templates: np.ndarray
    keys: Codes
    numbers: np.ndarray


@dataclass
class Inputs:
    cues: list[Codes]
    linear_numbers: Floats
    tree_numbers: Floats
    keys: Codes
    """A column for each of `SHARED`."""
    eventive: Floats
    """1 where the form allows an event, else 0."""
    arg1: Floats
    """The probability that some complement is arg1."""

    @classmethod
    def of(cls, phrases: Sequence[NounPhrase], slots: Floats) -> Self:
        fixed = [_fixed(phrase) for phrase in phrases]
        filled = filled_slots(phrases, slots)
        eventive = np.array([allows_event(phrase) for phrase in phrases], np.float64)
        lemmas = vectors_of(phrase.lemma for phrase in phrases)
        words = np.hstack([lemmas[:, :60], vectors_of((phrase.verb for phrase in phrases), 60)])
        # Only these can be events, and keeping the other rows empty makes training much faster.
        with_arg1 = eventive * filled[:, ARG1] * (filled[:, ARG1] > LIKELIHOOD_STEPS[0])
        linear = [
            2 * filled,
            1.5 * eventive[:, None] * words,
            1.5 * with_arg1[:, None] * words,
            with_arg1[:, None] * vectors_of((phrase.governor for phrase in phrases), 40),
        ]
        cues = [
            np.concatenate([each.cues, _argument_codes(phrase, *levels)])
            for each, phrase, levels in zip(fixed, phrases, slot_levels(filled), strict=True)
        ]
        trees = np.hstack([filled, np.array([each.numbers for each in fixed]), lemmas[:, :10]])
        keys = np.array([each.keys for each in fixed])
        return cls(cues, np.hstack(linear), trees, keys, eventive, filled[:, ARG1])

    def __getitem__(self, rows: Ints) -> Self:
        arrays = {name: value[rows] for name, value in vars(self).items() if name != "cues"}
        return type(self)([self.cues[at] for at in rows], **arrays)

    def __add__(self, other: Self) -> Self:
        mine, theirs = vars(self), vars(other)
        arrays = {
            name: np.concatenate([mine[name], theirs[name]]) for name in mine.keys() - {"cues"}
        }
        return type(self)(self.cues + other.cues, **arrays)

    def shared(self) -> list[tuple[Codes, Floats]]:
        """Keys whose label shares the trees get, each with how much every item's label counts."""
        everyone, with_arg1 = np.ones(len(self.keys)), self.eventive * self.arg1
        weighted = [
            (NOUN_KEY, everyone),
            (NOUN_KEY, with_arg1),
            (NOUN_KEY, self.eventive - with_arg1),
            (VERB_KEY, with_arg1),
            (GOVERNOR_KEY, with_arg1),
            (SHAPE_KEY, everyone),
            (DE_KEY, everyone),
        ]
        return [(self.keys[:, column], weights) for column, weights in weighted]


def allows_event(phrase: NounPhrase) -> bool:
    """Grimshaw's test: an event noun is singular, and is neither counted nor pointed at."""
    return not phrase.plural and phrase.specifier in ("definite", "possessive", "none")


def filled_slots(phrases: Sequence[NounPhrase], slots: Floats) -> Floats:
    """For each phrase, the probability that a complement fills each slot, and then any argument."""
    chances = np.column_stack([slots, slots[:, :ADJUNCT].sum(axis=1)])
    empty = np.ones((len(phrases), len(SLOTS) + 1))
    np.multiply.at(empty, owners(phrases), 1 - chances)
    return 1 - empty


def slot_levels(filled: Floats) -> list[list[int]]:
    """For each phrase, how likely arg0 and arg1 are, as positions in `LIKELIHOODS`."""
    return np.digitize(filled[:, [ARG0, ARG1]], LIKELIHOOD_STEPS).tolist()


def cue_templates(phrases: Sequence[NounPhrase]) -> Ints:
    """The position in `TEMPLATES` of each of `Inputs.cues`, for one phrase after another."""
    of_arguments = np.arange(len(TEMPLATES) - len(ARGUMENT_CUES), len(TEMPLATES))
    return np.concatenate([each for p in phrases for each in (_fixed(p).templates, of_arguments)])


@lru_cache(REMEMBERED)
def _fixed(phrase: NounPhrase) -> _Fixed:
    facts, complements = _facts(phrase), phrase.complements
    numbers = [
        *(facts[name] == value for name, values in TREE_VALUES.items() for value in values),
        *(sum(c.category == category for c in complements) for category in COUNTED),
        *(any(c.kind == kind for c in complements) for kind in ("time", "number")),
        *(any(c.preposition.startswith(word) for c in complements) for word in ("de", "por")),
    ]
    cues, keys = _fixed_cues(phrase, facts), encode(crossed(facts, SHARED))
    sources = np.array(list(cues.values()), np.uint8)
    return _Fixed(encode(cues), sources, keys, np.array(numbers, np.int16))


@lru_cache(2 * REMEMBERED)
def _argument_codes(phrase: NounPhrase, arg0: int, arg1: int) -> Codes:
    return encode(_argument_cues(_facts(phrase), arg0, arg1))


def _fixed_cues(phrase: NounPhrase, facts: dict[str, str]) -> dict[str, int]:
    """Each with its position in `TEMPLATES`."""
    cues = dict(zip(crossed(facts, PHRASE_CUES), count()))
    noun_facts = {name: facts[name] for name in ("noun", "specifier", "number", "verb's class")}
    for complement in phrase.complements:
        its = {
            "complement": complement.type,
            "its word": complement.lemma,
            "its kind": complement.kind,
            "its specifier": complement.specifier,
        }
        cues.update(zip(crossed(noun_facts | its, COMPLEMENT_CUES), count(len(PHRASE_CUES))))
    return cues


def _argument_cues(facts: dict[str, str], arg0: int, arg1: int) -> list[str]:
    likely = LIKELIHOODS.index("likely")
    predicted = {
        "arg0": "yes" if arg0 >= likely else "no",
        "has arg1": "yes" if arg1 >= likely else "no",
        "arg1": LIKELIHOODS[arg1],
    }
    names = ("noun", "form", "verb's class", "specifier", "governor", "preposition")
    return list(crossed({name: facts[name] for name in names} | predicted, ARGUMENT_CUES))


def _facts(phrase: NounPhrase) -> dict[str, str]:
    verb_class = classes_by_verb().get(phrase.verb, "")
    de = next((c for c in phrase.complements if c.preposition == "de"), None)
    adjectives = [c.lemma for c in phrase.complements if c.category == "adjective"]
    return {
        "noun": phrase.lemma,
        "verb": phrase.verb,
        "verb's class": verb_class,
        "verb's aspect": aspect_of(verb_class),
        "suffix": suffix_of(phrase.lemma),
        "ending": phrase.lemma[-4:],
        "number": "plural" if phrase.plural else "singular",
        "specifier": phrase.specifier,
        "form": "allows an event" if allows_event(phrase) else "counted or pointed at",
        "function": phrase.function,
        "preposition": phrase.preposition,
        "governor": phrase.governor,
        "governor's class": classes_by_verb().get(phrase.governor, ""),
        "main verb": phrase.main_verb,
        "governor's kind": KINDS.get(phrase.governor, ""),
        "main verb's kind": KINDS.get(phrase.main_verb, ""),
        "adjective's kind": max((KINDS.get(word, "") for word in adjectives), default=""),
        "tense": phrase.tense,
        "listed expression": phrase.expression,
        "any expression": "yes" if phrase.may_be_fixed else "",
        "conjunct": phrase.conjunct,
        "conjunct's suffix": phrase.conjunct and suffix_of(phrase.conjunct),
        "word before": "".join(phrase.before[:1]),
        "two words before": " ".join(phrase.before[::-1]),
        "word after": "".join(phrase.after[:1]),
        "two words after": " ".join(phrase.after),
        "complements": ", ".join(sorted({c.type for c in phrase.complements})),
        "bare": "no" if phrase.complements else "yes",
        "complement with “de”": f"{de.kind} {de.specifier} {de.plural}" if de else "",
    }
