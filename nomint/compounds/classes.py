"""The bundled classes of English words, from WordNet and Roget's Thesaurus."""

from functools import cache

from nomint.compounds.lexicon import bundled_rows

NOUN_CLASSES_FILE = "noun_classes.tsv.gz"
VERB_CLASSES_FILE = "verb_classes.tsv.gz"
TAXONOMIES = ("wordnet", "roget")


@cache
def _noun_rows() -> dict[str, list[str]]:
    return {row[0]: row[1:] for row in bundled_rows(NOUN_CLASSES_FILE)}


@cache
def _verb_rows() -> dict[str, str]:
    return {row[0]: row[1] for row in bundled_rows(VERB_CLASSES_FILE)}


@cache
def taxonomy(name: str) -> dict[str, list[str]]:
    """Each noun's classes: the direct hypernyms of all its senses, or its Roget heads."""
    column = TAXONOMIES.index(name)
    return {noun: row[column].split() for noun, row in _noun_rows().items() if row[column]}


def noun_kinds(noun: str) -> dict[str, float]:
    """The share of the noun's uses under each broad class, such as `noun.person`."""
    return _shares(_noun_rows()[noun][-1]) if noun in _noun_rows() else {}


def verb_kinds(verb: str) -> dict[str, float]:
    """The share of the verb's uses in each broad class and each kind of sentence frame."""
    return _shares(_verb_rows().get(verb, ""))


def _shares(written: str) -> dict[str, float]:
    pairs = (pair.split(":") for pair in written.split())
    return {kind: int(tenths) / 10 for kind, tenths in pairs}
