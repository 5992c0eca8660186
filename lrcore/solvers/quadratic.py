"""Minimises a quadratic plus the lasso's multiples of |w|: one step of proximal Newton."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lrcore.arrays import Floats, Mask
from lrcore.solvers.penalties import soft_threshold

_MOST_PRODUCTS = 3_000
_FLAT = 1e-10  # of a weight's own curvature, at which other weights determine it


@dataclass(frozen=True)
class Quadratic:
    """gradient·d + ½ dᵀ·H·d, for a move d from `start`."""

    start: Floats
    gradient: Floats
    times: Callable[[Floats], Floats]  # d → H·d
    diagonal: Floats


def minimise(model: Quadratic, thresholds: Floats, plain: Mask, precision: float) -> Floats:
    """The `plain` weights, such as intercepts, have no penalty, and are solved for exactly.

    For an intercept that is to centre the other columns, and saves four fifths of the products.
    """
    units = np.zeros((np.count_nonzero(plain), len(plain)))
    units[:, plain] = np.eye(len(units))
    coupling = np.array([model.times(unit) for unit in units]).reshape(units.shape)
    scale = 1 / np.sqrt(model.diagonal[plain])
    scales = np.outer(scale, scale)
    inverse = scales * np.linalg.pinv(coupling[:, plain] * scales, _FLAT, hermitian=True)
    response = inverse @ coupling  # how far each plain weight falls as another rises
    left = model.diagonal - np.einsum("pj,pj->j", coupling, response)
    reduced = Quadratic(
        model.start,
        model.gradient - model.gradient[plain] @ response,
        lambda move: model.times(move) - coupling.dot(move).dot(response),
        np.where(plain, model.diagonal, np.maximum(left, _FLAT * model.diagonal)),
    )
    weights = fista(reduced, thresholds, precision)
    weights[plain] -= inverse @ (model.gradient[plain] + coupling @ (weights - model.start))
    return weights


def fista(model: Quadratic, thresholds: Floats, precision: float) -> Floats:
    """Proximal gradient with momentum (Beck and Teboulle, 2009), scaled by the diagonal.

    It ends when its moves have shrunk to `precision` times the first.
    """
    stiffness = model.diagonal
    weights = ahead = model.start
    gradient = gradient_ahead = model.gradient
    first, streak = 0.0, 0
    for _ in range(_MOST_PRODUCTS):
        trial = soft_threshold(ahead - gradient_ahead / stiffness, thresholds / stiffness)
        move = trial - ahead
        change, force = model.times(move), stiffness * move
        if move.dot(change) > 1.001 * (size := move.dot(force)):  # it overshoots
            stiffness = stiffness * 1.5
            continue
        first = first or size
        if size <= precision**2 * first:
            return trial
        progress, trial_gradient = trial - weights, gradient_ahead + change
        streak = streak + 1 if force.dot(progress) > 0 else 0  # momentum restarts if it led uphill
        momentum = streak / (streak + 1)  # with restarts, quicker to build than the usual + 3
        ahead = trial + momentum * progress
        gradient_ahead = trial_gradient + momentum * (trial_gradient - gradient)
        weights, gradient = trial, trial_gradient
    return weights.copy()
