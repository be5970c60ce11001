"""Vectors of words out of context, from a small sentence encoder."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nomint.context import encoder as context
from nomint.context.loading import find_encoder

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
TITLE = f"{ENCODER}, revision {REVISION[:7]}"
DIMENSIONS = 384
REMEMBERED = 50_000


class Encoder:
    def __init__(self, encoder: context.Encoder) -> None:
        self._encoder = encoder
        self._known: dict[str, NDArray[np.float32]] = {}

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector per text."""
        # Replaced and not emptied, since another thread may be reading it.
        known = self._known = self._known if len(self._known) < REMEMBERED else {}
        means = self._encoder.text_vectors({text for text in texts if text not in known})
        known |= {text: mean / np.linalg.norm(mean) for text, mean in means.items()}
        return np.array([known[text] for text in texts], np.float32).reshape(-1, DIMENSIONS)


_loaded: dict[str, Encoder] = {}


def load_encoder() -> Encoder | None:
    """The encoder, or None, with a warning, where it is neither on disk nor within reach."""
    found = find_encoder(f"{ENCODER}@{REVISION}", depth=1)
    return _loaded.setdefault(found.name, Encoder(found)) if found else None
