"""Long work runs on its own thread, so that a click or a page switch doesn't lose it."""

import copy
import itertools
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from lrcore.dashboard import ledger
from lrcore.errors import InputError
from lrcore.solvers.solve import Monitor

T = TypeVar("T")

MOST_SHELVED = 6
_serial = itertools.count()


class Job(Generic[T]):
    """`key` says what the work is for, so that a result is never taken for another's.

    With a `size`, in bytes, the result is worth keeping for when its key comes back.
    """

    def __init__(self, key: Hashable, work: Callable[[Monitor], T], size: int = 0) -> None:
        self.key = key
        self.size = size
        self.serial = next(_serial)
        self.monitor = Monitor()
        self.done = threading.Event()
        self._result: T | None = None
        self._error: Exception | None = None
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Monitor], T]) -> None:
        try:
            self._result = work(self.monitor)
        except InputError as error:
            self._error = copy.copy(error)  # without the frames, which hold the data
        except Exception as error:
            self._error = error
        finally:
            self.done.set()

    def stop(self) -> None:
        if not self.done.is_set():
            self.monitor.interrupt.set()

    @property
    def is_abandoned(self) -> bool:
        """Whether it was told to stop, and has left nothing to show yet."""
        return self.monitor.interrupt.is_set() and (self.failed or not self.done.is_set())

    @property
    def failed(self) -> bool:
        return self._error is not None

    def result(self) -> T:
        self.done.wait()
        if self._error is not None:
            raise self._error
        return cast(T, self._result)


@dataclass(eq=False)
class _Shelved:
    name: str
    job: Job[Any] | None

    def release(self) -> None:
        self.job = None


class Shelf:
    """The latest results whose settings are no longer in force, for as long as there is room."""

    def __init__(self) -> None:
        self._shelved: list[_Shelved] = []

    def put(self, name: str, job: Job[Any]) -> None:
        if job.size and job.done.is_set() and not job.failed:
            shelved = _Shelved(name, job)
            ledger.shared.hold(shelved, job.size)
            ledger.shared.offer(shelved, job.size, first=True)
            self._shelved = [*self._shelved, shelved][-MOST_SHELVED:]

    def take(self, name: str, key: Hashable) -> Job[Any] | None:
        for shelved in self._shelved:
            if shelved.name == name and (job := shelved.job) and job.key == key:
                self._shelved.remove(shelved)
                return job
        return None
