"""English nouns: their lemmas, their plurals and the verbs behind them."""

import gzip
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path

from nomint.compounds.derivation import possible_verbs
from nomint.compounds.inflection import possible_american_spellings, possible_singulars
from nomint.task import BUNDLED

ENGLISH = BUNDLED / "english"
NOUNS_FILE = "nouns.tsv.gz"
# These still coin new nouns, so a word that WordNet lacks is taken apart by them.
PRODUCTIVE_SUFFIXES = ("ification", "ization", "isation", "ation", "tion", "ment", "ing", "er")
REMEMBERED_WORDS = 20_000


class Lexicon:
    def __init__(self, verbs: Mapping[str, str], plurals: Mapping[str, str]) -> None:
        """`verbs` has every known noun, with an empty verb where it is not deverbal."""
        self.verbs = verbs
        self.plurals = plurals
        self.singulars = {plural: noun for noun, plural in plurals.items()}
        self.deverbal_nouns = frozenset(noun for noun, verb in verbs.items() if verb)
        self.known_verbs = frozenset(filter(None, verbs.values()))
        # A corpus asks about the same words again and again.
        self.lemma = lru_cache(REMEMBERED_WORDS)(self._lemma)
        self.verb_of = lru_cache(REMEMBERED_WORDS)(self._verb_of)

    def _lemma(self, word: str) -> str:
        """The singular in lower case. A word that is not known stays as it is."""
        word = word.strip().lower()
        if word in self.verbs:
            return word
        if word in self.singulars:
            return self.singulars[word]
        known = (noun for noun in possible_singulars(word) if self._verb_or_none(noun) is not None)
        return next(known, word)

    def _verb_of(self, noun: str) -> str:
        """The verb behind a noun in any number or spelling, or empty if it has none."""
        lemma = self.lemma(noun)
        forms = (lemma, *possible_singulars(lemma)) if lemma.endswith("ings") else (lemma,)
        return next(filter(None, map(self._verb_or_none, forms)), "")

    def generic(self, word: str) -> str:
        """A noun as it is said of things in general: `satellites`, but `water`."""
        return self.plurals.get(self.lemma(word), word)

    def is_plural(self, word: str) -> bool:
        return self.lemma(word) != word.lower()

    def _verb_or_none(self, noun: str) -> str | None:
        for spelling in chain([noun], possible_american_spellings(noun)):
            if spelling in self.verbs:
                return self.verbs[spelling]
        coined = possible_verbs(noun, PRODUCTIVE_SUFFIXES)
        return next((verb for verb in coined if verb in self.known_verbs), None)


def bundled_rows(name: str) -> Iterator[list[str]]:
    """The rows of one of the bundled English tables, without its header."""
    lines = gzip.decompress((ENGLISH / name).read_bytes()).decode().splitlines()
    return (line.split("\t") for line in lines[1:])


def load_lexicon(path: Path | None = None) -> Lexicon:
    """The bundled lexicon, overridden by the user's NOMLEX file or table at `path`."""
    return _overridden(path, path.stat().st_mtime_ns) if path else _bundled()


@cache
def _bundled() -> Lexicon:
    rows = list(bundled_rows(NOUNS_FILE))
    return Lexicon(
        {noun: verbs.partition(" ")[0] for noun, verbs, _ in rows},
        {noun: plural for noun, _, plural in rows if plural},
    )


@lru_cache(maxsize=4)
def _overridden(path: Path, modified: int) -> Lexicon:
    from nomint.compounds.user_lexicon import read_noun_verbs

    return Lexicon({**_bundled().verbs, **read_noun_verbs(path)}, _bundled().plurals)
