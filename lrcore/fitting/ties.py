"""Where several sets of weights are equally good under the lasso, picks one with the fewest.

With every level its own column, that is the rule: 0.3 for one sex and -0.2 for the other cost as
much as 0.5 for one alone, and the intercept makes up the difference.
"""

import numpy as np
import pandas as pd

from lrcore.arrays import Floats, Ints, Mask
from lrcore.fitting.basis import Basis
from lrcore.fitting.problem import Problem

_MOST_SIMPLIFIED = 400  # weights; in a larger model a few more go unnoticed
_ROUNDING = 1e-9


def repeated_columns(problem: Problem) -> Mask:
    """Those equal to an earlier one, such as a level's only crossed cell, or to its negative."""
    design = problem.design
    sums = design.transposed_times(np.random.default_rng(0).random((2, design.rows)))
    # Single precision forgives the order of the additions, and two sums rule out a chance match.
    return pd.DataFrame(np.abs(sums).T.astype(np.float32)).duplicated().to_numpy()


def sparsest(problem: Problem, weights: Floats) -> Floats:
    """With the same probabilities and no larger a sum of |w|, on independent columns."""
    encoder, classes = problem.encoder, len(weights)
    is_penalised = np.arange(encoder.width) >= encoder.has_intercept
    used = (weights != 0) | ~is_penalised
    columns = np.flatnonzero(used.any(axis=0))
    has_ties = classes > 1 or encoder.width > len(encoder.terms)
    if not has_ties or not 0 < used.sum() <= _MOST_SIMPLIFIED:
        return weights
    # Column by column, so that main effects are preferred to crosses.
    column, label = np.nonzero(used[:, columns].T)
    shifts = np.eye(classes) - (1 / classes if classes > 1 else 0)
    gram = _gram(problem, columns)[np.ix_(column, column)] * shifts[np.ix_(label, label)]
    basis = Basis.of(gram, np.arange(len(gram)), problem.observations.total)
    idle = (np.eye(len(gram)) - basis.projection)[:, ~basis.free].T
    simplest = np.zeros_like(weights)
    place = label, columns[column]
    simplest[place] = _to_vertex(weights[place], idle, is_penalised[columns[column]])
    return simplest


def _gram(problem: Problem, columns: Ints) -> Floats:
    if problem.encoder.width <= _MOST_SIMPLIFIED:
        return problem.gram[np.ix_(columns, columns)]  # which a whole path shares
    return problem.design.restricted(columns).gram(problem.observations.sizes)


def _to_vertex(weights: Floats, idle: Floats, is_penalised: Mask) -> Floats:
    """Slides along each `idle` direction, which moves no probability, until a weight is zero."""
    for index, direction in enumerate(idle):
        moved = np.flatnonzero(is_penalised & (np.abs(direction) > _ROUNDING))
        if not len(moved):
            continue
        # The sum of |w| is least at a weighted median of the distances at which each weight is 0.
        distances = weights[moved] / direction[moved]
        costs = np.abs(weights[moved] - np.outer(distances, direction[moved])).sum(axis=1)
        last = np.flatnonzero(costs <= costs.min() * (1 + _ROUNDING))[-1]
        weights = weights - distances[last] * direction
        weights[is_penalised & (np.abs(weights) < _ROUNDING**1.5)] = 0
        later = idle[index + 1 :]
        later -= np.outer(later[:, moved[last]] / direction[moved[last]], direction)
    return weights
