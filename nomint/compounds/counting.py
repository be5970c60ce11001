"""Count whole corpora, shard by shard, in one process or several."""

import tempfile
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

from threadpoolctl import threadpool_limits

from nomint.compounds.shards import SHARD_BYTES, ShardCount, count_shard, split_corpus


def count_corpora(
    paths: Sequence[Path],
    language: str = "en",
    workers: int = 1,
    on_progress: Callable[[int], object] = lambda words: None,
    shard_bytes: int = SHARD_BYTES,
) -> ShardCount:
    """The counts, with words seen once still in. They do not depend on the number of workers."""
    total = ShardCount(Counter(), 0)
    with tempfile.TemporaryDirectory(prefix="nomint-count-") as scratch:
        shards = (
            shard
            for path in paths
            for shard in split_corpus(path, Path(tempfile.mkdtemp(dir=scratch)), shard_bytes)
        )
        for part in _counted(shards, language, workers):
            total.counts.update(part.counts)
            total.words += part.words
            on_progress(total.words)
    return total


def _counted(shards: Iterable[Path], language: str, workers: int) -> Iterator[ShardCount]:
    if workers == 1:
        yield from (_count_and_delete(shard, language) for shard in shards)
        return
    pool = ProcessPoolExecutor(workers)
    running: deque[Future[ShardCount]] = deque()
    try:
        for shard in shards:
            running.append(pool.submit(_count_and_delete, shard, language))
            # Cut only a little ahead of the workers, so that the corpus is never copied whole.
            if len(running) > 2 * workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)
    finally:
        pool.shutdown(cancel_futures=True)


def _count_and_delete(shard: Path, language: str) -> ShardCount:
    # The parser's matrices are too small to gain from threads, which would fight the workers.
    with threadpool_limits(1):
        counted = count_shard(shard, language)
    shard.unlink()
    return counted
