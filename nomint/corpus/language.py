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
    """`en` or `es`. Bare compounds are English, even `la riots`, so pairs of words do not count."""
    stretches = re.split(r"[,;\t\r\n]", text)
    return _by_common_words(" ".join(each for each in stretches if len(each.split()) > 2))


def likely_language(corpus: Path | str) -> str:
    """By the opening of its first file. A table of items is no corpus, and is refused."""
    for member, found in corpus_members(corpus):
        if found.name in ENGLISH_ONLY:
            return "en"
        if found == ANCORA:
            return "es"
        text = opening(member)
        return language_of(text) if found.kind == "raw" else _by_common_words(text)
    return "en"


def _by_common_words(text: str) -> str:
    return max(COMMON_WORDS, key=lambda code: len(COMMON_WORDS[code].findall(text)))
