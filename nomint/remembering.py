"""Remember what was worked out about examples.

The site builds its examples anew for every run, so they are remembered by content.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from msgspec import msgpack

from nomint.examples import Example

T = TypeVar("T")


def remembered(
    examples: Sequence[Example],
    describe: Callable[[list[Example]], Iterable[T]],
    cache: dict[Hashable, T],
    limit: int,
    source: tuple[object, ...] = (),
) -> list[T]:
    """Calls `describe` once, on those not in `cache`. `source` is whatever else it depends on."""
    sentences = {id(each.sentence): each.sentence for each in examples if each.sentence}
    contents = {
        key: hash((sentence.text, msgpack.encode(sentence.tokens)))
        for key, sentence in sentences.items()
    }
    keys: list[Hashable] = [
        (source, contents.get(id(each.sentence)), each.spans, each.head, each.modifier, each.verb)
        for each in examples
    ]
    found = {key: known for key in keys if (known := cache.get(key)) is not None}
    new = {key: each for key, each in zip(keys, examples, strict=True) if key not in found}
    for key, description in zip(new, describe(list(new.values())), strict=True):
        found[key] = cache[key] = description
    if len(cache) > limit:
        for oldest in list(cache)[:-limit]:
            cache.pop(oldest, None)
    return [found[key] for key in keys]
