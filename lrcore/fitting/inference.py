"""How sure the weights are: their covariance, and summary statistics."""

from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse, special

from lrcore.arrays import Floats, Mask
from lrcore.fitting.clusters import Support
from lrcore.fitting.nested import Nested
from lrcore.fitting.sandwich import sandwich
from lrcore.fitting.trained import Trained
from lrcore.lazy import cached_property
from lrcore.solvers.hessians import Factorised
from lrcore.solvers.leverage import determinant_gradient, determined
from lrcore.solvers.objective import Point

Combinations: TypeAlias = sparse.csr_array | Floats  # of the flattened weights, one in each row

_SLIGHT_BIAS = 0.1  # in standard errors
_NEAR_ENOUGH = 0.01  # standard errors from the optimum
_SINGULAR = 1e-10
_LEAST_COVERAGE = 0.85  # were a cluster's rows all one, as they seldom are

STATISTIC_NAMES = {
    "log_likelihood": "Log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
    "mcfadden": "McFadden R²",
    "cox_snell": "Cox-Snell R²",
    "nagelkerke": "Nagelkerke R²",
}


class Test(NamedTuple):
    df: int
    statistic: float
    p_value: float


class Inference:
    def __init__(self, trained: Trained) -> None:
        self.trained, self.objective = trained, trained.objective

    @cached_property
    def hessian(self) -> Factorised | None:
        trained, solution = self.trained, self.trained.solution
        problem = trained.problem
        # A wide ridge's intervals hardly ever hold, so they are worked out only on request.
        is_dear = not problem.can_pin if problem.settings.intervals else problem.is_wide
        is_too_wide = trained.basis is None and is_dear
        if trained.is_separated or trained.stop == "diverged" or is_too_wide:
            return None
        if trained.penalty.selects:  # no interval holds for weights that these rows selected
            return None
        if solution.objective is self.objective:
            return solution.hessian
        return Factorised(self.objective, solution.weights)

    @cached_property
    def distance(self) -> float:
        """How many standard errors from the optimum the weights are, whatever the solver said."""
        solution = self.trained.solution
        if self.hessian is None:
            return 0.0 if self.trained.stop == "converged" and solution.distance <= 1e-4 else np.inf
        gradient = solution.point.gradient * self.objective.free
        squared = np.vdot(gradient, self.hessian.solve(gradient)) * min(self.objective.total, 1e7)
        return float(np.sqrt(abs(squared)))

    @property
    def at_optimum(self) -> bool:
        return self.distance <= _NEAR_ENOUGH

    @property
    def has_likelihood(self) -> bool:
        """With case weights or clusters the loss is none, and only Wald's tests hold."""
        return self.objective.observations.is_simple

    @property
    def has_tests(self) -> bool:
        return not self.trained.penalty.shrinks and self.covariance is not None

    @cached_property
    def naive_covariance(self) -> Floats | None:
        """H⁻¹. Under ridge it is the posterior's, by Laplace's approximation."""
        if self.hessian is None or not self.at_optimum:
            return None
        return self.hessian.inverse() / self.objective.total

    @cached_property
    def covariance(self) -> Floats | None:
        """Of the free weights, under the study's design."""
        if self.has_likelihood or self.hessian is None or not self.at_optimum:
            return self.naive_covariance
        if self.degrees < 1:
            return None
        return sandwich(self.objective, self.trained.weights, self.hessian)

    @cached_property
    def degrees(self) -> float:
        """Of freedom of the errors: as in R's svyglm, the units less one class's weights."""
        if self.has_likelihood:
            return np.inf
        seen, weights = self.objective.observations, self._parameters()
        return seen.units - np.round(weights / (seen.classes - 1))

    @property
    def critical(self) -> float:
        """The standard errors on each side of a 95% interval."""
        return float(special.stdtrit(self.degrees, 0.975))

    def p_values(self, ratios: Floats) -> Floats:
        """Of estimates over their standard errors."""
        p_values: Floats = 2 * special.stdtr(self.degrees, -np.abs(ratios))
        return p_values

    def are_thin(self, combinations: Combinations) -> Mask:
        """Whether each rests on so few clusters that the sandwich misses much of its variance."""
        seen, settings = self.objective.observations, self.trained.problem.settings
        is_clustered = settings.cluster and seen.units < seen.unweighted.total
        if not is_clustered or settings.intervals == "wald" or self.covariance is None:
            return np.zeros(combinations.shape[0], bool)
        assert self.naive_covariance is not None
        free = self._free(combinations)
        variances = _variances(free, self.naive_covariance)
        return self._support.coverage(free, variances, self.critical) < _LEAST_COVERAGE

    @cached_property
    def _support(self) -> Support:
        return Support(self.objective, self.trained.weights)

    def wald_test(self, combinations: Combinations) -> Test:
        """That these independent combinations are all zero: χ², or F without a likelihood."""
        size = combinations.shape[0]
        if not size or self.covariance is None or size >= self.objective.observations.units:
            return Test(size, np.nan if size else 0.0, np.nan)
        if self.are_thin(combinations).any():
            return Test(size, np.nan, np.nan)
        free = self._free(combinations)
        estimates = combinations @ self.trained.weights.ravel()
        covariance = free @ (free @ self.covariance).T
        errors = np.sqrt(covariance.diagonal().clip(0))
        if not errors.all():  # as for a curve crossed with a column that never varies
            return Test(size, np.nan, np.nan)
        spreads, axes = np.linalg.eigh(covariance / np.outer(errors, errors))
        if spreads[0] < _SINGULAR:  # as for a term whose levels lie in too few clusters
            return Test(size, np.nan, np.nan)
        statistic = float(np.sum((estimates / errors @ axes) ** 2 / spreads))
        if self.has_likelihood:
            return Test(size, statistic, special.chdtrc(size, statistic))
        return Test(size, statistic / size, special.fdtrc(size, self.degrees, statistic / size))

    def standard_errors(self, combinations: Combinations) -> Floats:
        if self.covariance is None:
            return np.full(combinations.shape[0], np.nan)
        return np.sqrt(_variances(self._free(combinations), self.covariance).clip(0))

    def prior_variances(self, combinations: Combinations) -> Floats:
        """The part of each variance that comes from a ridge, and not from the data."""
        assert self.naive_covariance is not None
        if not self.objective.penalty.shrinks:
            return np.zeros(combinations.shape[0])
        prior = self.objective.prior[np.nonzero(self.objective.free)[1]]
        return (self._free(combinations) @ self.naive_covariance) ** 2 @ prior

    def _free(self, combinations: Combinations) -> Combinations:
        return combinations[:, np.flatnonzero(self.objective.free)]

    @cached_property
    def bias(self) -> Floats:
        """Of the weights, to first order: the part that Firth removes, and a ridge's."""
        objective, weights = self.objective, self.trained.weights
        assert self.hessian is not None
        assert self.naive_covariance is not None
        # A curve's smoothing is left out: as in mgcv, the posterior's covariance allows for it.
        slope = objective.prior * weights * objective.penalty.shrinks
        # The likelihood's part is dear to find. It inflates the weights by about `overfitting`.
        errors = np.sqrt(self.naive_covariance.diagonal())
        largest_z = np.abs(weights[objective.free] / errors).max()
        if largest_z * objective.overfitting(self.trained.solution.point) > _SLIGHT_BIAS:
            slope = slope + determinant_gradient(objective, weights, self.hessian) / 2
        return -self.hessian.solve(slope) / objective.total

    @cached_property
    def nested(self) -> Nested:
        return Nested(self.trained)

    @cached_property
    def optimum(self) -> Point:
        """With the gradient of the pinned weights at zero, whichever solver got there."""
        return self.objective.at(self.trained.weights)

    @cached_property
    @np.errstate(all="ignore")  # the weights of a run that diverged may overflow
    def log_likelihood(self) -> float:
        return self.objective.log_likelihood(self.trained.solution.point)

    @cached_property
    @np.errstate(over="ignore")
    def statistics(self) -> pd.Series:
        sizes, total = self.objective.observations.class_sizes, self.objective.total
        fitted, weights = self.log_likelihood, self._parameters()
        penalised = weights if self.has_likelihood else np.nan
        null = float(sizes @ np.log(sizes / total))
        cox_snell = -np.expm1(2 * (null - fitted) / total)
        return pd.Series(
            {
                "log_likelihood": fitted,
                "null_log_likelihood": null,
                "parameters": weights,
                "aic": 2 * penalised - 2 * fitted,
                "bic": np.log(total) * penalised - 2 * fitted,
                "mcfadden": 1 - fitted / null,
                "cox_snell": cox_snell,
                "nagelkerke": cox_snell / -np.expm1(2 * null / total),
            }
        )

    def _parameters(self) -> float:
        """The number of free weights; under ridge, the effective number."""
        objective = self.objective
        if self.trained.basis is not None and not objective.prior.any():
            return float(objective.free.sum())
        if self.trained.penalty.selects:  # as Zou, Hastie and Tibshirani (2007) count them
            intercepts = objective.is_unpenalised.sum() * (objective.family.classes - 1)
            return float(self.trained.nonzero + intercepts)
        if self.hessian is None or not self.at_optimum:
            return np.nan
        flat = np.sum(objective.shifting & (objective.prior == 0))
        return float(determined(objective, self.hessian).sum() - flat)


def _variances(combinations: Combinations, covariance: Floats) -> Floats:
    variances: Floats = (combinations * (combinations @ covariance)).sum(axis=1)
    return variances
