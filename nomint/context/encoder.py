"""A converted model that reads text."""

import json
import math
import os
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache, lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nomint.context.cache import VectorCache
from nomint.context.conversion import SHAPE, read_tokenizer
from nomint.context.progress import progress
from nomint.context.windows import UNIT, Place, Windows
from nomint.errors import InputError

Span = tuple[str, int, int]
"""A sentence's text, and the code points at which some of its words start and end."""

ENCODING = "Encoding sentences"
# Only Linux tells which of the cores a process has been confined to.
_CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
THREADS = min(_CORES, 4)
# Fewer pieces at once waste time on fetching the weights, and more outgrow the processor's cache.
BATCH_PIECES = 200
SORTED_AT_ONCE = 5000

# A number is kept in one byte, on a scale that is fine near zero, where nearly all of them lie,
# and still reaches the few dimensions that go up to about 30.
_LEVELS = (np.sinh(np.arange(-128, 128) / 22) / 4).astype(np.float32)


def _to_bytes(vectors: NDArray[np.float32]) -> bytes:
    return (np.rint(np.arcsinh(vectors * 4) * 22) + 128).clip(0, 255).astype(np.uint8).tobytes()


class Cut(NamedTuple):
    """A window, cut into the pieces that the model knows."""

    window: str
    pieces: list[int]
    sizes: list[int]
    """How many of the pieces each word and sign has."""

    def by_unit(self, vectors: NDArray[np.float32]) -> NDArray[np.float32]:
        """One row for each word and sign: the mean over its pieces."""
        rows, start = [], 1
        for size in self.sizes:
            # A unit that has no piece of its own shares the one before it.
            end = min(start + size, len(vectors))
            rows.append(vectors[end - 1] if end - start <= 1 else vectors[start:end].mean(axis=0))
            start = end
        return np.array(rows)


class Encoder:
    """Only texts with the same number of pieces are read together.

    None is padded, so a vector never depends on what else was asked for.
    """

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        """With its revision, as `model@revision`."""
        self.folder = folder
        shape = json.loads((folder / SHAPE).read_bytes())
        self.dimensions: int = shape["dimensions"]
        self._most_pieces: int = shape["pieces"] - 2  # a mark stands at each end

    @property
    def title(self) -> str:
        model, _, revision = self.name.rpartition("@")
        return f"{model}, revision {revision[:7]}"

    def span_vectors(self, spans: Sequence[Span]) -> NDArray[np.float32]:
        """For each span, the mean vector of its words in their sentence. An empty one has zeros."""
        windows_of = lru_cache(64)(Windows)
        places = [windows_of(text).places(start, end) for text, start, end in spans]
        rows_by_window = defaultdict(list)
        for row, span in enumerate(places):
            for window, words in groupby(span, itemgetter(0)):
                rows_by_window[window].append((row, [at for _, at in words]))
        vectors = np.zeros((len(spans), self.dimensions), np.float32)
        # A span of a long sentence has several windows, and a sum depends on its order.
        in_several: dict[int, dict[Place, NDArray[np.float32]]] = defaultdict(dict)
        for window, packed in self.read(rows_by_window):
            units = np.frombuffer(packed, np.uint8).reshape(-1, self.dimensions)
            for row, ats in rows_by_window[window]:
                found = _LEVELS.take(units.take(ats, axis=0))
                if len(ats) == len(places[row]):
                    vectors[row] = found.sum(axis=0) / len(ats)
                else:
                    in_several[row].update(zip(((window, at) for at in ats), found, strict=True))
        for row, by_place in in_several.items():
            vectors[row] = np.mean([by_place[place] for place in places[row]], axis=0)
        return vectors

    def text_vectors(self, texts: Iterable[str]) -> dict[str, NDArray[np.float32]]:
        """The mean over all the pieces of each short text, as sentence encoders give it."""
        cuts = [Cut(text, self._pieces(text)[: self._most_pieces], []) for text in texts]
        return {
            cut.window: vectors.mean(axis=0)
            for batch in _by_length(cuts)
            for cut, vectors in zip(batch, self._run([cut.pieces for cut in batch]), strict=True)
        }

    def unread(self, texts: Iterable[str]) -> list[str]:
        """The windows of these sentences that the cache lacks."""
        places = (Windows(text).places(0, len(text)) for text in dict.fromkeys(texts))
        windows = dict.fromkeys(window for each in places for window, _ in each)
        with closing(VectorCache(self.folder)) as stored:
            return [window for window in windows if not stored.get(window)]

    def read(self, windows: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each window with its vectors as the cache keeps them, in no particular order."""
        with closing(VectorCache(self.folder)) as stored:
            unread = []
            for window in windows:
                if packed := stored.get(window):
                    yield window, packed
                else:
                    unread.append(window)
            for window, vectors in self._read_windows(unread):
                stored.put(window, packed := _to_bytes(vectors))
                yield window, packed

    def keep(self, read: Iterable[tuple[str, bytes]]) -> None:
        """Cache what `read` gave on another machine."""
        with closing(VectorCache(self.folder)) as stored:
            for window, packed in read:
                stored.put(window, packed)

    def _read_windows(self, windows: list[str]) -> Iterator[tuple[str, NDArray[np.float32]]]:
        """Each window with a row for each of its words and signs, in no particular order."""
        if not windows:
            return
        self._load()  # before the threads start, or each would load its own
        done = 0
        with (
            progress(ENCODING, len(windows)) as advance,
            ThreadPoolExecutor(THREADS) as threads,
        ):
            for first in range(0, len(windows), SORTED_AT_ONCE):
                batches = self._batches(windows[first : first + SORTED_AT_ONCE])
                # A few at a time, so that a cancelled job stops soon.
                for at in range(0, len(batches), 8 * THREADS):
                    advance(done)
                    for read in threads.map(self._read_batch, batches[at : at + 8 * THREADS]):
                        yield from read
                        done += len(read)

    def _batches(self, windows: list[str]) -> list[list[Cut]]:
        cuts = []
        pieces_by_unit = cache(self._pieces_by_unit)
        for window in windows:
            units = [pieces for chunk in window.split() for pieces in pieces_by_unit(chunk)]
            if sum(map(len, units)) > self._most_pieces:
                units = [pieces[: max(1, self._most_pieces // len(units))] for pieces in units]
            pieces = [piece for pieces in units for piece in pieces][: self._most_pieces]
            cuts.append(Cut(window, pieces, list(map(len, units))))
        return _by_length(cuts)

    def _read_batch(self, batch: list[Cut]) -> list[tuple[str, NDArray[np.float32]]]:
        read = self._run([cut.pieces for cut in batch])
        return [(cut.window, cut.by_unit(each)) for cut, each in zip(batch, read, strict=True)]

    def _pieces_by_unit(self, chunk: str) -> list[list[int]]:
        """The pieces of what stands between two spaces, shared out among its words and signs."""
        # The tokenizer gives no offsets, so count the pieces that each beginning of the chunk has.
        pieces = self._pieces(f" {chunk}")
        units, start = [], 0
        for unit in UNIT.finditer(chunk):
            beginning = chunk[: unit.end()]
            end = max(start, len(pieces if beginning == chunk else self._pieces(f" {beginning}")))
            units.append(pieces[start:end])
            start = end
        return units

    def _pieces(self, text: str) -> list[int]:
        tokenizer, _ = self._load()
        text = unicodedata.normalize("NFC", text).encode(errors="replace").decode()
        return list(
            tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids
        )

    def _run(self, texts: list[list[int]]) -> NDArray[np.float32]:
        tokenizer, model = self._load()
        first, last = tokenizer.encode("").ids
        marked = [[first, *pieces, last] for pieces in texts]
        return np.array(model.forward_batch(marked).last_hidden_state)

    def _load(self) -> tuple[Any, Any]:
        # The model's threads do not survive a fork, so each process loads its own.
        return _tokenizer_and_model(self.folder, os.getpid())


def _by_length(cuts: list[Cut]) -> list[list[Cut]]:
    """Batches in each of which all have the same number of pieces."""
    by_length = defaultdict(list)
    for cut in cuts:
        by_length[len(cut.pieces)].append(cut)
    return [
        alike[at : at + size]
        for length, alike in sorted(by_length.items())
        for size in [math.ceil(BATCH_PIECES / (length + 2))]
        for at in range(0, len(alike), size)
    ]


@cache
def _tokenizer_and_model(folder: Path, process: int) -> tuple[Any, Any]:
    import ctranslate2

    try:
        model = ctranslate2.Encoder(str(folder), inter_threads=THREADS, intra_threads=1)
    except RuntimeError as error:
        cause = f"the encoder is damaged ({error}). Delete this folder, and it is made again"
        raise InputError(cause, str(folder)) from error
    return read_tokenizer(folder), model
