"""Two ways to solve H·step = gradient: factorise the Hessian, or only multiply by it."""

import numpy as np
from scipy.linalg import lapack

from lrcore.arrays import Floats
from lrcore.solvers.objective import Objective

# Up to this many weights × classes the Hessian can be formed, so a fit can be pinned, checked for
# separation and given standard errors.
MOST_EXACT = 4_000
# From here that takes seconds, and under ridge conjugate gradients are quicker.
WIDE = 1_200
MANY_CLASSES = 40  # it also takes a pass over the rows for each pair of these
_MOST_PRODUCTS = 500


class Factorised:
    """The Cholesky factor of the Hessian at one point, which may be `formed` already."""

    def __init__(self, objective: Objective, weights: Floats, formed: Floats | None = None) -> None:
        self.free = objective.free
        hessian = objective.hessian(weights) if formed is None else formed
        # The loss is flat along a shift of an unpenalised column in every class. Any curvature
        # put there makes H invertible, and leaves the step and all contrasts as they are.
        if (flat := objective.shifting & (objective.prior == 0)).any():
            indexes = (np.cumsum(self.free) - 1).reshape(self.free.shape)
            for same in indexes.T[flat]:
                hessian[np.ix_(same, same)] += hessian[same, same].mean()
        diagonal, jitter = hessian.diagonal().copy(), 1e-15
        self._root, failed = lapack.dpotrf(hessian.T, lower=True)
        while failed and jitter < 1:  # rounding has made a nearly flat direction negative
            np.fill_diagonal(hessian, diagonal * (1 + jitter) + 1e-300)
            self._root, failed = lapack.dpotrf(hessian.T, lower=True)
            jitter *= 30

    def solve(self, gradient: Floats, precision: float = 0) -> Floats:
        step = np.zeros_like(gradient)
        if len(self._root):
            step[self.free] = lapack.dpotrs(self._root, gradient[self.free], lower=True)[0]
        return step

    @property
    def log_determinant(self) -> float:
        return 2 * float(np.log(self._root.diagonal()).sum())

    def inverse(self) -> Floats:
        lower: Floats = lapack.dpotri(self._root, lower=True)[0] if len(self._root) else self._root
        return lower + np.tril(lower, -1).T


class Iterative:
    """Preconditioned conjugate gradients, for models too wide to form the Hessian."""

    def __init__(self, objective: Objective, weights: Floats) -> None:
        self.objective = objective
        self.times, curvature = objective.hessian_operator(weights)
        strengths = objective.prior
        diagonal = np.maximum(curvature + strengths, 1e-12)
        self._scale = objective.free / diagonal
        # Raising a level while lowering its cells changes hardly any score, so the loss is far
        # flatter that way than the diagonal suggests. Each such direction gets its own scale.
        self._nesting = objective.design.nesting if strengths.any() else None
        if self._nesting:
            cells, levels = self._nesting
            self._absorbed = curvature / diagonal
            flatness = cells @ (self._absorbed * strengths).T + (levels @ strengths)[:, None]
            flatness += np.maximum(levels @ curvature.T - cells @ curvature.T, 0) + 1e-12
            self._nested_scale = (levels @ objective.free.T) / flatness

    def solve(self, gradient: Floats, precision: float = 0.01) -> Floats:
        """Stops when the residual has shrunk to `precision` times its first size."""
        step, residual = np.zeros_like(gradient), gradient.copy()
        direction = self._precondition(residual)
        size = first = float(np.vdot(residual, direction))
        for _ in range(_MOST_PRODUCTS):
            if size <= precision**2 * first:
                break
            product = self.times(direction)
            if (curvature := float(np.vdot(direction, product))) <= 0:
                break
            step += size / curvature * direction
            residual -= size / curvature * product
            preconditioned = self._precondition(residual)
            size, previous = float(np.vdot(residual, preconditioned)), size
            direction *= size / previous
            direction += preconditioned
        return step

    def _precondition(self, residual: Floats) -> Floats:
        preconditioned = residual * self._scale
        if self._nesting:
            cells, levels = self._nesting
            rise = levels @ residual.T - cells @ (self._absorbed * residual).T
            rise *= self._nested_scale
            preconditioned += (levels.T @ rise).T - self._absorbed * (cells.T @ rise).T
        if len(preconditioned) > 1:
            preconditioned -= preconditioned.mean(axis=0) * self.objective.shifting
            preconditioned *= self.objective.free
        return preconditioned


def can_factorise(objective: Objective) -> bool:
    """Whether that is quick enough for each of Newton's steps."""
    classes, width = objective.free[objective.free.any(axis=1)].shape
    if objective.penalty.shrinks:
        return classes * width <= WIDE and classes <= MANY_CLASSES
    return classes * width <= MOST_EXACT


def hessian_at(objective: Objective, weights: Floats) -> Factorised | Iterative:
    return (Factorised if can_factorise(objective) else Iterative)(objective, weights)
