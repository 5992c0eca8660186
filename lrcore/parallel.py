"""Runs blocks of work on every core, with the same result on any number of cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import pyarrow as pa
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
U = TypeVar("U")

_THREAD_NAME = "lrcore-worker"
_MOST_THREADS = 8
MANY_ROWS = 10_000  # with fewer, handing work to threads costs more than it saves
_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


def thread_count() -> int:
    """joblib knows a container's quota, and Arrow a parent's limit in OMP_NUM_THREADS."""
    from joblib import cpu_count  # slow to import, and a small table never needs it

    return min(_MOST_THREADS, cpu_count(), pa.cpu_count())


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since threads don't survive a fork."""
    return ThreadPoolExecutor(thread_count(), _THREAD_NAME)


_blas = cache(ThreadpoolController)


def each(work: Callable[[T], U], items: Sequence[T], *, rows: int = MANY_ROWS) -> list[U]:
    """`work` on every item, in order, on threads unless the job has few `rows`.

    Nested calls run in place, so the pool can't deadlock.
    """
    nested = threading.current_thread().name.startswith(_THREAD_NAME)
    if len(items) < 2 or nested or rows < MANY_ROWS:
        return [work(item) for item in items]
    return list(_pool(os.getpid()).map(work, items))


def each_column(work: Callable[[T], U], columns: Sequence[T], rows: int) -> list[U]:
    """For a few quick passes over each column, which pay for threads only with far more rows."""
    return each(work, columns, rows=rows // 6)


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
