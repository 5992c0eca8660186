"""Firth's correction for two classes: the log-loss less half the log-determinant of its Hessian."""

import numpy as np
from scipy.linalg import LinAlgError, cholesky, solve_triangular

from lrcore.arrays import Floats
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Penalty

_ROWS_AT_ONCE = 2048


class Firth(Penalty):
    """It adds no curvature, so steps and standard errors come from the plain Fisher information."""

    name = "firth"
    title = "Firth's correction"
    formulas = (r" - \tfrac12 \log\det X^\top D X", r" - X^\top h\,(\tfrac12 - p)", "")
    is_zero = False
    gives_ratio_tests = False
    tolerance_factor = 1e-4  # such steps converge linearly, not quadratically

    def at(self, objective: Objective, weights: Floats) -> tuple[float, Floats | float]:
        try:
            root = cholesky(objective.hessian(weights) * objective.total, lower=True)
        except (LinAlgError, ValueError):  # the information has become singular
            return np.inf, 0.0
        design, lengths = objective.design, []
        for start in range(0, design.rows, _ROWS_AT_ONCE):
            rows = design[np.arange(start, min(start + _ROWS_AT_ONCE, design.rows))].dense()
            lengths.append(
                (solve_triangular(root, rows[objective.free[0]], lower=True) ** 2).sum(0)
            )
        negative, positive = objective.probabilities(weights)
        leverages = objective.observations.weighted(negative * positive) * np.concatenate(lengths)
        gradient = design.transposed_times((leverages * (positive - 0.5))[None])
        return -float(np.log(root.diagonal()).sum()), gradient
