"""The projection onto the inequalities, against all of them written out for SciPy."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from lrcore.solvers.cone import Cone, Held, Rises
from lrcore.solvers.penalties import Ridge


def case(seed):
    random = np.random.default_rng(seed)
    parts = [random.normal(0.3, 1, (choices, 2, 6)) for choices in (1, 3, 4)]
    every = np.vstack([sum(choice) for choice in itertools.product(*parts)])
    return random, Rises(parts), every


@pytest.mark.parametrize("seed", range(5))
def test_broken_sums_are_real_and_include_the_worst(seed):
    random, rises, every = case(seed)
    weights = random.normal(size=6)
    rows = rises.broken(weights, 0)
    assert np.abs(rows[:, None] - every).max(axis=2).min(axis=1).max() < 1e-12
    assert (rows @ weights).max() < 0
    assert (rows @ weights).min() == pytest.approx((every @ weights).min())


@pytest.mark.parametrize("seed", range(5))
def test_the_move_is_the_shortest_by_the_covariance(seed):
    random, rises, every = case(seed)
    covariance, target = np.cov(random.normal(size=(6, 12))), random.normal(size=(1, 7))
    force = Cone(np.arange(1, 7), [rises]).force(target, covariance)[0]
    precision = np.linalg.inv(covariance)
    best = optimize.minimize(
        lambda move: move @ precision @ move,
        -target[0, 1:],
        constraints=optimize.LinearConstraint(every, -every @ target[0, 1:]),
        tol=1e-14,
    )
    assert force[0] == 0
    assert_allclose(covariance @ force[1:], best.x, atol=1e-5)


def test_the_lagrange_term_tilts_a_penalty_about_the_optimum():
    held = Held(Ridge(np.array([2.0, 2.0])), np.array([[3.0, 0.0]]), np.array([[1.0, 1.0]]))
    value, gradient = held.at(None, np.array([[2.0, 1.0]]))
    assert (held.name, held.shrinks, value, gradient.tolist()) == ("ridge", True, 2, [[1, 2]])
