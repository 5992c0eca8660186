"""Interleaved timing, peak memory, and the table that results are printed in."""

import multiprocessing
import statistics
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import psutil

MB = 2**20
_SECONDS_EACH = 2.0


def race(contestants: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Median seconds, taking turns: at least three rounds, and more for quick work."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for lap in range(101):
        if lap >= 3 and max(map(sum, times.values())) > _SECONDS_EACH:
            break
        for name, work in contestants.items():
            began = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - began)
            # BLAS and OpenMP threads spin for a while after their work, at the next one's cost.
            time.sleep(min(0.2, times[name][-1]))
    return {name: statistics.median(own) for name, own in times.items()}


def peak_of(process: psutil.Process, work: Callable[[], object]) -> int:
    """The most resident memory that `process` has while `work` runs."""
    peak, done = process.memory_info().rss, threading.Event()

    def watch() -> None:
        nonlocal peak
        try:
            while not done.wait(0.002):
                peak = max(peak, process.memory_info().rss)
        except psutil.NoSuchProcess:
            pass

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        work()
    finally:
        done.set()
        watcher.join()
    return int(peak)


def peak_memory(prepare: Callable[..., Callable[[], object]], *arguments: Any) -> tuple[int, int]:
    """In a new process: resident bytes after `prepare`, and at the peak of the work it returns."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, prepare, arguments).result()


def _measure(prepare: Callable[..., Callable[[], object]], arguments: Any) -> tuple[int, int]:
    work, process = prepare(*arguments), psutil.Process()
    return process.memory_info().rss, peak_of(process, work)


def seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def heading(title: str) -> None:
    print(f"\n## {title}\n\n| Work | lrcore | Compared with | Ratio |\n|{'---|' * 4}", flush=True)


def row(work: str, ours: str, theirs: str, ratio: float) -> None:
    print(f"| {work} | {ours} | {theirs} | {ratio:.3g}× |", flush=True)


def against_fastest(work: str, times: Mapping[str, float]) -> None:
    peer = min((name for name in times if name != "lrcore"), key=times.__getitem__)
    ours = times["lrcore"]
    row(work, seconds(ours), f"{peer}, {seconds(times[peer])}", times[peer] / ours)


def agree(what: str, gap: float, tolerance: float) -> None:
    if not gap <= tolerance:
        raise SystemExit(
            f"The answers differ on {what}: by {gap:.3g}, where {tolerance:g} is allowed."
        )
