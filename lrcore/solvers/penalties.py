"""What may be added to the summed log-loss, and what that means for inference."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from lrcore.arrays import Floats, Mask

if TYPE_CHECKING:
    from lrcore.solvers.objective import Objective


class Penalty:
    """No penalty: plain maximum likelihood. The others say how they differ from it."""

    name = "none"
    title = "no penalty"
    formulas = ("", "", "")  # what it adds to the loss, the gradient and the Hessian, in LaTeX
    is_zero = True  # so that there may be no optimum
    shrinks = False  # every weight towards zero, so that none is pinned and none has a p-value
    adds_cases = False  # as many as each row's leverage, which `curvature` leaves out

    def at(self, objective: "Objective", weights: Floats) -> tuple[float, Floats | float]:
        """Its value and its gradient."""
        return 0.0, 0.0

    def curvature(self, width: int) -> Floats:
        """What Newton adds to the diagonal of the summed Hessian, for each column."""
        return np.zeros(width)

    def within(self, free: Mask) -> Self:
        """The same penalty for the model that has only these weights."""
        return self


@dataclass(frozen=True, eq=False)
class Ridge(Penalty):
    """½ Σ λⱼ wⱼ²."""

    strengths: Floats  # λ for each column of the design

    name = "ridge"
    title = "ridge"
    formulas = (r" + \tfrac{\lambda}{2}\lVert w\rVert^2", r" + \lambda w", r" + \lambda I")
    is_zero = False
    shrinks = True

    def at(self, objective: "Objective", weights: Floats) -> tuple[float, Floats]:
        gradient = self.strengths * weights
        return float(np.vdot(gradient, weights)) / 2, gradient

    def curvature(self, width: int) -> Floats:
        return self.strengths
