"""Long work runs on its own thread, so that a click or a page switch doesn't lose it."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar, cast

from lrcore.errors import InputError
from lrcore.solvers.solve import Monitor

T = TypeVar("T")


class Job(Generic[T]):
    """`key` says what the work is for, so that a result is never taken for another's."""

    def __init__(self, key: Hashable, work: Callable[[Monitor], T]) -> None:
        self.key = key
        self.monitor = Monitor()
        self.done = threading.Event()
        self._result: T | None = None
        self._error: Exception | None = None
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[[Monitor], T]) -> None:
        try:
            self._result = work(self.monitor)
        except InputError as error:
            self._error = InputError(str(error))  # without the frames, which hold the data
        except Exception as error:
            self._error = error
        finally:
            self.done.set()

    def stop(self) -> None:
        self.monitor.interrupt.set()

    @property
    def failed(self) -> bool:
        return self._error is not None

    def result(self) -> T:
        self.done.wait()
        if self._error is not None:
            raise self._error
        return cast(T, self._result)
