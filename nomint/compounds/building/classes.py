"""The class tables: each noun's WordNet and Roget classes, and each verb's WordNet profile."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from nomint.compounds.tuples import WORD

NOUN_COLUMNS = ("noun", "wordnet", "roget", "kinds")
VERB_COLUMNS = ("verb", "kinds")
# A hypernym is a kind worth naming when it is over this many nouns' first senses.
KIND_SIZE = 120
ROGET_HEAD = re.compile(r"^\s*#?(\d+[a-z]?)\.\s(?=[^\n]*(?:\n[^\n]+){0,4}?--\s*N\.)", re.MULTILINE)
ROGET_OTHER_PARTS = re.compile(r"(?:^|\s)(?:V|Adj|Adv|Phr|Int)\.\s")
# WordNet's sentence frames, by what follows the verb.
FRAMES = {
    "thing_intransitive": {1, 4},
    "person_intransitive": {2, 22, 27},
    "thing_transitive": {10, 11},
    "person_acts_on_thing": {8, 15, 16, 19, 21, 31},
    "person_acts_on_person": {9, 14, 17, 18, 20, 24, 30},
    "clausal": {26, 28, 29, 33},
}


def noun_class_rows(wordnet: Any, roget_text: str) -> Iterator[tuple[str, str, str, str]]:
    roget = roget_heads(roget_text)
    senses = {
        noun: _senses(wordnet, noun, "n")
        for noun in filter(WORD.fullmatch, wordnet.all_lemma_names("n"))
    }
    above = {
        synset: {ancestor for path in synset.hypernym_paths() for ancestor in path}
        for synset in {synset for weighted in senses.values() for synset in weighted}
    }
    sizes = Counter(kind for weighted in senses.values() for kind in above[next(iter(weighted))])
    for noun in sorted(senses.keys() | roget.keys()):
        hypernyms = set()
        kinds: defaultdict[str, float] = defaultdict(float)
        for synset, share in senses.get(noun, {}).items():
            hypernyms.update(synset.hypernyms() + synset.instance_hypernyms())
            kinds[synset.lexname()] += share
            for kind in above[synset]:
                if KIND_SIZE <= sizes[kind] < len(senses) / 2:
                    kinds[kind.name()] += share
        classes = " ".join(sorted(str(synset.offset()) for synset in hypernyms))
        yield noun, classes, " ".join(sorted(roget.get(noun, ()))), _written(kinds)


def verb_class_rows(wordnet: Any) -> Iterator[tuple[str, str]]:
    for verb in sorted(filter(WORD.fullmatch, wordnet.all_lemma_names("v"))):
        kinds: defaultdict[str, float] = defaultdict(float)
        for synset, share in _senses(wordnet, verb, "v").items():
            kinds[synset.lexname()] += share
            for name, frames in FRAMES.items():
                if frames.intersection(synset.frame_ids()):
                    kinds[name] += share
        yield verb, _written(kinds)


def roget_heads(text: str) -> dict[str, set[str]]:
    """The numbered heads under which each one-word noun is listed, in Gutenberg's 1911 edition."""
    heads = defaultdict(set)
    _, *parts = ROGET_HEAD.split(text)
    for number, entry in zip(parts[::2], parts[1::2], strict=True):
        nouns = ROGET_OTHER_PARTS.split(re.split(r"--\s*N\.", entry, maxsplit=1)[-1])[0]
        nouns = re.sub(r"\[[^\]]*\]|\([^)]*\)|&c[^,;]*|[|!†^]", "", nouns)
        for phrase in re.split(r"[,;.]", nouns):
            if WORD.fullmatch(word := phrase.strip().lower()):
                heads[word].add(number)
    return heads


def _senses(wordnet: Any, word: str, part: str) -> dict[Any, float]:
    """Each sense's share of the word's uses, from tagged counts and else from sense order."""
    lemmas = wordnet.lemmas(word, part)
    weights = {lemma.synset(): lemma.count() + 1 / rank for rank, lemma in enumerate(lemmas, 1)}
    return {synset: weight / sum(weights.values()) for synset, weight in weights.items()}


def _written(kinds: dict[str, float]) -> str:
    """`kind:tenths` for each kind that has a tenth of the word's uses."""
    tenths = {kind: round(10 * share) for kind, share in sorted(kinds.items())}
    return " ".join(f"{kind}:{share}" for kind, share in tenths.items() if share)
