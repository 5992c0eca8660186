"""The one memory budget that all visitors share."""

import gc
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from lrcore.limits import MB, SETTING, NoRoomError, budget, check_size

_LIGHT_WORK = 16 * MB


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
        if size < _LIGHT_WORK:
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
        try:
            _return_spare_memory(size)
            yield
        finally:
            _return_spare_memory(size)
            with self._changed:
                self._working -= size
                self._changed.notify_all()

    def _free(self) -> int:
        return budget() - sum(self._held.values()) - self._working


shared = Ledger()
