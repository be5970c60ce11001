"""What is known of a language's words before any training."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nomint.examples import Example


class Dictionary:
    """This one knows nothing, and serves every language that has none of its own."""

    def lemma(self, word: str) -> str:
        return word.strip().lower()

    def noun_classes(self, lemma: str) -> Sequence[str]:
        return ()

    def verb_classes(self, verb: str) -> Sequence[str]:
        return ()

    def usage(self, examples: Sequence[Example]) -> dict[str, NDArray[np.float32]]:
        """How a large corpus uses each example's words, as blocks of numbers by name."""
        return {}

    def vectors_title(self) -> str:
        """The source of `vectors`, or empty where there is none or it cannot be had."""
        return ""

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A vector for each word or phrase, out of context."""
        return np.zeros((len(texts), 0), np.float32)
