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
    selects = False  # some weights, and leaves the others at exactly zero

    def at(self, objective: "Objective", weights: Floats) -> tuple[float, Floats | float]:
        """Its value, and its gradient but for that of any `thresholds`."""
        return 0.0, 0.0

    def curvature(self, width: int) -> Floats:
        """What Newton adds to the diagonal of the summed Hessian, for each column."""
        return np.zeros(width)

    def thresholds(self, width: int) -> Floats:
        """The multiple of |w| that it holds, for each column."""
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


@dataclass(frozen=True, eq=False)
class Lasso(Penalty):
    """Σ λⱼ (ρ |wⱼ| + (1 - ρ)/2 wⱼ²). With ρ below 1 it is the elastic net."""

    strengths: Floats  # λ for each column of the design
    l1_ratio: float = 1.0

    name = "lasso"
    title = "the lasso"
    formulas = (r" + \lambda\lVert w\rVert_1", "", "")
    is_zero = False
    shrinks = True
    selects = True

    def at(self, objective: "Objective", weights: Floats) -> tuple[float, Floats]:
        gradient = objective.prior * weights
        absolute = self.l1_ratio * np.abs(weights).dot(self.strengths).sum()
        return float(absolute + np.vdot(gradient, weights) / 2), gradient

    def curvature(self, width: int) -> Floats:
        return (1 - self.l1_ratio) * self.strengths

    def thresholds(self, width: int) -> Floats:
        return self.l1_ratio * self.strengths


def soft_threshold(weights: Floats, thresholds: Floats) -> Floats:
    """The lasso's proximal step: each weight moves towards zero by so much, and no further."""
    return weights - np.minimum(np.maximum(weights, -thresholds), thresholds)
