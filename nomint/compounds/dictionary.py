"""The English word classes, counts and vectors, for the models that any English scheme gets."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nomint.compounds.classes import noun_kinds, verb_kinds
from nomint.compounds.features import count_blocks, profile_blocks
from nomint.compounds.knowledge import Knowledge
from nomint.compounds.lexicon import load_lexicon
from nomint.compounds.vectors import TITLE, load_encoder
from nomint.context.dictionary import Dictionary
from nomint.examples import Example

USUAL_SHARE = 0.4
"""A word belongs to a class that has at least this share of its uses."""
HEAD_BLOCKS = ("head profile", "head roles", "transitivity")
DEPENDENT_BLOCKS = ("modifier profile", "modifier roles", "paraphrase counts", "fit")


class EnglishDictionary(Dictionary):
    def lemma(self, word: str) -> str:
        return load_lexicon().lemma(word)

    def noun_classes(self, lemma: str) -> Sequence[str]:
        return _usual(noun_kinds(lemma) or noun_kinds(lemma.rpartition(" ")[2]))

    def verb_classes(self, verb: str) -> Sequence[str]:
        return _usual(verb_kinds(verb))

    def usage(self, examples: Sequence[Example]) -> dict[str, NDArray[np.float32]]:
        knowledge = Knowledge()
        words = list(map(knowledge.words_of, examples))
        blocks = count_blocks(words, knowledge.table) | profile_blocks(words, knowledge.table)
        for name in DEPENDENT_BLOCKS:
            blocks[name][[not each.modifier for each in words]] = 0
        return {name: blocks[name].astype(np.float32) for name in HEAD_BLOCKS + DEPENDENT_BLOCKS}

    def vectors_title(self) -> str:
        return TITLE if load_encoder() else ""

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        encoder = load_encoder()
        return encoder.vectors(texts) if encoder else super().vectors(texts)


def _usual(shares: dict[str, float]) -> list[str]:
    return [kind for kind, share in shares.items() if share >= USUAL_SHARE]
