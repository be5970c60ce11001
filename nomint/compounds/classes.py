"""The bundled classes of English words, from WordNet and Roget's Thesaurus."""

from functools import cache

from nomint.compounds.lexicon import bundled_columns

NOUN_CLASSES_FILE = "noun_classes.tsv.gz"
VERB_CLASSES_FILE = "verb_classes.tsv.gz"
TAXONOMIES = ("wordnet", "roget")


@cache
def _noun_columns() -> list[list[str]]:
    return bundled_columns(NOUN_CLASSES_FILE)


@cache
def _noun_kinds() -> dict[str, str]:
    nouns, *_, kinds = _noun_columns()
    return dict(zip(nouns, kinds, strict=True))


@cache
def _verb_kinds() -> dict[str, str]:
    verbs, kinds = bundled_columns(VERB_CLASSES_FILE)
    return dict(zip(verbs, kinds, strict=True))


@cache
def taxonomy(name: str) -> dict[str, list[str]]:
    """Each noun's classes: the direct hypernyms of all its senses, or its Roget heads."""
    nouns, *columns = _noun_columns()
    column = columns[TAXONOMIES.index(name)]
    return {noun: classes.split() for noun, classes in zip(nouns, column, strict=True) if classes}


def noun_kinds(noun: str) -> dict[str, float]:
    """The share of the noun's uses under each broad class, such as `noun.person`."""
    return _shares(_noun_kinds().get(noun, ""))


def verb_kinds(verb: str) -> dict[str, float]:
    """The share of the verb's uses in each broad class and each kind of sentence frame."""
    return _shares(_verb_kinds().get(verb, ""))


def _shares(written: str) -> dict[str, float]:
    pairs = (pair.split(":") for pair in written.split())
    return {kind: int(tenths) / 10 for kind, tenths in pairs}
