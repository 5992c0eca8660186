"""Firth's correction for two classes: the log-loss less half the log-determinant of its Hessian."""

import numpy as np
from scipy.linalg import LinAlgError, cholesky, solve_triangular

from lrcore.arrays import Floats
from lrcore.solvers.objective import Objective, Point

_ROWS_AT_ONCE = 2048


class FirthObjective(Objective):
    """`hessian` stays the plain Fisher information, which the standard errors come from."""

    @property
    def is_penalised(self) -> bool:
        return True

    def at(self, weights: Floats) -> Point:
        plain = super().at(weights)
        if (root := self._root(weights)) is None:
            return plain._replace(loss=np.inf)
        negative, positive = self.probabilities(weights)
        leverages = self.weighted(negative * positive) * self._lengths(root)
        push = self.design.transposed_times((leverages * (0.5 - positive))[None])
        return plain._replace(
            loss=plain.loss - float(np.log(root.diagonal()).sum()) / self.total,
            gradient=plain.gradient - push * self.free / self.total,
        )

    def at_zero(self) -> Point:
        return self.at(self.zeros())

    def penalty(self, weights: Floats) -> float:
        root = self._root(weights)
        return np.inf if root is None else -float(np.log(root.diagonal()).sum())

    def _root(self, weights: Floats) -> Floats | None:
        """The Cholesky factor of the summed information, unless that has become singular."""
        try:
            return cholesky(self.hessian(weights) * self.total, lower=True)
        except (LinAlgError, ValueError):
            return None

    def _lengths(self, root: Floats) -> Floats:
        """xᵀ·H⁻¹·x for each row x."""
        lengths, every = [], np.arange(self.design.rows)
        for start in range(0, self.design.rows, _ROWS_AT_ONCE):
            rows = self.design[every[start : start + _ROWS_AT_ONCE]].dense()[self.free[0]]
            lengths.append((solve_triangular(root, rows, lower=True) ** 2).sum(axis=0))
        return np.concatenate(lengths)
