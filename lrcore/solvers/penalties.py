"""What may be added to the summed log-loss, and what that means for inference."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from lrcore.arrays import Floats, Ints, Mask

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


@dataclass(frozen=True, eq=False)
class Kinks:
    """For each column, the slopes that the objective gains just below and just above zero.

    The lasso's are ∓λ. A weight that can't be negative has -∞ below.
    """

    below: Floats
    above: Floats

    def __getitem__(self, columns: Ints) -> "Kinks":
        return Kinks(self.below[columns], self.above[columns])

    @property
    def are_absent(self) -> Mask:
        return self.below == self.above

    def hold(self, gradient: Floats) -> Mask:
        """Whether a weight at zero would stay there."""
        return (self.below < -gradient) & (-gradient < self.above)

    def proximal(self, rates: Floats | float) -> Callable[[Floats], Floats]:
        """The soft threshold that follows a gradient step at these rates."""
        low, high = self.below * rates, self.above * rates
        return lambda weights: weights - np.minimum(np.maximum(weights, low), high)

    def fall(self, weights: Floats, step: Floats) -> float:
        """How much less they add to the objective after a step that keeps to the signs."""
        slopes = np.minimum(-self.below, self.above)
        return float((np.abs(weights) - np.abs(weights - step)).dot(slopes).sum())
