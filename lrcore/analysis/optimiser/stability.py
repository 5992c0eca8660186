"""Which learning rates gradient descent can take, from the curvature of the loss."""

from dataclasses import dataclass, replace

from lrcore.analysis.optimiser.surface import Landscape
from lrcore.arrays import Floats
from lrcore.parallel import single_threaded_blas
from lrcore.phrases import figure
from lrcore.solvers.descent import GradientDescent, largest_eigenvalue, safe_alpha
from lrcore.solvers.objective import Objective

_NUDGE = 1e-5


@dataclass(frozen=True)
class AlphaRange:
    """A step of alpha multiplies the error along a curvature c by 1 - alpha·c."""

    falls: float  # up to here, the loss falls at every step
    settles: float | None  # past here, the optimum repels. None where that isn't known

    def __str__(self) -> str:
        falls = (
            f"On this data the loss falls at every step up to an alpha of about {_said(self.falls)}"
        )
        if self.settles is None:
            return f"{falls}: 2 over its steepest curvature. Past that it may zigzag."
        reason = f"as that is 2 over the curvature at the optimum, {_said(2 / self.settles)}"
        if self.settles < 1.1 * self.falls:
            return f"{falls}. Past that it can never settle, {reason}."
        return (
            f"{falls}, and then zigzags. Past {_said(self.settles)} it can never settle, {reason}."
        )


def _said(value: float) -> str:
    return figure(value, 2)


@single_threaded_blas()
def alpha_range(landscape: Landscape) -> AlphaRange:
    objective, optimum = GradientDescent().unpinned(landscape.objective), landscape.newton.weights
    falls = 2 * safe_alpha(objective)
    if objective.penalty.selects:  # a weight that rests in its kink takes no part
        objective = replace(
            objective, free=objective.free & (objective.is_unpenalised | (optimum != 0))
        )
    if landscape.fit.trained.cone:  # whose walls may steady a step that the curvature would not
        return AlphaRange(falls, None)
    if not landscape.has_optimum or not (curvature := steepest_curvature(objective, optimum)):
        return AlphaRange(falls, None)
    return AlphaRange(min(falls, 2 / curvature), 2 / curvature)


def steepest_curvature(objective: Objective, weights: Floats) -> float:
    """The Hessian's largest eigenvalue. Differences of the gradient serve under any penalty."""
    gradient = objective.at(weights).gradient

    def times(vector: Floats) -> Floats:
        nudged = objective.at(weights + _NUDGE * vector * objective.free)
        return (nudged.gradient - gradient) / _NUDGE

    return largest_eigenvalue(times, weights.shape)
