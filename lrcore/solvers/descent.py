"""Gradient descent."""

from dataclasses import dataclass, replace

import numpy as np

from lrcore.arrays import Floats
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import soft_threshold
from lrcore.solvers.solve import Path, Solver


@dataclass(frozen=True)
class GradientDescent(Solver):
    iterations: int = 1_000
    tolerance: float = 1e-6
    alpha: float = 0.5

    ends_when_separated = False  # its weights grow slowly enough to watch

    def unpinned(self, objective: Objective) -> Objective:
        if objective.penalty.is_zero:
            return replace(objective, free=np.ones_like(objective.free))
        return objective

    def path(self, objective: Objective, start: Floats | None) -> Path:
        """Each point, with the length of its gradient."""
        point = objective.at(objective.zeros() if start is None else start)
        while True:
            weights, gradient = point.weights - self.alpha * point.gradient, point.gradient
            if objective.penalty.selects:
                weights = soft_threshold(weights, self.alpha * objective.thresholds)
                gradient = (point.weights - weights) / self.alpha
            yield point, np.vdot(gradient, gradient) ** 0.5
            point = objective.at(weights)


def safe_alpha(objective: Objective) -> float:
    """A learning rate at which the loss can only fall: 1 over a bound on its curvature."""
    design = objective.design
    vector, largest = np.random.default_rng(0).random((1, design.width)), 1.0
    for _ in range(20):  # power iteration for the largest eigenvalue of Xᵀ·X
        vector = design.transposed_times(objective.observations.weighted(design.times(vector)))
        largest = float(np.linalg.norm(vector)) or 1.0
        vector /= largest
    return float(objective.total / (objective.family.steepest * largest + objective.prior.max()))
