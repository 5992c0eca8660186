"""Firth's correction: the log-loss less half the log-determinant of its Hessian."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lrcore.arrays import Floats, Mask
from lrcore.solvers.hessians import Factorised
from lrcore.solvers.leverage import determinant_gradient
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Penalty


@dataclass(frozen=True, eq=False)
class Firth(Penalty):
    """It adds no curvature, so steps and standard errors come from the plain Fisher information."""

    free: Mask  # the weights that the Hessian is over, even where a test pins some of them

    name = "firth"
    title = "Firth's correction"
    formulas = (r" - \tfrac12 \log\det X^\top D X", r" - X^\top h\,(\tfrac12 - p)", "")
    is_zero = False
    adds_cases = True

    def at(self, objective: Objective, weights: Floats) -> tuple[float, Floats]:
        information = Factorised(replace(objective, free=self.free), weights)
        summed = information.log_determinant + self.free.sum() * np.log(objective.total)
        return -summed / 2, -determinant_gradient(objective, weights, information) / 2

    def within(self, free: Mask) -> Self:
        return replace(self, free=free)
