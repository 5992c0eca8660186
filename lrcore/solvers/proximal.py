"""Newton's steps under the lasso, whose objective has a kink wherever a weight is zero."""

import math
from dataclasses import replace

import numpy as np

from lrcore.arrays import Floats, Ints, Mask
from lrcore.features.design import Design
from lrcore.solvers.objective import Objective, Point
from lrcore.solvers.penalties import Ridge
from lrcore.solvers.quadratic import Quadratic, minimise

_NEARLY_FREED = 0.8  # a zero weight is tried once its gradient is this share of its threshold
_MOST_FORMED = 400  # weights, past which products with the design are quicker


class Proximal:
    """Each step goes to the minimum of the loss's quadratic model plus the penalty.

    Only the working weights move: those that aren't zero, or may be about to leave it. With
    `keeps`, one Hessian serves for as long as it converges quickly, corrected as in BFGS.
    """

    def __init__(self, objective: Objective, keeps: bool, hessian: Floats | None = None) -> None:
        self.objective, self._keeps, self._hessian = objective, keeps, hessian
        self.decrement = math.inf
        self._last: Point | None = None
        self._narrow: tuple[Ints, Design] | None = None

    def step(self, point: Point) -> Floats:
        before = self.decrement
        if self._keeps and self._hessian is not None:
            self._correct(self._hessian, point)
            step = self._step(point)
            if self.decrement < before / 3:
                return step
        if self._keeps or self.objective.free.size <= _MOST_FORMED:
            self._hessian = self.objective.hessian(point.weights)
        return self._step(point)

    def carry(self, objective: Objective, point: Point) -> Point:
        """Go on from this point under another penalty, without a pass over the rows."""
        old, total = self.objective, objective.total
        if self._hessian is not None:
            self._correct(self._hessian, point)
            added = np.broadcast_to(objective.prior - old.prior, old.free.shape)[old.free]
            self._hessian[np.diag_indices(len(added))] += added / total
        self.objective, self.decrement, self._last = objective, math.inf, None
        value, slope = objective.penalty.at(objective, point.weights)
        old_value, old_slope = old.penalty.at(old, point.weights)
        return point._replace(
            loss=point.loss + (value - old_value) / total,
            gradient=point.gradient + old.free * (slope - old_slope) / total,
        )

    def _step(self, point: Point) -> Floats:
        objective, step = self.objective, self.objective.zeros()
        is_pushed = np.abs(point.gradient) >= _NEARLY_FREED * objective.thresholds
        working = objective.free & (is_pushed | (point.weights != 0))
        columns = np.nonzero(working)[1]
        (model, precision), thresholds = self._model(point, working), objective.thresholds[columns]
        best = minimise(model, thresholds, objective.is_unpenalised[columns], precision)
        step[working] = model.start - best
        gain = model.gradient @ step[working] + thresholds @ (np.abs(model.start) - np.abs(best))
        self.decrement, self._last = math.sqrt(max(0.0, gain)), point
        return step

    def _model(self, point: Point, working: Mask) -> tuple[Quadratic, float]:
        """Over the working weights, and how precisely it is worth solving."""
        objective, start, gradient = self.objective, point.weights[working], point.gradient[working]

        def formed(hessian: Floats) -> tuple[Quadratic, float]:
            diagonal = np.maximum(hessian.diagonal(), 1e-12 / objective.total)
            return Quadratic(start, gradient, hessian.dot, diagonal), 0.01

        if self._hessian is not None:
            among = np.flatnonzero(working[objective.free])
            return formed(self._hessian.take(among, axis=0).take(among, axis=1))
        columns, design = self._narrowed((working | (point.weights != 0)).any(axis=0))
        narrow = replace(
            objective,
            design=design,
            penalty=Ridge(objective.prior[columns]),
            free=working[:, columns],
        )
        if narrow.free.size <= _MOST_FORMED:
            return formed(narrow.hessian(point.weights[:, columns]))
        product, curvature = narrow.hessian_operator(point.weights[:, columns])
        whole = narrow.zeros()

        def times(move: Floats) -> Floats:
            whole[narrow.free] = move
            return product(whole)[narrow.free]

        diagonal = np.maximum(curvature + narrow.prior, 1e-12)[narrow.free] / objective.total
        return Quadratic(start, gradient, times, diagonal), 0.05

    def _narrowed(self, needed: Mask) -> tuple[Ints, Design]:
        """Some columns, with these among them. The last step's often still serve."""
        count = np.count_nonzero(needed)
        if self._narrow:
            columns = self._narrow[0]
            if np.count_nonzero(needed[columns]) == count > 0.8 * len(columns):
                return self._narrow
        columns = np.flatnonzero(needed)
        self._narrow = columns, self.objective.design.restricted(columns)
        return self._narrow

    def _correct(self, hessian: Floats, point: Point) -> None:
        if self._last is None:
            return
        move = (point.weights - self._last.weights)[self.objective.free]
        change = (point.gradient - self._last.gradient)[self.objective.free]
        expected = hessian @ move
        if min(move @ change, move @ expected) > 1e-18:  # less is rounding
            both = np.array([change, expected])
            hessian += (both.T / [move @ change, -move @ expected]) @ both
