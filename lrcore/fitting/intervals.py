"""Intervals and p-values for linear combinations of the weights, where they can be made to hold.

Wald's interval holds where the estimate has little bias and the likelihood is nearly a parabola.
Elsewhere there is the profile, or nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from lrcore.arrays import Floats, Mask
from lrcore.fitting.inference import Combinations, Inference
from lrcore.fitting.profile import Profile
from lrcore.lazy import cached_property
from lrcore.settings import Settings

_MOST_BIAS = 0.5  # in standard errors, at which an interval still covers 92%
_MOST_FROM_PRIOR = 0.03  # its share of a variance; past this, the bias is itself badly estimated
# With this many weights and this much overfitting, Firth's correction goes too far.
_MANY_WEIGHTS, _MOST_OVERFITTING = 20, 0.7
_LONGEST_MOVE = 1.0  # of a score for one standard error; over 1.4 in a cell that lacks a class
# Work for exact profiles: about 30 ms for each one unasked, and 2 s in all with penalty="firth".
_QUICK, _PATIENT = 1e5, 6e6


class Limits(NamedTuple):
    """NaN where one would not hold."""

    error: Floats
    low: Floats
    high: Floats
    p_value: Floats


class Intervals:
    """`spans` turn each combination into a log odds ratio across its usual range."""

    def __init__(self, inference: Inference, settings: Settings) -> None:
        self.inference, self.objective = inference, inference.objective
        self.penalty, self.asked = inference.trained.penalty, settings.intervals
        self._chose_penalty = settings.penalty == self.penalty.name

    def wald(self, combinations: Combinations, estimates: Floats | None = None) -> Limits:
        """Given `estimates`, the combinations are their gradients, as in the delta method."""
        if estimates is None:
            estimates = combinations @ self.inference.trained.weights.ravel()
        errors = self.inference.standard_errors(combinations)
        errors = np.where(errors > 0, errors, np.nan)
        sound = np.where(self._are_biased(combinations, errors), np.nan, errors)
        p_values = self.inference.p_values(estimates / errors)
        if self.penalty.shrinks:
            errors, p_values = sound, p_values * np.nan
        thin = self.inference.are_thin(combinations)
        sound, p_values = np.where(thin, np.nan, sound), np.where(thin, np.nan, p_values)
        reach = self.inference.critical * sound
        return Limits(errors, estimates - reach, estimates + reach, p_values)

    def best(self, combinations: Combinations, spans: Floats | float = 1.0) -> Limits:
        """Wald's, or the profile where that is asked for or needed."""
        limits = self.wald(combinations)
        if not self.prefers_profile:
            return limits
        every = np.flatnonzero(limits.error > 0).tolist()
        if self.profiles_all(len(every)):
            found = {row: self._profile(combinations, row).exactly() for row in every}
        else:
            is_wide = limits.error * spans > _LONGEST_MOVE
            wide = ((row, self._profile(combinations, row)) for row in every if is_wide[row])
            found = {
                row: profile.exactly() if self._profile_cost <= _QUICK else profile.along_tangent()
                for row, profile in wide
                if np.abs(profile.moves).max() > _LONGEST_MOVE
            }
        for row, values in found.items():
            limits.low[row], limits.high[row], limits.p_value[row] = values
        return limits

    @property
    def prefers_profile(self) -> bool:
        if self.asked or self.penalty.shrinks:
            return self.asked == "profile" and not self.penalty.shrinks
        return self.penalty.adds_cases and self.inference.has_likelihood and not self.is_crowded

    def profiles_all(self, combinations: int = 0) -> bool:
        """Whether each of so many gets an exact profile, and not only those that need one."""
        cost = max(combinations, self.objective.free.sum()) * self._profile_cost
        return bool(self.asked or (self._chose_penalty and cost <= _PATIENT))

    @cached_property
    def is_crowded(self) -> bool:
        """Whether there are so many weights for the cases that no estimate's bias is known."""
        inference, free = self.inference, self.objective.free
        if inference.naive_covariance is None or free.sum() < _MANY_WEIGHTS:
            return False
        if self.penalty.adds_cases:
            return self.objective.overfitting(inference.optimum) > _MOST_OVERFITTING
        errors = np.sqrt(inference.naive_covariance.diagonal())
        return self.penalty.is_zero and bool(np.any(np.abs(inference.bias[free]) > errors))

    def _are_biased(self, combinations: Combinations, errors: Floats) -> Mask:
        if self.asked == "wald" or self.inference.covariance is None:
            return np.zeros(len(errors), bool)
        if self.is_crowded or self.penalty.adds_cases:
            return np.full(len(errors), self.is_crowded)
        biases = np.abs(combinations @ self.inference.bias.ravel())
        from_prior = self.inference.prior_variances(combinations) / errors**2
        return (biases > _MOST_BIAS * errors) | (from_prior > _MOST_FROM_PRIOR)

    def _profile(self, combinations: Combinations, row: int) -> Profile:
        optimum, hessian = self.inference.optimum, self.inference.hessian
        assert hessian is not None  # as the combination has an error
        combination = sparse.csr_array(combinations[[row]]).toarray().reshape(optimum.weights.shape)
        return Profile(self.objective, optimum, hessian, combination)

    @cached_property
    def _profile_cost(self) -> float:
        """Of one profile: passes over the rows for each pair of classes, and factorisations."""
        objective, terms = self.objective, len(self.inference.trained.problem.encoder.terms)
        pairs = special.comb(objective.family.classes, 2)
        return pairs * terms * (objective.design.rows + 4_000) + 25 * objective.free.sum() ** 2
