"""Newton's method: on all the classes at once, or on one class at a time."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from lrcore.arrays import Floats
from lrcore.solvers.curvature import Factorised, Iterative, can_factorise, curvature_at
from lrcore.solvers.objective import Objective, Point

_MOST_HALVINGS = 50
_ROUNDING = 1e-14
_LARGE_ROWS = 50_000
_RUN = 8  # neighbouring rows share a cache line, so they are sampled together


def newton(
    objective: Objective, start: Floats | None = None, leap: Floats | None = None
) -> Iterator[tuple[Point, float]]:
    """Each point, with the Newton decrement of the step that reached it.

    A large problem saves work in two ways. Its first step leaps to a good guess: `leap`, or the
    optimum of a sample. And it keeps a factorised Hessian for as long as that converges quickly.
    """
    point = objective.at(objective.zeros() if start is None else start)
    yield point, math.inf

    is_large = objective.design.rows >= _LARGE_ROWS
    curvature: Factorised | Iterative | None = None
    if is_large and start is None and leap is None and can_factorise(objective):
        leap, curvature = _solve_sample(objective)
    if leap is not None:
        point = descend(objective, point, point.weights - leap)
        yield point, math.inf

    decrement = math.inf
    while True:
        step = (
            curvature.solve(point.gradient)
            if is_large and isinstance(curvature, Factorised)
            else None
        )
        if step is None or _decrement(point, step) > decrement / 5:
            curvature = curvature_at(objective, point.weights)
            step = curvature.solve(point.gradient, min(0.3, max(0.05, decrement**0.5)))
        decrement = _decrement(point, step)
        point = descend(objective, point, step)
        yield point, decrement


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
            return trial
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
    sample = replace(sample, strengths=np.maximum(objective.strengths * share, 0.3))
    for point, decrement in islice(newton(sample, objective.zeros()), 20):  # noqa: B007
        if decrement < 0.03:
            break
    return point.weights, Factorised(sample, point.weights)
