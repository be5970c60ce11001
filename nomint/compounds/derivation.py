"""The suffixes that make nouns of English verbs."""

import re
from collections.abc import Iterator

# A suffix, and the endings that the verb may have had in its place. The longest come first.
SUFFIXES = {
    "ification": ("ify",),
    "ization": ("ize",),
    "isation": ("ise", "ize"),
    "ication": ("icate", "y"),
    "ation": ("ate", "e", ""),
    "ition": ("e", "", "ish", "ite", "it"),
    "ssion": ("ss", "t", "de", "ed"),
    "rsion": ("rse", "rt"),
    "sion": ("se", "de", "d"),
    "tion": ("t", "te", "e"),
    "ment": ("", "e"),
    "ance": ("", "e", "ate"),
    "ence": ("", "e"),
    "ancy": ("", "e", "ate"),
    "ency": ("", "e"),
    "ing": ("e", ""),
    "ant": ("", "e", "ate"),
    "ent": ("", "e"),
    "ure": ("e", ""),
    "ice": ("e", "ise"),
    "age": ("", "e"),
    "ist": ("", "e", "ize"),
    "ery": ("er", "", "e"),
    "al": ("e", ""),
    "er": ("e", ""),
    "or": ("e", ""),
    "ee": ("e", "", "ate"),
}
AGENT_SUFFIXES = frozenset({"er", "or", "ant", "ent", "ist"})
CONVERSION = "none"
IRREGULAR = "other"


def possible_verbs(noun: str, suffixes: tuple[str, ...] = tuple(SUFFIXES)) -> Iterator[str]:
    """The verbs that could give `noun` by a regular rule, whether or not they exist."""
    for suffix in suffixes:
        stem = noun.removesuffix(suffix)
        if stem != noun and len(stem) > 1:
            yield from (stem + ending for ending in SUFFIXES[suffix])
            if re.search(r"([^aeiou])\1$|ick$", stem):
                yield stem[:-1]
            if stem.endswith("i"):
                yield stem[:-1] + "y"


def suffix_of(noun: str, verb: str) -> str:
    if noun == verb:
        return CONVERSION
    if noun.endswith("ion"):
        return "ion"
    return next((suffix for suffix in SUFFIXES if noun.endswith(suffix)), IRREGULAR)
