"""How sure the weights are: their covariance, likelihood-ratio tests and summary statistics."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse, special

from lrcore.arrays import Floats, Mask
from lrcore.features.terms import Term
from lrcore.fitting.basis import Basis
from lrcore.fitting.training import Trained
from lrcore.lazy import cached_property
from lrcore.solvers.curvature import MOST_EXACT, Factorised
from lrcore.solvers.newton import newton
from lrcore.solvers.run import drive

Z_95 = float(special.ndtri(0.975))
_NEAR_ENOUGH = 0.01  # standard errors from the optimum


class Inference:
    def __init__(self, trained: Trained) -> None:
        self.trained, self.objective = trained, trained.penalty.objective

    @cached_property
    def _curvature(self) -> Factorised | None:
        trained = self.trained
        if trained.is_separated or trained.stop == "diverged":
            return None
        if trained.run is trained.penalty.run and trained.penalty.curvature:
            return trained.penalty.curvature
        fits = trained.penalty.basis is not None or self.objective.free.size <= MOST_EXACT
        return Factorised(self.objective, trained.canonical) if fits else None

    @cached_property
    def distance(self) -> float:
        """How many standard errors from the optimum the weights are, whatever the solver said."""
        trained, curvature = self.trained, self._curvature
        if curvature is None:
            return 0.0 if trained.stop == "converged" and trained.run.distance <= 1e-4 else np.inf
        gradient = trained.run.point.gradient * self.objective.free
        squared = np.vdot(gradient, curvature.solve(gradient)) * min(self.objective.total, 1e7)
        return float(np.sqrt(abs(squared)))

    @property
    def at_optimum(self) -> bool:
        return self.distance <= _NEAR_ENOUGH

    @cached_property
    def covariance(self) -> Floats | None:
        """Of the free weights. Under ridge it is the posterior's, by Laplace's approximation."""
        if self._curvature is None or not self.at_optimum:
            return None
        return self._curvature.inverse() / self.objective.total

    def standard_errors(self, combinations: sparse.csr_array | Floats) -> Floats:
        """Of linear combinations of the flattened weights, one in each row."""
        if self.covariance is None:
            return np.full(combinations.shape[0], np.nan)
        own = combinations[:, np.flatnonzero(self.objective.free)]
        return np.sqrt(np.maximum((own * (own @ self.covariance)).sum(axis=1), 0))

    @cached_property
    def log_likelihood(self) -> float:
        objective, point = self.trained.objective, self.trained.run.point
        return min(0.0, objective.penalty(point.weights) - point.loss * objective.total)

    @cached_property
    def statistics(self) -> pd.Series:
        sizes, total = self.trained.problem.cases.class_sizes, self.objective.total
        fitted, null, weights = (
            self.log_likelihood,
            float(sizes @ np.log(sizes / total)),
            self._degrees(),
        )
        with np.errstate(over="ignore"):
            cox_snell = -np.expm1(2 * (null - fitted) / total)
        return pd.Series(
            {
                "log_likelihood": fitted,
                "null_log_likelihood": null,
                "parameters": weights,
                "aic": 2 * weights - 2 * fitted,
                "bic": np.log(total) * weights - 2 * fitted,
                "mcfadden": 1 - fitted / null,
                "cox_snell": cox_snell,
                "nagelkerke": cox_snell / -np.expm1(2 * null / total),
            }
        )

    def _degrees(self) -> float:
        """The number of free weights; under ridge, the effective number."""
        objective = self.objective
        if self.trained.penalty.basis is not None:
            return float(objective.free.sum())
        if self.covariance is None:
            return np.nan
        prior = np.broadcast_to(objective.strengths, objective.free.shape).ravel()
        flat = np.sum(objective.shifting & (objective.strengths == 0))
        return float(np.sum(1 - prior * self.covariance.diagonal()) - flat)

    @cached_property
    def term_tests(self) -> pd.DataFrame:
        """Each term against the model without it. Crosses that contain it are left out of both."""
        encoder, rows = self.trained.problem.encoder, []
        if self.trained.penalty.name in ("none", "partial") and self.covariance is not None:
            for place, term in enumerate(encoder.terms):
                if term.factors:
                    kept = ~np.array([_contains(other, term) for other in encoder.terms])[
                        encoder.owners
                    ]
                    larger, smaller = (
                        self._refit(kept),
                        self._refit(kept & (encoder.owners != place)),
                    )
                    degrees, statistic = (
                        larger[1] - smaller[1],
                        max(0, 2 * (larger[0] - smaller[0])),
                    )
                    p_value = special.chdtrc(degrees, statistic) if degrees else np.nan
                    rows.append((term.name, degrees, statistic * bool(degrees), p_value))
        return pd.DataFrame(rows, columns=["term", "df", "statistic", "p_value"])

    def _refit(self, kept: Mask) -> tuple[float, int]:
        """The log-likelihood and the free weights of the model with these columns alone."""
        if kept.all():
            return self.log_likelihood, int(self.objective.free.sum())
        problem, full = self.trained.problem, self.trained.penalty.basis
        assert full is not None
        basis = Basis.of(problem.gram, full.order[kept[full.order]], self.objective.total)
        objective = replace(
            self.objective, free=problem.objective(self.objective.strengths, basis).free
        )
        point = drive(newton(objective), 50, 1e-6).point
        return objective.penalty(point.weights) - point.loss * objective.total, int(
            objective.free.sum()
        )


def _contains(larger: Term, term: Term) -> bool:
    forms = {(factor.column, factor.form) for factor in larger.factors}
    return (
        len(term.factors) == 1
        and larger.is_cross
        and (term.columns[0], term.factors[0].form) in forms
    )
