"""Find compounds in tagged sentences, and find a table row's compound in its sentence."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from nomint.compounds.lexicon import Lexicon
from nomint.compounds.tuples import NOUN_TAGS, WORD
from nomint.corpus.model import Sentence
from nomint.examples import Example

TEXT_WORD = re.compile(r"\w+(?:[-'’.&]\w+)*")
INNER_HYPHEN = re.compile(r"(?<=\w)[-‐‑]\w")


def compounds_in(sentence: Sentence, lexicon: Lexicon) -> Iterator[Example]:
    """Lauer's heuristic: two common nouns with no noun on either side, the second deverbal."""
    for is_noun, run in groupby(sentence.tokens, lambda token: token.upos in NOUN_TAGS):
        nouns = list(run)
        if not is_noun or len(nouns) != 2 or not all(WORD.fullmatch(noun.form) for noun in nouns):
            continue
        if _splits_a_word(sentence.text, nouns[0].start, nouns[1].end):
            continue
        modifier, head = ((noun.lemma or lexicon.lemma(noun.form)).lower() for noun in nouns)
        # Taggers often take a sentence's first word for a name, because of its capital.
        if nouns[0].upos == "PROPN" and nouns[0] is sentence.tokens[0] and nouns[0].form.istitle():
            modifier = lexicon.lemma(modifier)
            is_common = modifier in lexicon.verbs
        else:
            is_common = nouns[0].upos == "NOUN"
        if not is_common or nouns[1].upos != "NOUN":
            continue
        if verb := lexicon.verb_of(head):
            yield Example(head, modifier, verb, sentence, nouns[0].start, nouns[1].end)


def _splits_a_word(text: str, start: int, end: int) -> bool:
    """Treebanks and the parser cut words at hyphens, but `long-term plan` has no `term plan`."""
    return bool(INNER_HYPHEN.match(text, end) or (start and INNER_HYPHEN.match(text, start - 1)))


def find_span(example: Example, text: str, lexicon: Lexicon) -> tuple[int, int]:
    """Where the compound first stands in `text`, in any number or case, or (0, 0)."""
    wanted = [lexicon.lemma(example.modifier), lexicon.lemma(example.head)]
    # The second pattern takes hyphenated words apart, as in `anti-tax protest`.
    for pattern in (TEXT_WORD, r"\w+"):
        for first, second in pairwise(re.finditer(pattern, text)):
            between = text[first.end() : second.start()]
            if between.strip() in ("", "-") and wanted == [
                lexicon.lemma(first[0]),
                lexicon.lemma(second[0]),
            ]:
                return first.start(), second.end()
    literal = rf"(?<!\w){re.escape(example.modifier)}\w*\W+{re.escape(example.head)}\w*"
    found = re.search(literal, text, re.IGNORECASE)
    return found.span() if found else (0, 0)
