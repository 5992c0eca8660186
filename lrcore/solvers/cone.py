"""Weights held to linear inequalities, and the solvers that keep to them. For two classes only.

Each step goes where it would without them, and then to the nearest weights that meet them all.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.solvers.added import Added
from lrcore.solvers.curvature import decrement
from lrcore.solvers.descent import GradientDescent
from lrcore.solvers.hessians import Factorised
from lrcore.solvers.newton import line_search
from lrcore.solvers.objective import Objective, Point
from lrcore.solvers.solve import Path, Solver

_ROUNDING = 1e-13  # of a rise, as a share of the largest weight


@dataclass(frozen=True)
class Rises:
    """Sums that may not be negative. Each takes the same step from one choice in every part.

    So 1,000 combinations of three columns' ten levels are held as 30 choices.
    """

    parts: Sequence[Floats]  # each (choices, steps, weights)

    def broken(self, weights: Floats, slack: float) -> Floats:
        """As rows: for each step and choice, the lowest sum that it is in, if that is negative."""
        rises = [part @ weights for part in self.parts]
        least = sum(each.min(axis=0) for each in rises)
        steps = np.arange(rises[0].shape[1])
        worst = [p[each.argmin(axis=0), steps] for p, each in zip(self.parts, rises, strict=True)]
        rows = []
        for part, each, own in zip(self.parts, rises, worst, strict=True):
            choices, at = np.nonzero(least + each - each.min(axis=0) < -slack)
            rows.append(part[choices, at] + (sum(worst) - own)[at])
        return np.vstack(rows)


@dataclass(frozen=True)
class Cone:
    indexes: Ints  # the weights that the inequalities are about
    rises: Sequence[Rises]

    def broken(self, weights: Floats) -> Floats:
        slack = _ROUNDING * np.abs(weights).max(initial=0)
        return np.array([row for each in self.rises for row in each.broken(weights, slack)])

    def holds(self, weights: Floats) -> bool:
        return not len(self.broken(weights[0, self.indexes]))

    def force(self, target: Floats, covariance: Floats | None = None) -> Floats:
        """Cᵀμ, where `covariance`·Cᵀμ is the shortest move from `target` into the cone.

        The multipliers μ solve a non-negative least squares over the inequalities that have been
        found broken so far, which are few.
        """
        own, force = target[0, self.indexes], np.zeros_like(target)
        root, whitened = np.eye(len(own)), own
        if covariance is not None:
            variances, axes = np.linalg.eigh(covariance)
            spreads = np.sqrt(variances.clip(1e-15 * variances.max(initial=0)))
            root, whitened = axes * spreads, own @ axes / spreads
        rows, moved, distance = np.zeros((0, len(own))), own, 0.0
        while len(broken := self.broken(moved)):
            from scipy import optimize  # slow to import, and seldom needed

            rows = np.vstack([rows, broken])
            multipliers, _ = optimize.nnls((rows @ root).T, -whitened, maxiter=30 * len(rows))
            force[0, self.indexes] = multipliers @ rows
            move = force[0, self.indexes] @ root
            if move @ move <= distance:  # each round goes further, until only rounding is left
                break
            rows, moved, distance = rows[multipliers > 0], own + root @ move, move @ move
        return force

    def nearest(self, target: Floats) -> Floats:
        return target + self.force(target)


@dataclass(frozen=True, eq=False)
class InCone(Solver):
    cone: Cone

    @abstractmethod
    def force(self, objective: Objective, point: Point) -> Floats:
        """The part of the gradient that the inequalities cancel."""


@dataclass(frozen=True, eq=False)
class ProjectedNewton(InCone):
    """Nearness is measured by the Hessian, so each step minimises Newton's model in the cone."""

    def path(self, objective: Objective, start: Floats | None) -> Path:
        point, promised = objective.starting_at(start), math.inf
        while True:
            yield point, promised
            hessian = Factorised(objective, point.weights)
            gradient = point.gradient - self._force(hessian, point)
            step = hessian.solve(gradient)
            promised = decrement(point._replace(gradient=gradient), step)
            # Where the Hessian is nearly singular, rounding leaves that step just outside.
            step = point.weights - self.cone.nearest(point.weights - step)
            point = line_search(objective, point, step)

    def force(self, objective: Objective, point: Point) -> Floats:
        return self._force(Factorised(objective, point.weights), point)

    def _force(self, hessian: Factorised, point: Point) -> Floats:
        own = (np.cumsum(hessian.free) - 1)[self.cone.indexes]
        target = point.weights - hessian.solve(point.gradient)
        return self.cone.force(target, hessian.inverse()[np.ix_(own, own)])


@dataclass(frozen=True, eq=False)
class ProjectedDescent(InCone):
    alpha: float

    ends_when_separated = False

    def path(self, objective: Objective, start: Floats | None) -> Path:
        point = objective.starting_at(start)
        while True:
            weights = self.cone.nearest(point.weights - self.alpha * point.gradient)
            yield point, float(np.linalg.norm(weights - point.weights)) / self.alpha
            point = objective.at(weights)

    def force(self, objective: Objective, point: Point) -> Floats:
        return self.cone.force(point.weights - self.alpha * point.gradient) / self.alpha


def keeping_to(cone: Cone, solver: Solver) -> InCone:
    if isinstance(solver, GradientDescent):
        return ProjectedDescent(solver.iterations, solver.tolerance, cone, solver.alpha)
    return ProjectedNewton(solver.iterations, solver.tolerance, cone)


@dataclass(frozen=True, eq=False)
class Held(Added):
    """With the inequalities' Lagrange term, whose plain optimum is the one in the cone.

    So inference needs to know nothing of them, and its intervals err on the wide side.
    """

    force: Floats  # on the summed objective
    optimum: Floats

    def at(self, objective: Objective, weights: Floats) -> tuple[float, Floats]:
        value, gradient = self.other.at(objective, weights)
        return value - float(np.vdot(self.force, weights - self.optimum)), gradient - self.force
