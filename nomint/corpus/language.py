"""Guess whether a text or a corpus is English or Spanish, where the user has not said."""

import re
from pathlib import Path

from nomint.corpus.detection import ANCORA
from nomint.corpus.formats import ENGLISH_ONLY, corpus_members
from nomint.corpus.text import opening

# Words that the other language does not borrow, as English does `de` and `en`.
COMMON_WORDS = {
    "en": re.compile(r"\b(?:[Tt]he|of|and|with|to|is|was|that|for)\b"),
    "es": re.compile(r"\b(?:el|la|los|las|que|del|una|por|para|se)\b"),
}


def language_of(text: str) -> str:
    """`en` or `es`. With nothing to go by, as in a bare compound, it is `en`."""
    return max(COMMON_WORDS, key=lambda code: len(COMMON_WORDS[code].findall(text)))


def likely_language(corpus: Path | str) -> str:
    """By the opening of its first file. A table of items is no corpus, and is refused."""
    for member, found in corpus_members(corpus):
        if found.name in ENGLISH_ONLY:
            return "en"
        return "es" if found == ANCORA else language_of(opening(member))
    return "en"
