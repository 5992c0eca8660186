"""Where Newton's steps get their curvature: from a fresh Hessian each time, or from a kept one."""

import math

import numpy as np

from lrcore.arrays import Floats
from lrcore.solvers.hessians import Factorised, Iterative, hessian_at
from lrcore.solvers.objective import Objective, Point

_NEARLY_THERE = 1e-5
_MOST_CORRECTIONS = 21


def decrement(point: Point, step: Floats) -> float:
    """Newton's: the root of twice the fall in loss that the step promises."""
    return math.sqrt(max(0.0, float(np.vdot(point.gradient, step))))


class Fresh:
    def __init__(self, objective: Objective) -> None:
        self.objective, self.decrement = objective, math.inf
        self._hessian: Factorised | Iterative | None = None

    def step(self, point: Point) -> Floats:
        # A step within one standard error changes the curvature less than such rough solves show.
        is_near = self.decrement**2 * self.objective.total < 1
        if not (is_near and isinstance(self._hessian, Iterative)):
            self._hessian = hessian_at(self.objective, point.weights)
        assert self._hessian
        # Far from the optimum, conjugate gradients need only find a rough step.
        precision = min(0.3, max(0.05, self.decrement**0.5))
        step = self._hessian.solve(point.gradient, precision)
        self.decrement = decrement(point, step)
        return step


class Kept:
    """One Hessian for as long as it converges quickly, corrected after each step as in BFGS.

    A rare level's weight hardly shows in the decrement, so `ends_exactly` asks for a fresh Hessian
    for the last steps. More cheaply, the decrement may be reported as `margin` times its size.
    """

    def __init__(
        self,
        objective: Objective,
        hessian: Factorised | None = None,
        ends_exactly: bool = False,
        constraint: Floats | None = None,  # a combination of the weights that no step may change
        margin: float = 1,
    ) -> None:
        self.objective, self._hessian, self._ends_exactly = objective, hessian, ends_exactly
        self._constraint, self._margin = constraint, margin
        self._corrections: list[tuple[Floats, Floats]] = []  # moves, and changes of the gradient
        self._decrements = [math.inf]
        self._last: Point | None = None

    def step(self, point: Point) -> Floats:
        if self._last:
            move, change = point.weights - self._last.weights, point.gradient - self._last.gradient
            if np.vdot(move, change) > 0:
                self._corrections = [*self._corrections, (move, change)][-_MOST_CORRECTIONS:]
        step = self._solve(self._hessian, point.gradient) if self._hessian else None
        if step is None or self._is_stale(decrement(point, step)):
            self._hessian = Factorised(self.objective, point.weights)
            self._corrections, self._decrements = [], [math.inf]
            step = self._solve(self._hessian, point.gradient)
        self._last = point
        self._decrements.append(decrement(point, step))
        return step

    @property
    def decrement(self) -> float:
        return self._margin * self._decrements[-1]

    def _is_stale(self, latest: float) -> bool:
        # It has this many steps to cut the decrement tenfold: more classes make a new one dearer.
        patience = 2 + len(self.objective.free)
        is_finishing = self._ends_exactly and latest < _NEARLY_THERE <= self._decrements[-1]
        return is_finishing or latest > self._decrements[-patience:][0] / 10

    def _solve(self, hessian: Factorised, gradient: Floats) -> Floats:
        step = self._corrected(hessian, gradient)
        if self._constraint is not None:  # by a Lagrange multiplier
            across = self._corrected(hessian, self._constraint)
            step -= across * np.vdot(self._constraint, step) / np.vdot(self._constraint, across)
        return step

    def _corrected(self, hessian: Factorised, gradient: Floats) -> Floats:
        """The two-loop recursion of L-BFGS."""
        multiples = []
        for move, change in reversed(self._corrections):
            multiples.append(np.vdot(move, gradient) / np.vdot(move, change))
            gradient = gradient - multiples[-1] * change
        step = hessian.solve(gradient)
        for (move, change), multiple in zip(self._corrections, reversed(multiples), strict=True):
            step += (multiple - np.vdot(change, step) / np.vdot(move, change)) * move
        return step
