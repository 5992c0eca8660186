"""Drives a solver: records its history and decides when, and how, it has ended."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lrcore.arrays import Floats
from lrcore.solvers.objective import Point

Stop = Literal["converged", "iteration-limit", "diverged", "separated", "stopped"]

MOST_SNAPSHOTS = 40
_SNAPSHOT_BYTES = 2**25
_RUNAWAY_LOSS = 1e100


@dataclass(eq=False)
class Run:
    """One solver's path. Another thread may read `history` while it grows."""

    point: Point
    # For each iteration: loss, accuracy, seconds.
    history: list[tuple[float, float, float]] = field(default_factory=list)
    snapshots: dict[int, Floats] = field(default_factory=dict)  # weights, by iteration
    stop: Stop = "iteration-limit"
    distance: float = np.inf  # the solver's own measure of how far it is from the optimum


@dataclass(eq=False)
class Monitor:
    """Lets another thread watch a long job, and end it early."""

    stage: str = "Preparing"
    fraction: float = 0.0
    run: Run | None = None
    interrupt: threading.Event = field(default_factory=threading.Event)


def drive(
    solver: Iterator[tuple[Point, float]],
    iterations: int,
    tolerance: float,
    monitor: Monitor | None = None,
    separated_below: float = -np.inf,
) -> Run:
    """Run until the solver's own measure is within `tolerance`; 0 turns that test off."""
    began, monitor = time.perf_counter(), monitor or Monitor()
    with np.errstate(all="ignore"):  # a diverging run may overflow, and is reported as diverged
        point, distance = next(solver)
        run = monitor.run = Run(point)
        most = int(np.clip(_SNAPSHOT_BYTES // point.weights.nbytes, 4, MOST_SNAPSHOTS))
        for iteration in range(iterations + 1):
            run.point, run.distance = point, distance
            run.history.append((point.loss, point.accuracy, time.perf_counter() - began))
            if iteration < 8 or iteration % (1 << iteration.bit_length() - 3) == 0:
                _snapshot(run, iteration, most)
            if point.loss < separated_below:
                run.stop = "separated"
            elif distance <= tolerance and tolerance:
                run.stop = "converged"
            elif iteration and monitor.interrupt.is_set():
                run.stop = "stopped"
            elif iteration < iterations:
                point, distance = next(solver)
                if point.loss < _RUNAWAY_LOSS:
                    continue
                run.stop = "diverged"
            break
    _snapshot(run, len(run.history) - 1, most)
    first = run.history[0][0]
    if run.point.loss > first + 1e-12 * abs(first):
        run.stop = "diverged"
    return run


def _snapshot(run: Run, iteration: int, most: int) -> None:
    """Keep these weights, and drop the snapshot whose loss adds least to its neighbours'."""
    run.snapshots[iteration] = run.point.weights
    if len(run.snapshots) > most:
        kept = list(run.snapshots)
        losses = np.array([run.history[each][0] for each in kept])
        del run.snapshots[kept[1 + int(np.abs(losses[2:] - losses[:-2]).argmin())]]
