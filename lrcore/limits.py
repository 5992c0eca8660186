"""Stated limits, which scale with the memory that this process may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from lrcore.errors import InputError

MB = 2**20
SETTING = "LRCORE_MEMORY_MB"
KEEP_SETTING = "LRCORE_KEEP_SECONDS"
MAX_COLUMNS = 5_000
MAX_CLASSES = 100
MAX_CROSSED = 6  # columns in one cross
MAX_CROSSED_CURVES = 3
MAX_EDGES = 200  # of one column's ranges
MAX_OPTIONS = 100  # in a column of lists

_MAX_FILE_BYTES = 200 * MB
_MAX_WEIGHTS = 10_000_000
_BYTES_PER_WEIGHT = 400  # the solver's vectors, the snapshots and the labels
_IDLE_PROCESS = 350 * MB  # Python, the libraries and the server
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


def _setting(name: str, unit: str, example: int) -> int | None:
    text = os.environ.get(name)
    if text and not (text.isdecimal() and int(text)):
        raise InputError(f"{name} must be a whole number of {unit}, such as {example}.")
    return int(text) if text else None


def budget() -> int:
    """Bytes that tables and fits may use in all."""
    megabytes = _setting(SETTING, "megabytes", 4000)
    return megabytes * MB if megabytes else _host_budget()


def keep_seconds() -> int:
    """How long the dashboard keeps the files of a visitor who has gone."""
    return _setting(KEEP_SETTING, "seconds", 600) or 1800


def max_file_bytes() -> int:
    share = budget() // 8
    return share if os.environ.get(SETTING) else min(share, _MAX_FILE_BYTES)


def max_unpacked_bytes() -> int:
    """For a workbook or a typed file, which holds its cells less tightly than text does."""
    return 2 * max_file_bytes()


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


def check_unpacked(size: int) -> None:
    check_size("Unpacked, this file is", size, max_unpacked_bytes())
