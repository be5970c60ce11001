"""The features of Peris et al. (2010), section 3.3.1, under names that read well in a rule."""

from collections.abc import Iterable
from functools import lru_cache
from sys import intern

from nomint.corpus.ancora_notes import ENTITY, VERB_CLASS, is_ancora
from nomint.denotation.expressions import words_of
from nomint.denotation.extraction import REMEMBERED
from nomint.denotation.lexicons import NounSense, VerbLexicon
from nomint.denotation.phrase import NounPhrase
from nomint.denotation.vocabulary import aspect_of, classes_by_verb, suffix_of
from nomint.examples import Example

Features = dict[str, bool | float | str]

# The paper's footnote 21.
DURATION_VERBS = frozenset(
    """preparar arreglar empezar comenzar iniciar entrar lanzar reiniciar reempezar recomenzar nacer
    durar seguir continuar mantener progresar congelar parar interrumpir suspender acabar completar
    concluir terminar culminar abandonar cesar finalizar""".split()  # noqa: SIM905
)
TIME_PREPOSITIONS = frozenset({"durante", "tras", "antes de", "después de", "desde", "hasta"})
COMMON_PREPOSITIONS = frozenset({"de", "a", "en", "con", "por", "para", "sobre", "entre", "contra"})
PHRASE_NAMES = {
    "sp": "prepositional phrase",
    "s.a": "adjective",
    "sn": "noun",
    "sadv": "adverb",
    "S": "clause",
    "relatiu": "relative pronoun",
    "determiner": "possessive",
}
SPECIFIER_NAMES = {
    "article": "a definite article",
    "indefinite": "an indefinite",
    "demonstrative": "a demonstrative",
    "possessive": "a possessive",
    "numeral": "a numeral",
    "z": "a numeral",
    "void": "no specifier",
}


def lexicon_features(lemma: str, senses: Iterable[NounSense], verbs: VerbLexicon) -> Features:
    """The values that all the senses share. The rest are null, as in the paper."""
    return _shared_features(lemma, tuple((sense, _verb_class(sense, verbs)) for sense in senses))


def _verb_class(sense: NounSense, verbs: VerbLexicon) -> str:
    linked = verbs.get(sense.verb, {}).get(sense.verb_sense)
    return linked.verb_class if linked else classes_by_verb().get(sense.verb, "")


def _sense_features(lemma: str, sense: NounSense, verb_class: str) -> Features:
    """Everything in the sense's entry but its denotation."""
    specifiers = {SPECIFIER_NAMES.get(kind, "a quantifier") for kind in sense.specifiers}
    flags = [f"occurs with {specifier}" for specifier in specifiers]
    flags += ["occurs in the plural"] * sense.plural + ["is a cousin of its verb"] * sense.cousin
    for complement in sense.complements:
        phrase = PHRASE_NAMES.get(complement.category, "phrase")
        slot = complement.argument or "a non-argument"
        flags += [f"takes {slot}", f"takes {slot} as {phrase}", f"takes any {phrase}"]
        if complement.preposition:
            flags.append(f"takes {slot} with {_grouped(complement.preposition)}")
        if complement.role:
            flags.append(f"takes {slot} in the role {complement.role}")
    values: Features = {
        "suffix": suffix_of(lemma),
        "source verb's class": verb_class or "unknown",
        "source verb's aspect": aspect_of(verb_class),
        "lexicalization": sense.lexicalization or "absent",
    }
    return {f"lexicon: {name}": v for name, v in (values | dict.fromkeys(flags, True)).items()}


@lru_cache(REMEMBERED)
def _shared_features(lemma: str, entries: tuple[tuple[NounSense, str], ...]) -> Features:
    senses = [_sense_features(lemma, *entry) for entry in entries]
    shared: Features = {}
    for name, value in {name: value for sense in senses for name, value in sense.items()}.items():
        if all(sense.get(name) == value for sense in senses):
            shared[name] = value
        elif isinstance(value, str):
            shared[name] = "not shared by the senses"
    return shared


def corpus_features(example: Example, phrase: NounPhrase) -> Features:
    """As in the paper, a treebank's own verb classes and named entities are used if it has them."""
    verb_class, in_name = classes_by_verb().get(phrase.main_verb, ""), phrase.in_name
    sentence = example.sentence
    if sentence and sentence.is_parsed and is_ancora(sentence) and phrase.position is not None:
        tokens = sentence.tokens
        in_name = bool(tokens[phrase.position].note(ENTITY))
        if phrase.main_verb_position is not None:
            verb_class = tokens[phrase.main_verb_position].note(VERB_CLASS) or verb_class
    flags = {
        "plural": phrase.plural,
        "in a named entity": in_name,
        "coordinated": bool(phrase.conjunct),
        "after a preposition of time": phrase.preposition in TIME_PREPOSITIONS,
        "main verb is a duration verb": phrase.main_verb in DURATION_VERBS,
        f"{phrase.function} of a duration verb": phrase.governor in DURATION_VERBS
        and phrase.function in ("subject", "object"),
        "has a complement of time": any(c.kind == "time" for c in phrase.complements),
        "has several complements": len(phrase.complements) > 1,
    }
    for complement in phrase.complements:
        flags[f"has a complement: {complement.category}"] = True
        if complement.preposition:
            flags[f"has a complement with {_grouped(complement.preposition)}"] = True
    values = {
        "specifier": phrase.specifier,
        "function": phrase.function,
        "main verb's tense": phrase.tense,
        "main verb's class": verb_class,
        "main verb's aspect": verb_class and aspect_of(verb_class),
    }
    if phrase.preposition:
        flags[f"governed by {_grouped(phrase.preposition)}"] = True
    return {intern(name): value for name, value in (flags | values).items() if value}


def _grouped(preposition: str) -> str:
    """Rare prepositions are pooled, or rules would fill with conditions on a few sentences."""
    simple = " ".join(words_of(preposition.replace("_", " "))).removesuffix(" el")
    named = simple in COMMON_PREPOSITIONS or simple == "por parte de"
    return f"“{simple}”" if named else "another preposition"
