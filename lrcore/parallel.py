"""Runs blocks of work on every core, with the same result on any number of cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
U = TypeVar("U")

_THREAD_NAME = "lrcore-worker"
_WORKERS = min(8, os.cpu_count() or 1)
_ITEMS_AHEAD = 4
_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads don't survive a fork."""
    return ThreadPoolExecutor(_WORKERS, _THREAD_NAME)


_blas = cache(ThreadpoolController)


def each(work: Callable[[T], U], items: Sequence[T], *, worthwhile: bool = True) -> list[U]:
    """`work` on every item, in order. Nested calls run in place, so the pool can't deadlock."""
    nested = threading.current_thread().name.startswith(_THREAD_NAME)
    if len(items) < 2 or nested or not worthwhile:
        return [work(item) for item in items]
    return list(_pool(os.getpid()).map(work, items))


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, none of them None, made on another thread while the caller uses them."""
    with ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(next, items, None) for _ in range(_ITEMS_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS's threads from competing with ours.

    The limit is process-wide and fits may overlap, so the first in sets it and the last out
    lifts it.
    """
    global _blas_users
    with _lock:
        if _blas_users == 0:
            _blas_limit.enter_context(_blas().limit(limits=1, user_api="blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.close()
