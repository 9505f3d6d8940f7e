"""Running kernels over blocks of work, on Python threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice, pairwise
from threading import Lock
from typing import TypeVar

import numpy as np
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

from .types import Array

T = TypeVar("T")
R = TypeVar("R")

# Below this many tokens or entries, starting a thread costs more than it saves.
MIN_BLOCK = 1 << 17
# Above this many, one kernel call would keep Ctrl-C waiting.
MAX_BLOCK = 1 << 24


def map_threads(
    function: Callable[[T], R],
    items: Iterable[T],
    n_jobs: int | None,
    meanwhile: Callable[[], bool] | None = None,
) -> Iterator[R]:
    """Yield `function(item)` in order. Only the calling thread reads `items`, and not far ahead.

    It is one of the threads. While it waits it calls `meanwhile`, until that says that it had
    nothing to do, and then takes on items itself.
    """
    items = iter(items)
    first = list(islice(items, 2))
    n_threads = effective_n_jobs(n_jobs) if len(first) > 1 else 1
    if n_threads == 1:
        yield from map(function, chain(first, items))
        return
    pool, items = ThreadPoolExecutor(n_threads - 1), chain(first, items)
    running: deque[tuple[Future[R], T]] = deque()
    ahead = (8 if meanwhile else 2) * n_threads

    def take_one_on() -> bool:
        for place, (future, item) in enumerate(running):
            if future.cancel():
                running[place] = Future(), item
                running[place][0].set_result(function(item))
                return True
        return False

    try:
        while True:
            for item in islice(items, ahead - len(running)):
                running.append((pool.submit(function, item), item))
            if not running:
                return
            if running[0][0].done() or not ((meanwhile and meanwhile()) or take_one_on()):
                yield running.popleft()[0].result()
    finally:
        pool.shutdown(cancel_futures=True)


_thread_pools = cache(ThreadpoolController)
_limiting_blas = Lock()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS from starting threads of its own, which would spin beside ours.

    Of callers that overlap, only the first sets the limit. A second would take that limit for the
    original and put it back for good, and only the thread that set a limit is sure to lift it.
    """
    if not _limiting_blas.acquire(blocking=False):
        yield
        return
    try:
        with _thread_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        _limiting_blas.release()


def row_blocks(
    offsets: Array, n_jobs: int | None = 1, largest: int = MAX_BLOCK
) -> list[tuple[int, int]]:
    """Cut rows into ranges of about equal content: one a thread, or more if they are large."""
    n_rows, total = len(offsets) - 1, offsets.item(-1)
    if total <= MIN_BLOCK:
        return [(0, n_rows)]
    n_threads = min(effective_n_jobs(n_jobs), total // MIN_BLOCK)
    n_blocks = -(-total // (largest * n_threads)) * n_threads
    cuts = np.searchsorted(offsets, np.arange(1, n_blocks) * (total // n_blocks))
    return list(pairwise(sorted({0, *cuts.tolist(), n_rows})))


def map_rows(function: Callable[[int, int], R], offsets: Array, n_jobs: int | None) -> list[R]:
    """Call `function(start, stop)` on ranges that cover the rows."""
    blocks = row_blocks(offsets, n_jobs)
    if len(blocks) == 1:
        return [function(*blocks[0])]
    return list(map_threads(lambda block: function(*block), blocks, n_jobs))
