"""The lasso's path: a model for each λ, and how well each predicts rows that it didn't see."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lrcore import parallel
from lrcore.arrays import Floats, Mask
from lrcore.families import log_losses
from lrcore.findings import RemediableError, Remedy
from lrcore.fitting import ties
from lrcore.fitting.problem import Problem
from lrcore.fitting.strength import tuning_folds
from lrcore.fitting.trained import PathPoint, Trained
from lrcore.lazy import cached_property
from lrcore.solvers.continuation import Continuation
from lrcore.solvers.newton import PerClassNewton
from lrcore.solvers.objective import Objective
from lrcore.solvers.penalties import Lasso
from lrcore.solvers.solve import Monitor, Solver, solve

LASSO = "all weights"  # the one group that has a strength

_RATIO = 0.75  # of each λ to the one before
_WEAKEST, _STRONGEST = 0.01, 1e12
_PATIENCE = 3  # steps without a gain
_GAIN, _CLEARLY_WORSE = 2e-5, 0.005  # shares of the held-out loss
_BISECTIONS = 6


class LassoFits:
    """One problem under the lasso, at any λ."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.l1_ratio = problem, problem.settings.l1_ratio
        self.is_penalised = np.arange(problem.encoder.width) >= problem.encoder.has_intercept
        self._free = problem.free(None)
        if self.l1_ratio == 1:  # the elastic net has no ties: equal columns share their weight
            self._free &= ~ties.repeated_columns(problem)

    def penalty(self, strength: float) -> Lasso:
        return Lasso(np.where(self.is_penalised, strength, 0.0), self.l1_ratio)

    def objective(self, strength: float) -> Objective:
        return replace(self.problem.objective(self.penalty(strength)), free=self._free)

    def sparsest(self, weights: Floats) -> Floats:
        return ties.sparsest(self.problem, weights) if self.l1_ratio == 1 else weights

    def best(self, solver: Solver, monitor: Monitor) -> Trained:
        """At the λ that was given, or else the one that predicts best within `max_weights`."""
        if isinstance(solver, PerClassNewton):
            raise RemediableError(
                "Per-class Newton can't move a weight from one class to another, which the lasso "
                "needs to find its zeros. Use Newton or gradient descent.",
                Remedy("Use Newton", {"solver": "newton"}),
            )
        settings = self.problem.settings
        if settings.strength:
            return self.trained(settings.strength, solver, monitor)
        path = self.path(monitor, most := settings.max_weights)
        trained = self.trained(min(path, key=lambda point: point.loss).strength, solver, monitor)
        while trained.stop == "converged" and most is not None and trained.nonzero > most:
            # The path is solved less exactly, and may end just where another weight enters.
            trained = self.trained(1.01 * trained.strengths[LASSO], solver, monitor)
        return replace(trained, path=path)

    def trained(self, strength: float, solver: Solver, monitor: Monitor) -> Trained:
        monitor.stage, objective = "Fitting", self.objective(strength)
        solution = solve(objective, solver, None, monitor)
        if solution.stop == "converged":
            solution.point = solution.point._replace(weights=self.sparsest(solution.weights))
            solution.snapshots[len(solution.history) - 1] = solution.weights
        return Trained(self.problem, objective, None, solution, {LASSO: strength})

    def path(self, monitor: Monitor, most: int | None = None) -> list[PathPoint]:
        """From the λ at which every weight is zero, to past the best or to `most` weights."""
        monitor.stage, whole = "Following the lasso's path", self.objective(_STRONGEST)
        fits, tolerance = Continuation(whole, whole.zeros()), 0.003 / whole.total**0.5

        def nonzero_at(strength: float) -> int:
            return whole.nonzero(self.sparsest(fits.to(self.penalty(strength), tolerance)))

        validation = _Validation(self, whole, fits.to(self.penalty(_STRONGEST), tolerance / 100))
        first = np.abs(fits.point.gradient).max() * whole.total / self.l1_ratio
        strength, points = _rounded(max(first * 1.01, _WEAKEST)), list[PathPoint]()
        while True:
            nonzero = nonzero_at(strength)
            is_past = most is not None and nonzero > most
            if most is not None and is_past:
                too_weak, (strength, nonzero, *_) = strength, points[-1]
                for _ in range(_BISECTIONS):
                    middle = _rounded(math.sqrt(too_weak * strength))
                    if (count := nonzero_at(middle)) > most:
                        too_weak = middle
                    else:
                        strength, nonzero = middle, count
            if not points or strength < points[-1].strength:
                points.append(PathPoint(strength, nonzero, *validation.loss_at(strength)))
            if is_past or monitor.interrupt.is_set() or self._is_long_enough(points):
                return points
            monitor.fraction = math.log(
                strength / points[0].strength, _WEAKEST / points[0].strength
            )
            strength = _rounded(strength * _RATIO)

    def _is_long_enough(self, points: Sequence[PathPoint]) -> bool:
        """Rare levels enter long after the numbers, so a plateau alone is no reason to end."""
        last, losses = points[-1], [point.loss for point in points]
        if last.strength * _RATIO < _WEAKEST:
            return True
        if min(losses[-_PATIENCE:]) < min(losses[:-_PATIENCE], default=math.inf) * (1 - _GAIN):
            return False
        is_spent = last.strength < 1 or 2 * last.nonzero >= self._free.sum()
        return is_spent or last.loss > min(losses) * (1 + _CLEARLY_WORSE)


def whole_path(trained: Trained, monitor: Monitor) -> list[PathPoint]:
    """With the points that training reached, and those beyond."""
    if trained.path and trained.problem.settings.max_weights is None and trained.stop != "stopped":
        return list(trained.path)
    points = [*LassoFits(trained.problem).path(monitor), *trained.path]
    return sorted({point.strength: point for point in points}.values(), reverse=True)


class _Validation:
    """The same path in each fold of a cross-validation."""

    def __init__(self, lasso: LassoFits, whole: Objective, start: Floats) -> None:
        self.lasso, self.whole, self.folds = lasso, whole, tuning_folds(whole)
        present, self._fold = np.unique(self.folds.fold, return_inverse=True)
        self._training = [
            whole.counting(self.folds.sizes_without(fold, whole.design.rows)) for fold in present
        ]
        self._fits = [Continuation(training, start) for training in self._training]

    def loss_at(self, strength: float) -> tuple[float, float]:
        """The mean held-out loss, and its standard error."""
        seen, whole = self.folds.observations, self.whole

        def fitted(fold: int) -> Floats:
            penalty = self.lasso.penalty(strength * self._training[fold].total / whole.total)
            return self._fits[fold].to(penalty, 0.1 / whole.total**0.5, share=0.2)

        weights = parallel.each(fitted, range(len(self._fits)), rows=len(seen))
        every = whole.design.times(np.vstack(weights)).reshape(len(weights), len(weights[0]), -1)
        scores = every[self._fold, :, self.folds.rows].T
        losses = log_losses(whole.family.probabilities(scores), seen.labels)
        # A class that a fold never saw has a chance that only falls with each step.
        losses[self._is_unseen] = math.log(whole.total)
        return seen.mean(losses), seen.standard_error(losses)

    @cached_property
    def _is_unseen(self) -> Mask:
        sizes = np.array([training.observations.class_sizes for training in self._training])
        return sizes[self._fold, self.folds.observations.labels] == 0


def _rounded(strength: float) -> float:
    """So that the λ that a user reads gives the very same model."""
    return float(f"{strength:.3g}")
