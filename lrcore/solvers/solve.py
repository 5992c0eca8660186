"""The one way to fit: run a solver on an objective, record its path, and say how it ended."""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, TypeVar

import numpy as np

from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.lazy import cached_property
from lrcore.solvers.hessians import Factorised
from lrcore.solvers.objective import Objective, Point

T = TypeVar("T")
Stop = Literal["converged", "iteration-limit", "diverged", "separated", "stopped"]
Path = Iterator[tuple[Point, float]]  # with the solver's own measure of the distance to go

MOST_SNAPSHOTS = 64
_SNAPSHOT_BYTES = 2**25
_SEPARATED_LOSS = 0.001  # summed over the cases
_RUNAWAY_LOSS = 1e100


@dataclass(frozen=True)
class Solver(ABC):
    iterations: int
    tolerance: float  # 0 turns the test off

    ends_when_separated = True

    def unpinned(self, objective: Objective) -> Objective:
        """The same objective, with any pins lifted that this solver is better off without."""
        return objective

    @abstractmethod
    def path(self, objective: Objective, start: Floats | None) -> Path:
        """The start, and then each iteration's point, without end."""


@dataclass(eq=False)
class Solution:
    """Another thread may read `history` while it grows."""

    objective: Objective
    point: Point
    # For each iteration: loss, accuracy, seconds.
    history: list[tuple[float, float, float]] = field(default_factory=list)
    snapshots: dict[int, Floats] = field(default_factory=dict)  # weights, by iteration
    stop: Stop = "iteration-limit"
    distance: float = np.inf
    solver: Solver | None = None

    @property
    def weights(self) -> Floats:
        return self.point.weights

    @cached_property
    def hessian(self) -> Factorised:
        return Factorised(self.objective, self.weights)


@dataclass(eq=False)
class Monitor:
    """Lets another thread watch a long job, and end it early."""

    stage: str = "Preparing"
    fraction: float = 0.0
    solution: Solution | None = None
    interrupt: threading.Event = field(default_factory=threading.Event)
    # Only this solver's runs are shown. Those of another serve to choose the penalty.
    watched: Solver | None = None
    earlier: Solution | None = None  # a run of that solver, to take up where it ended

    def watches(self, solver: Solver) -> bool:
        return self.watched in (None, solver)

    def check(self) -> None:
        """For work that is of no use unless it is whole."""
        if self.interrupt.is_set():
            raise InputError("This was stopped before it ended.")

    def over(self, items: Sequence[T], stage: str) -> Iterator[T]:
        """Each item in turn, as the steps of such work."""
        for done, item in enumerate(items):
            self.stage, self.fraction = stage, done / len(items)
            yield item
            self.check()


@np.errstate(all="ignore")  # a diverging run may overflow, and is reported as diverged
def solve(
    objective: Objective,
    solver: Solver,
    start: Floats | None = None,
    monitor: Monitor | None = None,
) -> Solution:
    began, monitor = time.perf_counter(), monitor or Monitor()
    objective = solver.unpinned(objective)
    may_separate = objective.penalty.is_zero and solver.ends_when_separated
    earlier = monitor.earlier if monitor.watches(solver) else None
    if earlier and not _is_run_of(objective, earlier):
        earlier = None
    path = solver.path(objective, earlier.weights if earlier else start)
    point, distance = next(path)
    solution = Solution(objective, point, solver=solver)
    if earlier:
        solution.history, solution.snapshots = earlier.history[:-1], dict(earlier.snapshots)
        began -= earlier.history[-1][2]
    if monitor.watches(solver):
        monitor.solution = solution
    for iteration in count(len(solution.history)):
        solution.point, solution.distance = point, distance
        solution.history.append((point.loss, point.accuracy, time.perf_counter() - began))
        # The gaps grow, and are odd, so that a path that zigzags is seen on both its sides.
        if iteration > (last := next(reversed(solution.snapshots), -1)) + 2 * max(last // 8 - 1, 0):
            _snapshot(solution)
        if may_separate and point.loss * objective.total < _SEPARATED_LOSS:
            solution.stop = "separated"
        elif distance <= solver.tolerance and solver.tolerance:
            solution.stop = "converged"
        elif iteration and monitor.interrupt.is_set():
            solution.stop = "stopped"
        elif iteration < solver.iterations:
            point, distance = next(path)
            if point.loss < _RUNAWAY_LOSS:
                continue
            solution.stop = "diverged"
        break
    _snapshot(solution)
    first = solution.history[0][0]
    if solution.point.loss > first + 1e-12 * abs(first):
        solution.stop = "diverged"
    return solution


def _is_run_of(objective: Objective, run: Solution) -> bool:
    """Another penalty or other rows would give the same weights another loss."""
    return run.weights.shape == objective.free.shape and math.isclose(
        objective.at(run.weights).loss, run.point.loss, rel_tol=1e-12
    )


def _snapshot(solution: Solution) -> None:
    """Keep the latest weights, and drop the snapshot whose loss adds least to its neighbours'."""
    snapshots = solution.snapshots
    snapshots[len(solution.history) - 1] = solution.weights
    if len(snapshots) > min(max(_SNAPSHOT_BYTES // solution.weights.nbytes, 4), MOST_SNAPSHOTS):
        kept = list(snapshots)
        losses = np.array([solution.history[each][0] for each in kept])
        del snapshots[kept[1 + int(np.abs(losses[2:] - losses[:-2]).argmin())]]
