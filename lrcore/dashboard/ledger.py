"""The one memory budget that all visitors share."""

import ctypes
import gc
import platform
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import pyarrow as pa

from lrcore.limits import MB, SETTING, NoRoomError, budget, check_size

_LIGHT_WORK = 16 * MB
_PATIENCE = 30  # seconds, after which the work in the way may be that of a visitor who has left


def _return_spare_memory(work: int) -> None:
    """Allocators keep freed memory for reuse, which is quick, but the budget counts it as free.

    So around work that is large for this host, it goes back.
    """
    if work > budget() / 20:
        _release_unused()


def _release_unused() -> None:
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # NumPy's allocator, which Arrow can't be made to trim
        ctypes.CDLL(None).malloc_trim(0)


def clear_up() -> None:
    """Free all that a released visit held, and hand back what the allocators will part with."""
    gc.collect()
    _release_unused()


class Spare(Protocol):
    def release(self) -> None: ...


class Ledger:
    """Who is using the budget: tables for as long as they live, and work while it runs."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._held: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
        self._spare: weakref.WeakKeyDictionary[Spare, tuple[bool, int]] = (
            weakref.WeakKeyDictionary()
        )
        self._working = 0

    def hold(self, owner: object, size: int) -> None:
        """Count `size` bytes against the budget until `owner` is released."""
        with self._changed:
            self._held[owner] = size

    def held_by(self, *owners: object) -> int:
        with self._changed:
            return sum(self._held.get(owner, 0) for owner in owners if owner is not None)

    def offer(self, spare: Spare, size: int, *, first: bool = False) -> None:
        """It may be released to free `size` bytes. What can be worked out again goes `first`."""
        with self._changed:
            self._spare[spare] = first, size

    def withdraw(self, spare: Spare) -> None:
        with self._changed:
            self._spare.pop(spare, None)

    def make_room(self, size: int) -> None:
        """Release what is on offer, the oldest first, until `size` bytes are free."""
        with self._changed:
            for spare in sorted(self._spare, key=lambda each: not self._spare[each][0]):
                if size <= self._free():
                    break
                del self._spare[spare]
                self._held.pop(spare, None)
                spare.release()
                gc.collect()

    def has_room(self, size: int) -> bool:
        """Whether `reserve` would succeed, once the work that is running has ended."""
        with self._changed:
            return size < _LIGHT_WORK or size <= self._free() + self._working + self._on_offer()

    @contextmanager
    def reserve(self, what: str, size: int) -> Iterator[None]:
        """Wait until `size` bytes are free, or refuse if waiting can't free them."""
        if size < _LIGHT_WORK:
            yield
            return
        check_size(f"{what} needs about", size, budget())
        with self._changed:
            while not self._changed.wait_for(
                lambda: not self._working or size <= self._free(), _PATIENCE
            ):
                self.make_room(size)
            if size > self._free():
                gc.collect()  # the tables of visitors who have left may only be waiting for this
            if size <= self._free() + self._on_offer():  # or someone would lose theirs for nothing
                self.make_room(size)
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

    def _on_offer(self) -> int:
        return sum(size for _, size in self._spare.values())

    def _free(self) -> int:
        return budget() - sum(self._held.values()) - self._working


shared = Ledger()
