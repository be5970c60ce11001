"""Remember what was worked out about examples.

The site builds its examples anew for every run, so they are remembered by content.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from msgspec import msgpack

from nomint.examples import Example

T = TypeVar("T")

_known_checksums: ContextVar[dict[int, int]] = ContextVar("known_checksums")


@contextmanager
def unchanged(examples: Sequence[Example]) -> Iterator[None]:
    """A promise that the block does not edit these examples, so their content is read only once."""
    token = _known_checksums.set(dict(zip(map(id, examples), _checksums(examples), strict=True)))
    try:
        yield
    finally:
        _known_checksums.reset(token)


def remembered(
    examples: Sequence[Example],
    describe: Callable[[list[Example]], Iterable[T]],
    cache: dict[Hashable, T],
    limit: int,
    source: tuple[object, ...] = (),
) -> list[T]:
    """Calls `describe` once, on those not in `cache`. `source` is whatever else it depends on."""
    keys: list[Hashable] = [(source, checksum) for checksum in _checksums(examples)]
    found = {key: known for key in keys if (known := cache.get(key)) is not None}
    new = {key: each for key, each in zip(keys, examples, strict=True) if key not in found}
    for key, description in zip(new, describe(list(new.values())), strict=True):
        found[key] = cache[key] = description
    if len(cache) > limit:
        for oldest in list(cache)[:-limit]:
            cache.pop(oldest, None)
    return [found[key] for key in keys]


def _checksums(examples: Sequence[Example]) -> list[int]:
    known = _known_checksums.get({})
    sentences: dict[int, int] = {}

    def checksum(example: Example) -> int:
        sentence = example.sentence
        if sentence and id(sentence) not in sentences:
            # NumPy has strings of its own, which a caller may have put into the tokens.
            tokens = msgpack.encode(sentence.tokens, enc_hook=str)
            sentences[id(sentence)] = hash((sentence.text, tokens))
        words = example.head, example.modifier, example.verb
        return hash((sentences.get(id(sentence)), example.spans, words))

    return [known.get(id(example)) or checksum(example) for example in examples]
