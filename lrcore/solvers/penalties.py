"""What may be added to the summed log-loss, and what that means for inference."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lrcore.arrays import Floats

if TYPE_CHECKING:
    from lrcore.solvers.objective import Objective


class Penalty:
    """No penalty: plain maximum likelihood. The others say how they differ from it."""

    name = "none"
    title = "no penalty"
    formulas = ("", "", "")  # what it adds to the loss, the gradient and the Hessian, in LaTeX
    is_zero = True  # so that there may be no optimum
    shrinks = False  # every weight towards zero, so that none is pinned and none has a p-value
    gives_ratio_tests = True
    tolerance_factor = 1.0  # by which Newton's tolerance is tightened

    def at(self, objective: "Objective", weights: Floats) -> tuple[float, Floats | float]:
        """Its value and its gradient."""
        return 0.0, 0.0

    def curvature(self, width: int) -> Floats:
        """What Newton adds to the diagonal of the summed Hessian, for each column."""
        return np.zeros(width)


@dataclass(frozen=True, eq=False)
class Ridge(Penalty):
    """½ Σ λⱼ wⱼ²."""

    strengths: Floats  # λ for each column of the design

    name = "ridge"
    title = "ridge"
    formulas = (r" + \tfrac{\lambda}{2}\lVert w\rVert^2", r" + \lambda w", r" + \lambda I")
    is_zero = False
    shrinks = True
    gives_ratio_tests = False

    def at(self, objective: "Objective", weights: Floats) -> tuple[float, Floats]:
        gradient = self.strengths * weights
        return float(np.vdot(gradient, weights)) / 2, gradient

    def curvature(self, width: int) -> Floats:
        return self.strengths


class Partial(Ridge):
    """Ridge on a few weights, which leaves the others their tests."""

    name = "partial"
    title = "ridge on a few weights"
    shrinks = False
    gives_ratio_tests = True
