"""Intervals and tests from the profile of the likelihood, with any penalty that it has."""

import math

import numpy as np
from scipy import special

from lrcore.arrays import Floats
from lrcore.families import log_losses
from lrcore.lazy import cached_property
from lrcore.solvers.hessians import Factorised
from lrcore.solvers.newton import Constrained
from lrcore.solvers.objective import Objective, Point
from lrcore.solvers.solve import solve

Z_95 = float(special.ndtri(0.975))
_MOST_STEPS = 30
_CLOSE = 1e-4  # the step after that is within its square
_STILL = 0.01  # a score that moves less than this for each standard error keeps its curvature


class Profile:
    """The least objective at each value of one linear combination of the weights."""

    def __init__(
        self, objective: Objective, optimum: Point, hessian: Factorised, combination: Floats
    ) -> None:
        self.objective, self.optimum, self.combination = objective, optimum, combination
        covariances = hessian.solve(combination) / objective.total
        self.estimate = float(np.vdot(combination, optimum.weights))
        self.error = math.sqrt(np.vdot(combination, covariances))
        self._tangent = covariances / self.error**2  # raises the combination by 1 at least cost

    @cached_property
    def moves(self) -> Floats:
        """How each score moves when the combination rises by one standard error."""
        return self.objective.design.times(self._tangent * self.error)

    def exactly(self) -> tuple[float, float, float]:
        """The 95% limits and the p-value."""
        at_zero = self._deviance(self._held_at(0.0, self.optimum))
        return self._limit(-1), self._limit(1), float(special.chdtrc(1, at_zero))

    def along_tangent(self) -> tuple[float, float, float]:
        """The same under Firth's correction, with the other weights following in a straight line.

        That is all but exact for a few rows among many, and needs only those rows.
        """
        family, rows = self.objective.family, np.flatnonzero(np.abs(self.moves).max(0) > _STILL)
        seen, moves = self.objective.observations[rows], self.moves[:, rows]
        scores = self.objective.scores(self.optimum.weights)[:, rows]
        change = family.curvature(family.probabilities(scores), seen.sizes)(moves.copy())
        elsewhere = 1 - np.vdot(moves, change)  # the other rows' information
        # Of the Hessian's determinant, only the information in the scores that move most changes.
        leading = seen.weighted(moves**2 * (np.abs(moves) > np.abs(moves).max() / 2))

        def objective(errors: float) -> float:
            probabilities = family.probabilities(scores + errors * moves)
            information = np.vdot(leading, family.variances(probabilities)) + 1e-300
            loss = seen.sum(log_losses(probabilities, seen.labels))
            return loss + (elsewhere * errors**2 - math.log(information)) / 2

        least, tilt = objective(0), (objective(1e-4) - objective(-1e-4)) / 2e-4

        def deviance(errors: float) -> float:
            return max(0.0, 2 * (objective(errors) - least - tilt * errors))

        def limit(far: float) -> float:
            from scipy import optimize  # slow to import, and seldom needed

            if deviance(far) < Z_95**2:
                return math.nan
            errors = optimize.brentq(lambda each: deviance(each) ** 0.5 - Z_95, 0, far, xtol=1e-4)
            return self.estimate + errors * self.error

        return (
            limit(-10),
            limit(10),
            float(special.chdtrc(1, deviance(-self.estimate / self.error))),
        )

    def _limit(self, side: int) -> float:
        """By Newton's method on the root of the deviance, which is nearly straight."""
        distance, point = Z_95 * self.error, self.optimum
        for _ in range(_MOST_STEPS):
            point = self._held_at(self.estimate + side * distance, point)
            root = math.sqrt(self._deviance(point))
            slope = side * self.objective.total * np.vdot(point.gradient, self._tangent)
            step = (Z_95 - root) * root / slope if slope > 0 else distance
            distance += float(np.clip(step, -0.75 * distance, 3 * distance))
            if abs(root - Z_95) < _CLOSE:
                return self.estimate + side * distance
        return math.nan

    def _held_at(self, value: float, near: Point) -> Point:
        gap = value - np.vdot(self.combination, near.weights)
        solver = Constrained(100, 1e-4 / self.objective.total**0.5, self.combination)
        return solve(self.objective, solver, near.weights + gap * self._tangent).point

    def _deviance(self, point: Point) -> float:
        return max(0.0, 2 * (point.loss - self.optimum.loss) * self.objective.total)
