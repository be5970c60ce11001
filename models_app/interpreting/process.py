"""The process that interprets text for one web process.

In the web process itself, a model would hold Python's lock while a judge's label waited for it.
A Celery task would write the text to the database or the broker, and it is not to be stored.
"""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any, TypeVar

from nomint.errors import InputError

# Each one holds a thread of the web process, which must have some left for judges.
MOST_WAITING = 4

T = TypeVar("T")

_places = threading.BoundedSemaphore(MOST_WAITING)
_changing = threading.Lock()
_pool: ProcessPoolExecutor | None = None


class TooManyTexts(InputError):
    """Too many texts are waiting."""


class _Daemons(SpawnContext):
    """A web process that is told to stop would wait for any other kind of child."""

    def Process(self, **options: Any) -> SpawnProcess:  # type: ignore[override]
        return SpawnProcess(daemon=True, **options)


def ask(function: Callable[..., T], *arguments: Any) -> T:
    """Calls the function in that process, which is started if need be."""
    if not _places.acquire(blocking=False):
        raise TooManyTexts("Several other texts are being interpreted. Try again in a moment.")
    try:
        return _running().submit(function, *arguments).result()
    except BrokenProcessPool as error:
        stop()
        raise InputError(
            "The process that interprets text has ended, perhaps for lack of memory. Try again."
        ) from error
    finally:
        _places.release()


def warm_up(function: Callable[..., object], *arguments: Any) -> None:
    """Starts the process with this call, unless it is running. It does not wait."""
    if _pool is None:
        _running().submit(function, *arguments)


def stop() -> None:
    global _pool
    with _changing:
        if _pool:
            _pool.shutdown(wait=False)
        _pool = None


def _running() -> ProcessPoolExecutor:
    global _pool
    with _changing:
        _pool = _pool or ProcessPoolExecutor(1, _Daemons(), _begin)
        return _pool


def _begin() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    # Pages come first when cores are scarce.
    os.nice(5)
    threading.Thread(target=end_with_parent, daemon=True).start()
