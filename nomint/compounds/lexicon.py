"""English nouns: their lemmas, their plurals and the verbs behind them."""

import gzip
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import chain, compress
from pathlib import Path

from nomint.compounds.morphology import (
    possible_american_spellings,
    possible_singulars,
    possible_verbs,
)
from nomint.schemes.files import BUNDLED

ENGLISH = BUNDLED / "english"
NOUNS_FILE = "nouns.tsv.gz"
CORRECTIONS_FILE = "noun_corrections.tsv"
# The kinds of word in the table that are not simply common nouns.
NAME, ADJECTIVE, VERB = "name", "also an adjective", "mostly a verb"
# These still coin new nouns, so a word that WordNet lacks is taken apart by them.
PRODUCTIVE_SUFFIXES = ("ification", "ization", "isation", "ation", "tion", "ment", "ing", "er")
PREFIXED = re.compile(r"((?:re|de|co|pre|mis|over|under|up|down|hyper|auto|bio)-?)([a-z]{5,})")
# These endings give away a verb even if no dictionary has it, as in `phosphorylation`.
SURE_ENDINGS = {"ization": "ize", "isation": "ise", "ification": "ify", "ylation": "ylate"}
# These have common plurals, but a compound means them as mass nouns: `food supply`, `time limit`.
MASS_NOUNS = frozenset(
    [
        *("activity", "behavior", "behaviour", "business", "crime", "culture", "disease", "food"),
        *("force", "fuel", "gas", "grain", "interest", "land", "language", "life", "material"),
        *("metal", "performance", "power", "property", "quality", "rock", "sound", "space"),
        *("speech", "stock", "stone", "temperature", "text", "time", "tissue", "wine", "work"),
    ]
)
REMEMBERED_WORDS = 20_000


class Lexicon:
    def __init__(self, own_verbs: Mapping[str, str]) -> None:
        """The bundled nouns. `own_verbs` overrides their verbs, and an empty one strikes it out."""
        written, verbs, plurals, kinds = bundled_columns(NOUNS_FILE)
        nouns = list(map(str.lower, written))
        first_verbs = [each and each.partition(" ")[0] for each in verbs]
        self.verbs = dict(zip(nouns, first_verbs, strict=True))
        """Every known noun, with an empty verb where it is not deverbal."""
        self.plurals = dict(compress(zip(written, plurals, strict=True), plurals))
        self.singulars = {plural: noun for noun, plural in self.plurals.items()}
        self.kinds = dict(compress(zip(nouns, kinds, strict=True), kinds))
        self.names = {nouns[at]: written[at] for at, kind in enumerate(kinds) if kind == NAME}
        self.only_after: dict[str, list[str]] = {}
        """Nouns that keep their verb's meaning after these modifiers alone."""
        for line in (ENGLISH / CORRECTIONS_FILE).read_text(encoding="utf-8").splitlines()[1:]:
            noun, verb, modifiers = [*line.split("\t"), "", ""][:3]
            self.verbs[noun] = verb
            if modifiers and noun not in own_verbs:
                self.only_after[noun] = modifiers.split()
        self.verbs |= own_verbs
        self.deverbal_nouns = frozenset(compress(self.verbs, self.verbs.values()))
        self.known_verbs = frozenset(filter(None, self.verbs.values()))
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

    def verb_in(self, modifier: str, head: str) -> str:
        """The head's verb in this compound: a `stock solution` solves nothing."""
        allowed = self.only_after.get(self.lemma(head))
        if allowed and self.lemma(modifier.rpartition(" ")[2]) not in allowed:
            return ""
        return self.verb_of(head)

    def is_common_noun(self, word: str) -> bool:
        lemma = self.lemma(word)
        return lemma in self.verbs and self.kinds.get(lemma) not in (NAME, VERB)

    def generic(self, noun: str) -> str:
        """A noun as it is said of things in general: `satellites`, but `water` and `NATO`."""
        lemma = self.lemma(noun)
        if lemma in self.names:
            return self.names[lemma]
        if lemma in self.verbs:
            return noun if lemma in MASS_NOUNS else self.plurals.get(lemma, noun)
        opening, space, last = noun.rpartition(" ")
        return opening + space + self.generic(last) if space else noun

    def is_plural(self, word: str) -> bool:
        return self.lemma(word) != word.lower()

    def _verb_or_none(self, noun: str) -> str | None:
        for spelling in chain([noun], possible_american_spellings(noun)):
            if spelling in self.verbs:
                return self.verbs[spelling]
        coined = possible_verbs(noun, PRODUCTIVE_SUFFIXES)
        if verb := next((verb for verb in coined if verb in self.known_verbs), None):
            return verb
        if (parts := PREFIXED.fullmatch(noun)) and (verb := self.verbs.get(parts[2])):
            return parts[1] + verb
        for ending, verb_ending in SURE_ENDINGS.items():
            if noun.endswith(ending) and noun.isalpha():
                return noun.removesuffix(ending) + verb_ending
        return None


def bundled_columns(name: str) -> list[list[str]]:
    """The columns of one of the bundled English tables, without its header."""
    text = gzip.decompress((ENGLISH / name).read_bytes()).decode()
    width = text.count("\t", 0, text.index("\n")) + 1
    cells = text.replace("\n", "\t").split("\t")
    return [cells[width + column : -1 : width] for column in range(width)]


def load_lexicon(path: Path | None = None) -> Lexicon:
    """The bundled lexicon, overridden by the user's NOMLEX file or table at `path`."""
    return _overridden(path, path.stat().st_mtime_ns) if path else _bundled()


@cache
def _bundled() -> Lexicon:
    return Lexicon({})


@lru_cache(maxsize=4)
def _overridden(path: Path, modified: int) -> Lexicon:
    from nomint.compounds.user_lexicon import read_noun_verbs

    return Lexicon(read_noun_verbs(path))
