"""Thread pools, garbage collector control and caching, with bounded use of CPU and memory."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

_THREAD_COUNT = min(os.cpu_count() or 1, 4)  # More threads would only contend for the GIL.


def map_in_threads[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `function(item)` for each of `items` in order, with few items pending so that memory stays bounded.

    Threads help because NumPy and Arrow release the GIL for most of a chunk's processing time.
    """
    with ThreadPoolExecutor(_THREAD_COUNT) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * _THREAD_COUNT:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def prefetch_items[Item](items: Iterator[Item]) -> Iterator[Item]:
    """Yield `items`, producing the next one in a background thread. An item that is None ends the iteration."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(next, items, None)
        while (item := future.result()) is not None:
            future = pool.submit(next, items, None)
            yield item


@contextmanager
def set_gc_threshold(threshold: int = 200_000) -> Iterator[None]:
    """Temporarily set the garbage collector's `threshold`; 0 disables collection.

    Use it for code that retains most objects that it allocates, which the collector would traverse repeatedly.
    """
    previous_thresholds = gc.get_threshold()
    gc.set_threshold(threshold)
    try:
        yield
    finally:
        gc.set_threshold(*previous_thresholds)


class _BoundedCache[Key, Result](dict[Key, Result]):
    def __init__(self, function: Callable[[Key], Result], max_size: int) -> None:
        self._function, self._max_size = function, max_size

    def __missing__(self, key: Key) -> Result:
        if len(self) >= self._max_size:
            self.clear()
        result = self[key] = self._function(key)
        return result


def memoize_function[Key, Result](
    function: Callable[[Key], Result], max_size: int = 100_000
) -> Callable[[Key], Result]:
    """Cache `function`, clearing the cache at `max_size`. A hit is one lookup, without `lru_cache`'s overhead."""
    return _BoundedCache(function, max_size).__getitem__
