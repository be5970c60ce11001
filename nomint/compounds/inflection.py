"""The regular spelling rules of English nouns and verbs."""

import re
from collections.abc import Iterator

PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))
BRITISH_SPELLINGS = (
    (r"(?<=\w{3})is(?=ation$|e$|er$|ing$|ement$)", "iz"),
    (r"ys(?=e$|er$|ing$)", "yz"),
    (r"(?<=\w{2})our", "or"),
    (r"(?<=[bt])re$", "er"),
    (r"(?<=\w)ence$", "ense"),
    (r"ll(?=er$|or$|ing$)", "l"),
    (r"ogue$", "og"),
    (r"mme$", "m"),
    (r"(?<=\w)l(?=ment$)", "ll"),
    (r"gement$", "gment"),
)


def possible_singulars(word: str) -> Iterator[str]:
    for plural, singular in PLURAL_ENDINGS:
        if word.endswith(plural) and not word.endswith("ss"):
            yield word.removesuffix(plural) + singular


def possible_american_spellings(word: str) -> Iterator[str]:
    for pattern, replacement in BRITISH_SPELLINGS:
        if (respelt := re.sub(pattern, replacement, word)) != word:
            yield respelt


def with_s(word: str) -> str:
    """A regular plural, or a verb's third person."""
    if re.search(r"(s|x|z|ch|sh)$", word):
        return word + "es"
    return word[:-1] + "ies" if re.search(r"[^aeiou]y$", word) else word + "s"


def third_person(verb: str) -> str:
    return {"be": "is", "have": "has", "do": "does", "go": "goes"}.get(verb) or with_s(verb)
