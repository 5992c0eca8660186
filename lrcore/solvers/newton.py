"""Newton's method: on all the classes at once, or on one class at a time."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from lrcore.arrays import Floats
from lrcore.solvers.curvature import Factorised, can_factorise, curvature_at
from lrcore.solvers.objective import Objective, Point

_MOST_HALVINGS = 50
_ROUNDING = 1e-14
_NEARLY_THERE = 1e-5
_LARGE_ROWS = 20_000
_RUN = 16  # neighbouring rows share cache lines, so they are sampled together


def newton(
    objective: Objective, start: Floats | None = None, leap: Floats | None = None
) -> Iterator[tuple[Point, float]]:
    """Each point, with the Newton decrement of the step that reached it.

    A large problem saves work in two ways. Its first step leaps to a good guess: `leap`, or the
    optimum of a sample. And it keeps a Hessian for as long as that converges quickly.
    """
    is_large, curvature = objective.design.rows >= _LARGE_ROWS, None
    samples = is_large and leap is None and objective.offsets is None and can_factorise(objective)
    if start is not None or not (samples or leap is not None):
        point = objective.at(objective.zeros() if start is None else start)
    else:
        yield (origin := objective.at_zero()), math.inf
        if leap is None:
            leap, curvature = _solve_sample(objective)
        point = descend(objective, origin, -leap)
        point = objective.at(origin.weights) if point is origin else point
    yield point, math.inf
    yield from _steps(objective, point, curvature, reuse=is_large)


def _steps(
    objective: Objective, point: Point, curvature: Factorised | None, reuse: bool
) -> Iterator[tuple[Point, float]]:
    kept, decrements = curvature and _Updated(curvature), [math.inf]
    # A kept Hessian has this many steps to cut the decrement tenfold. A fresh one costs more
    # passes over the rows, the more classes there are.
    patience = 2 + len(objective.free)
    # A rare level's weight hardly shows in the decrement, so a fresh Hessian makes the last steps
    # exact: always where there will be p-values, and otherwise where that costs little.
    ends_exactly = reuse and (not objective.is_ridge or objective.design.rows < 4 * _LARGE_ROWS)
    while True:
        step = kept.solve(point.gradient) if kept else None
        left = math.inf if step is None else _decrement(point, step)
        finishing = ends_exactly and left < _NEARLY_THERE <= decrements[-1]
        if step is None or finishing or left > decrements[-patience:][0] / 10:
            fresh = curvature_at(objective, point.weights)
            step = fresh.solve(point.gradient, min(0.3, max(0.05, decrements[-1] ** 0.5)))
            # So near the optimum, the next Hessian would be the same to several digits.
            is_near = objective.is_ridge and _decrement(point, step) < _NEARLY_THERE**0.5
            worth_keeping = reuse or is_near
            kept = _Updated(fresh) if worth_keeping and isinstance(fresh, Factorised) else None
            decrements = [math.inf]
        decrements.append(_decrement(point, step))
        point, before = descend(objective, point, step), point
        if kept:
            kept.learn(point.weights - before.weights, point.gradient - before.gradient)
        yield point, decrements[-1]


class _Updated:
    """An earlier Hessian, corrected by how the gradient has changed since (the BFGS update)."""

    def __init__(self, start: Factorised) -> None:
        self.start = start
        self.history: list[tuple[Floats, Floats, float]] = []

    def learn(self, move: Floats, change: Floats) -> None:
        if (bend := float(np.vdot(move, change))) > 0:
            self.history = [*self.history[-20:], (move, change, bend)]

    def solve(self, gradient: Floats) -> Floats:
        shares = []
        for move, change, bend in reversed(self.history):
            shares.append(np.vdot(move, gradient) / bend)
            gradient = gradient - shares[-1] * change
        step = self.start.solve(gradient)
        for (move, change, bend), share in zip(self.history, reversed(shares), strict=True):
            step += (share - np.vdot(change, step) / bend) * move
        return step


def newton_per_class(objective: Objective) -> Iterator[tuple[Point, float]]:
    """Each point after a step for every class in turn, with the steps' combined decrement."""
    classes = np.arange(len(objective.free))[:, None]
    parts = [replace(objective, free=objective.free & (classes == k)) for k in classes]
    # The penalty alone decides where a column's weights are centred. One class at a time would
    # take thousands of sweeps to get there, so they are centred after each sweep.
    centred = objective.shifting & (objective.strengths > 0)
    point = objective.at(objective.zeros())
    yield point, math.inf
    while True:
        decrements = []
        for part in parts:
            step = curvature_at(part, point.weights).solve(point.gradient * part.free, 0.1)
            decrements.append(_decrement(point, step))
            point = descend(objective, point, step)
        if centred.any():
            point = objective.at(point.weights - centred * point.weights.mean(axis=0))
        yield point, math.hypot(*decrements)


def descend(objective: Objective, point: Point, step: Floats) -> Point:
    """Take the step, halving it until it lowers the loss."""
    for _ in range(_MOST_HALVINGS):
        trial = objective.at(point.weights - step)
        if trial.loss <= point.loss + _ROUNDING * abs(point.loss):
            # The last steps gain less than the sum's rounding, which mustn't read as a rise.
            return trial._replace(loss=min(trial.loss, point.loss))
        step = step / 2
    return point


def _decrement(point: Point, step: Floats) -> float:
    return math.sqrt(max(0.0, float(np.vdot(point.gradient, step))))


def _solve_sample(objective: Objective) -> tuple[Floats, Factorised]:
    """A rough optimum and Hessian, from rows all over the table."""
    rows = objective.design.rows
    size = min(rows // 4, max(rows // 32, 40 * int(objective.free.sum()), 8192))
    starts = np.random.default_rng(0).choice(rows // _RUN, size // _RUN, replace=False)
    sample = objective.on((np.sort(starts)[:, None] * _RUN + np.arange(_RUN)).ravel())
    # A little ridge keeps the levels and classes that the sample misses or separates in bounds.
    share = sample.total / objective.total
    floor = np.where(objective.is_ridge & (objective.strengths == 0), 0.001, 0.3)
    sample = replace(sample, strengths=np.maximum(objective.strengths * share, floor))
    for point, decrement in islice(_steps(sample, sample.at(sample.zeros()), None, reuse=True), 50):  # noqa: B007
        if decrement < 0.01:
            break
    return point.weights, Factorised(sample, point.weights)
