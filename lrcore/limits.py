"""Stated limits, and the one memory budget that everyone in this process shares."""

import gc
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil
import pyarrow as pa

from lrcore.errors import InputError

MB = 2**20
SETTING = "LRCORE_MEMORY_MB"
MAX_COLUMNS = 5_000
MAX_CLASSES = 100

_MAX_FILE_BYTES = 200 * MB
_MAX_WEIGHTS = 10_000_000
_BYTES_PER_WEIGHT = 400  # the solver's vectors, the snapshots and the labels
_IDLE_PROCESS = 350 * MB  # Python, the libraries and the server
_LIGHT_WORK = 16 * MB
_CGROUP_LIMITS = {"": "memory.max", "memory": "memory/memory.limit_in_bytes"}


def _container_limits() -> Iterator[int]:
    """Memory caps on this process's control group and its parents, which psutil doesn't see."""
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            if controller in _CGROUP_LIMITS:
                file = Path("/sys/fs/cgroup", _CGROUP_LIMITS[controller])
                for folder in (Path(group), *Path(group).parents):
                    with suppress(OSError, ValueError):
                        yield int((file.parent / folder.relative_to("/") / file.name).read_text())


@cache
def _host_budget() -> int:
    available = int(psutil.virtual_memory().available)
    caps = [cap - _IDLE_PROCESS for cap in _container_limits()]
    return max(64 * MB, int(0.7 * min([available, *caps])))


def budget() -> int:
    """Bytes that tables and fits may use in all."""
    chosen = os.environ.get(SETTING)
    if chosen and not (chosen.isdecimal() and int(chosen)):
        raise InputError(f"{SETTING} must be a whole number of megabytes, such as 4000.")
    return int(chosen) * MB if chosen else _host_budget()


def max_file_bytes() -> int:
    share = budget() // 8
    return share if os.environ.get(SETTING) else min(share, _MAX_FILE_BYTES)


def max_weights() -> int:
    """The most weights × classes in one model."""
    return min(_MAX_WEIGHTS, budget() // (2 * _BYTES_PER_WEIGHT))


class NoRoomError(InputError):
    """Refused for its size, and not for anything in it."""


def check_size(what: str, size: float, limit: float) -> None:
    if size > limit:
        raise NoRoomError(
            f"{what} {size / MB:,.0f} MB, and the limit here is {limit / MB:,.0f} MB. "
            f"Use fewer rows or columns, or raise {SETTING} on a machine with more memory."
        )


def check_file_size(size: int) -> None:
    check_size("This file is", size, max_file_bytes())


def _return_spare_memory(work: int) -> None:
    """Allocators keep freed memory for reuse, which is quick, but the budget counts it as free.

    So around work that is large for this host, it goes back. The system's pool is NumPy's too.
    """
    if work > budget() / 20:
        pa.default_memory_pool().release_unused()
        pa.system_memory_pool().release_unused()


class Ledger:
    """Who is using the budget: tables for as long as they live, and work while it runs."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._held: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
        self._working = 0
        self._inside = threading.local()

    def hold(self, owner: object, size: int) -> None:
        """Count `size` bytes against the budget until `owner` is released."""
        with self._changed:
            self._held[owner] = size

    def has_room(self, size: int) -> bool:
        """Whether `reserve` would succeed, once the work that is running has ended."""
        with self._changed:
            return size < _LIGHT_WORK or size <= self._free() + self._working

    @contextmanager
    def reserve(self, what: str, size: int) -> Iterator[None]:
        """Wait until `size` bytes are free, or refuse if waiting can't free them."""
        if size < _LIGHT_WORK or getattr(self._inside, "reserved", False):
            yield
            return
        check_size(f"{what} needs about", size, budget())
        with self._changed:
            self._changed.wait_for(lambda: not self._working or size <= self._free())
            if size > self._free():
                gc.collect()  # the tables of visitors who have left may only be waiting for this
            if size > self._free():
                raise NoRoomError(
                    f"{what} needs about {size / MB:,.0f} MB, and tables already open leave "
                    f"{max(0, self._free()) / MB:,.0f} MB. Try again in a few minutes, use a "
                    f"smaller table, or raise {SETTING}."
                )
            self._working += size
        self._inside.reserved = True
        try:
            _return_spare_memory(size)
            yield
        finally:
            _return_spare_memory(size)
            self._inside.reserved = False
            with self._changed:
                self._working -= size
                self._changed.notify_all()

    def _free(self) -> int:
        return budget() - sum(self._held.values()) - self._working


ledger = Ledger()
