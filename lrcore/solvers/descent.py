"""Gradient descent."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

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
        point = objective.starting_at(start)
        while True:
            weights, gradient = point.weights - self.alpha * point.gradient, point.gradient
            if objective.penalty.selects:
                weights = soft_threshold(weights, self.alpha * objective.thresholds)
                gradient = (point.weights - weights) / self.alpha
            yield point, np.vdot(gradient, gradient) ** 0.5
            point = objective.at(weights)


def safe_alpha(objective: Objective) -> float:
    """A learning rate at which the loss can only fall: 1 over a bound on its curvature."""
    design, seen = objective.design, objective.observations
    largest = largest_eigenvalue(
        lambda vector: design.transposed_times(seen.weighted(design.times(vector))),
        (1, design.width),
    )
    return float(
        objective.total / (objective.family.steepest * (largest or 1) + objective.prior.max())
    )


def largest_eigenvalue(times: Callable[[Floats], Floats], shape: tuple[int, ...]) -> float:
    """Of a symmetric matrix, from its products, by Lanczos's method."""
    size = math.prod(shape) + 2  # ARPACK takes neither a tiny matrix nor one of zeros

    def padded(vector: Floats) -> Floats:
        return np.append(1e-30 * vector[:2], times(vector[2:].reshape(shape)))

    operator, start = (
        LinearOperator((size, size), padded, dtype=float),
        np.random.default_rng(0).random(size),
    )
    (largest,), _ = eigsh(operator, 1, which="LA", v0=start, ncv=min(size, 10), tol=1e-3)
    return float(largest) if largest > 1e-20 else 0.0


def brisk_alpha(objective: Objective) -> float:
    """The largest round one at which the loss still only falls, as it does up to twice the safe."""
    return round_down(1.8 * safe_alpha(objective))


def round_down(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = math.floor(math.log10(value))
    return max(
        float(f"{digit}e{power}") for digit in (1, 2, 5) if digit * 10.0**power <= value * 1.0001
    )
