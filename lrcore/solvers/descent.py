"""Gradient descent."""

from collections.abc import Iterator

import numpy as np

from lrcore.solvers.objective import Objective, Point


def gradient_descent(objective: Objective, alpha: float) -> Iterator[tuple[Point, float]]:
    """Each point, with the length of its gradient."""
    point = objective.at(objective.zeros())
    while True:
        yield point, np.vdot(point.gradient, point.gradient) ** 0.5
        point = objective.at(point.weights - alpha * point.gradient)


def safe_alpha(objective: Objective) -> float:
    """A learning rate at which the loss can only fall: 1 over a bound on its curvature."""
    vector, largest = np.random.default_rng(0).random((1, objective.design.width)), 1.0
    for _ in range(20):  # power iteration for the largest eigenvalue of Xᵀ·X
        scores = objective.weighted(objective.design.times(vector))
        vector = objective.design.transposed_times(scores)
        largest = float(np.linalg.norm(vector)) or 1.0
        vector /= largest
    steepest = 1 / 4 if len(objective.free) == 1 else 1 / 2
    return float(objective.total / (steepest * largest + objective.strengths.max()))
