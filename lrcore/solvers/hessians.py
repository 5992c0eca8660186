"""Two ways to solve H·step = gradient: factorise the Hessian, or only multiply by it."""

import numpy as np
from scipy.linalg import blas, lapack

from lrcore.arrays import Floats
from lrcore.solvers.objective import Objective

# Up to this many weights × classes the Hessian can be formed, so a fit can be pinned, checked for
# separation and given standard errors.
MOST_EXACT = 4_000
# From here that takes seconds, and under ridge conjugate gradients are quicker.
WIDE = 1_200
MANY_CLASSES = 40  # it also takes a pass over the rows for each pair of these
_MOST_PRODUCTS = 500
_FOLLOWS = 0.2  # a child that makes up less of its parent's move is left out of their nest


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
        self._scale = objective.free / np.maximum(curvature + objective.prior, 1e-12)
        is_nested = objective.design.nestings and objective.prior.any()
        self._nests = _Nests(objective, curvature) if is_nested else None

    def solve(self, gradient: Floats, precision: float = 0.01) -> Floats:
        """Stops when the residual has shrunk to `precision` times its first size."""
        step, residual = np.zeros(gradient.shape), gradient.copy()
        direction = self._precondition(residual)
        size = first = float(np.vdot(residual, direction))
        for _ in range(_MOST_PRODUCTS):
            if size <= precision**2 * first:
                break
            product = self.times(direction)
            if (curvature := float(np.vdot(direction, product))) <= 0:
                break
            # In place, as a wide model's vectors are larger than the cache.
            blas.daxpy(direction.ravel(), step.ravel(), a=size / curvature)
            blas.daxpy(product.ravel(), residual.ravel(), a=-size / curvature)
            preconditioned = self._precondition(residual)
            size, previous = float(np.vdot(residual, preconditioned)), size
            direction *= size / previous
            direction += preconditioned
        return step

    def _precondition(self, residual: Floats) -> Floats:
        preconditioned = residual * self._scale
        if self._nests:
            self._nests.add_steps(residual, preconditioned)
        if len(preconditioned) > 1:
            preconditioned -= preconditioned.mean(axis=0) * self.objective.shifting
            preconditioned *= self.objective.free
        return preconditioned


class _Nests:
    """Raising a level while lowering its cells changes hardly any score, so the loss is far flatter
    that way than the diagonal suggests. Each such direction gets its own scale.
    """

    def __init__(self, objective: Objective, curvature: Floats) -> None:
        (within, parents), strengths = objective.design.nests, objective.prior
        follows = curvature / np.maximum(curvature + strengths, 1e-12)
        children = self._children = np.flatnonzero(follows.max(axis=0) > _FOLLOWS)
        within = within[children]
        nests = np.flatnonzero(np.bincount(within.indices))
        self._within, self._parents = within[:, nests], parents[nests]
        self._holds, self._follows = self._within.T, follows[:, children]
        unexplained = curvature[:, self._parents] - self._sums(curvature[:, children])
        flatness = self._sums(self._follows * strengths[children]) + strengths[self._parents]
        flatness += np.maximum(unexplained, 0) + 1e-12
        self._scale = objective.free[:, self._parents] / flatness

    def add_steps(self, residual: Floats, step: Floats) -> None:
        lost = self._sums(self._follows * residual.take(self._children, axis=1))
        rises = (residual.take(self._parents, axis=1) - lost) * self._scale
        for own, rise, follows in zip(step, rises, self._follows, strict=True):
            np.add.at(own, self._parents, rise)
            own[self._children] -= follows * (self._within @ rise)

    def _sums(self, by_child: Floats) -> Floats:
        sums: Floats = (self._holds @ by_child.T).T
        return sums


def can_factorise(objective: Objective) -> bool:
    """Whether that is quick enough for each of Newton's steps."""
    classes, width = objective.free[objective.free.any(axis=1)].shape
    if objective.penalty.shrinks:
        return classes * width <= WIDE and classes <= MANY_CLASSES
    return classes * width <= MOST_EXACT


def hessian_at(objective: Objective, weights: Floats) -> Factorised | Iterative:
    return (Factorised if can_factorise(objective) else Iterative)(objective, weights)
