"""How much the log-loss's gradient varies from sample to sample: the meat of the sandwich.

In a simple sample that is the Hessian. With case weights or clusters it is measured, as the sum of
s·sᵀ over the independent units, where s is a unit's part of the gradient. Matrices are over the
free weights, in the order of `weights[free]`.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse

from lrcore.arrays import Floats
from lrcore.fitting.clusters import sums_by_cluster
from lrcore.solvers.hessians import Factorised
from lrcore.solvers.leverage import leverages
from lrcore.solvers.objective import Objective

_SPARSE = 0.05  # with more of its entries filled, a matrix multiplies quicker written out
_ROWS_AT_ONCE = 2048


def sandwich(objective: Objective, weights: Floats, hessian: Factorised) -> Floats:
    """The covariance of the free weights, with G/(G - 1) for G units, as in R's svyglm.

    What a penalty adds to the data it also adds to the meat. Otherwise a level whose cases all
    agree would have no residuals, and would seem to be known exactly.
    """
    units, meat = objective.observations.units, _meat(objective, weights)
    meat *= units / max(units - 1, 1)
    meat[np.diag_indices_from(meat)] += objective.prior[np.nonzero(objective.free)[1]]
    if objective.penalty.adds_cases:
        meat += _added_cases(objective, weights, hessian)
    bread = hessian.inverse() / objective.total
    return bread @ meat @ bread


def design_effect(objective: Objective, weights: Floats) -> float:
    """The intercepts', and at least 1: a quick guide to how much the design adds to variances."""
    seen = objective.observations
    if seen.is_simple:
        return 1.0
    return max(1.0, *map(seen.design_effect, _residuals(objective, weights)))


def extra_optimism(objective: Objective, weights: Floats, hessian: Factorised) -> float:
    """How much more the mean loss rises on new units than it would in a simple sample.

    The summed loss rises by tr(H⁻¹·meat) (Takeuchi, 1976).
    """
    seen = objective.observations
    if seen.is_simple:
        return 0.0
    residuals = _residuals(objective, weights)
    simple = _centred(_of_cases(objective, residuals, seen.sizes), objective, residuals, seen.total)
    return float(np.vdot(hessian.inverse(), _meat(objective, weights) - simple)) / seen.total**2


def _meat(objective: Objective, weights: Floats) -> Floats:
    residuals, (seen, rows) = _residuals(objective, weights), objective.observations.uncollapsed
    if seen.clusters is None:
        squares = seen.sizes**2 / seen.unweighted.sizes
        meat = _of_cases(objective, residuals, np.bincount(rows, squares).astype(float))
    else:
        meat = _of_clusters(objective, residuals)
    return _centred(meat, objective, residuals, seen.units)


def _centred(meat: Floats, objective: Objective, residuals: Floats, units: float) -> Floats:
    """About the units' mean, which a penalty keeps from being zero."""
    weighted = objective.observations.weighted(residuals)
    gradient = objective.design.transposed_times(weighted)[objective.free]
    return meat - np.outer(gradient, gradient) / units


def _residuals(objective: Objective, weights: Floats) -> Floats:
    every = objective.probabilities(weights) - objective.observations.one_hot()
    return every[objective.family.scored]


def _of_cases(objective: Objective, residuals: Floats, squares: Floats) -> Floats:
    """`squares` has each row's sum of squared case weights."""
    return _by_classes(objective, lambda j, k: squares * residuals[j] * residuals[k])


def _added_cases(objective: Objective, weights: Floats, hessian: Factorised) -> Floats:
    """Firth's correction adds to every class of a row: half a case where the row stands alone."""
    family = objective.family
    p = objective.probabilities(weights)[family.scored]
    added = leverages(objective, weights, hessian) / (2 * (family.classes - 1))
    return _by_classes(
        objective, lambda j, k: added * ((j == k) - p[j] - p[k] + family.classes * p[j] * p[k])
    )


def _by_classes(objective: Objective, diagonal: Callable[[int, int], Floats]) -> Floats:
    """The matrix in which classes j and k meet in Xᵀ·diag(diagonal(j, k))·X."""
    design, moving = objective.design, np.flatnonzero(objective.free.any(axis=1))
    blocks = np.zeros((len(moving), design.width, len(moving), design.width))
    for j, k in combinations_with_replacement(range(len(moving)), 2):
        values = diagonal(moving[j], moving[k])
        gram = design.gram(np.maximum(values, 0))
        if values.min() < 0:  # `gram` takes square roots
            gram -= design.gram(np.maximum(-values, 0))
        blocks[j, :, k] = blocks[k, :, j] = gram
    free = objective.free[moving].ravel()
    return blocks.reshape(len(free), len(free))[free][:, free]


def _of_clusters(objective: Objective, residuals: Floats) -> Floats:
    design, free = objective.design, objective.free
    meat, moving = np.zeros((free.sum(), free.sum())), free.any(axis=1)
    sums = sums_by_cluster(design, objective.observations, residuals[moving], free[moving])
    for numbers, places, cells in sums:
        meat += _gram(cells)
        meat[np.ix_(places, places)] += numbers @ numbers.T
        mixed = numbers @ cells
        meat[places] += mixed
        meat[:, places] += mixed.T
    return meat


def _gram(matrix: sparse.csr_array) -> Floats:
    if matrix.nnz < _SPARSE * np.prod(matrix.shape):
        return np.asarray((matrix.T @ matrix).toarray())
    gram = np.zeros((matrix.shape[1], matrix.shape[1]))
    for start in range(0, matrix.shape[0], _ROWS_AT_ONCE):
        rows = matrix[start : start + _ROWS_AT_ONCE].toarray()
        gram += rows.T @ rows
    return gram
