"""Follows the lasso's optimum as its penalty changes."""

from dataclasses import replace

from lrcore.arrays import Floats
from lrcore.solvers.hessians import can_factorise
from lrcore.solvers.newton import line_search
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Lasso
from lrcore.solvers.proximal import Proximal

_MOST_STEPS = 30


class Continuation:
    """Each fit starts with the weights, gradient and Hessian of the one before.

    So a small change of the penalty costs one pass over the rows, where `solve` would take three.
    """

    def __init__(self, objective: Objective, start: Floats) -> None:
        # A Hessian of all the weights is worth keeping unless they outnumber the rows.
        keeps = can_factorise(objective) and objective.free.size < objective.design.rows
        self.point, self._curvature = objective.at(start), Proximal(objective, keeps)

    def to(self, penalty: Lasso, tolerance: float, share: float = 0.0) -> Floats:
        """Steps until the decrement is within `tolerance`, or is this `share` of its first."""
        curvature = self._curvature
        objective = replace(curvature.objective, penalty=penalty)
        self.point = curvature.carry(objective, self.point)
        for _ in range(_MOST_STEPS):
            step = curvature.step(self.point)
            if curvature.decrement <= tolerance:
                return self.point.weights - step
            tolerance, share = max(tolerance, share * curvature.decrement), 0.0
            self.point = line_search(objective, self.point, step)
        return self.point.weights
