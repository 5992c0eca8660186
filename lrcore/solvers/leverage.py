"""How much the fit rests on each row, from M = x·H⁻¹·xᵀ: the covariance of the row's scores."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np

from lrcore.arrays import Floats
from lrcore.families import log_losses
from lrcore.solvers.hessians import Factorised
from lrcore.solvers.objective import Objective
from lrcore.solvers.solve import Solution

_VALUES_AT_ONCE = 2**22


def determinant_gradient(objective: Objective, weights: Floats, hessian: Factorised) -> Floats:
    """Of log det H. A row's part of it is tr(M·D), where D = diag(p) - p·pᵀ."""
    probabilities = objective.probabilities(weights)[objective.family.scored]
    slopes = np.empty_like(probabilities)
    for rows, covariances in score_covariances(objective, hessian):
        p = probabilities[:, rows]
        gaps = np.einsum("kkn->kn", covariances) - 2 * np.einsum("jkn,kn->jn", covariances, p)
        slopes[:, rows] = p * (gaps - np.einsum("kn,kn->n", p, gaps))
    return objective.design.transposed_times(objective.observations.weighted(slopes))


def leverages(objective: Objective, weights: Floats, hessian: Factorised) -> Floats:
    """tr(M·D) for all of a row's cases. They add up to the number of weights."""
    probabilities = objective.probabilities(weights)[objective.family.scored]
    traces = np.empty(objective.design.rows)
    for rows, covariances in score_covariances(objective, hessian):
        p = probabilities[:, rows]
        traces[rows] = np.einsum("kkn,kn->n", covariances, p)
        traces[rows] -= np.einsum("jkn,jn,kn->n", covariances, p, p)
    return objective.observations.weighted(traces)


def determined(objective: Objective, hessian: Factorised) -> Floats:
    """The share of each weight that the data fix, and not a ridge. Their sum is the df."""
    variances = objective.zeros()
    if objective.prior.any():
        variances[objective.free] = hessian.inverse().diagonal() / objective.total
    return objective.free - objective.prior * variances


def leave_one_out(solution: Solution) -> float:
    """The mean log-loss of cases that the fit didn't see, by one Newton step away from each.

    Without a case, its scores move by (I - M·D)⁻¹·M·residuals (Pregibon, 1981).
    """
    objective = solution.objective
    family, seen, scores = (
        objective.family,
        objective.observations,
        objective.scores(solution.weights),
    )
    probabilities = family.probabilities(scores)[family.scored]
    residuals, identity = probabilities - seen.one_hot()[family.scored], np.eye(len(scores))
    for rows, covariances in score_covariances(objective, solution.hessian):
        moves = np.einsum("jkn,kn->nj", covariances, residuals[:, rows])[:, :, None]
        p = probabilities[:, rows].T[:, :, None]
        leverages = covariances.T @ (p * (identity - p.transpose(0, 2, 1)))
        # A trace more than I, for the case that alone determines a weight.
        scores[:, rows] += np.linalg.solve(identity * (1 + 1e-9) - leverages, moves)[:, :, 0].T
    return seen.mean(log_losses(family.probabilities(scores), seen.labels))


def score_covariances(objective: Objective, hessian: Factorised) -> Iterator[tuple[slice, Floats]]:
    """Some rows at a time, as (scored classes, scored classes, rows)."""
    design, (classes, width) = objective.design, hessian.free.shape
    covariance = np.zeros((classes * width, classes * width))
    covariance[np.ix_(hessian.free.ravel(), hessian.free.ravel())] = hessian.inverse()
    blocks = covariance.reshape(classes, width, classes, width) / objective.total
    moving, at_once = np.flatnonzero(hessian.free.any(axis=1)), _VALUES_AT_ONCE // classes**2
    for start in range(0, design.rows, at_once):
        rows = slice(start, min(start + at_once, design.rows))
        part = design if design.rows <= at_once else design[np.arange(rows.start, rows.stop)]
        covariances = np.zeros((classes, classes, part.rows))
        for j, k in combinations_with_replacement(moving, 2):
            symmetric = (blocks[j, :, k] + blocks[k, :, j]) / 2
            covariances[j, k] = covariances[k, j] = part.quadratic_forms(symmetric)
        yield rows, covariances
