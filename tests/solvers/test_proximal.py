"""The lasso's solvers, against the conditions for an optimum worked out on a plain matrix."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special
from sklearn import linear_model

import lrcore
from lrcore.solvers import newton, proximal
from lrcore.solvers.descent import GradientDescent
from lrcore.solvers.newton import Newton
from lrcore.solvers.penalties import Lasso
from lrcore.solvers.proximal import Proximal
from lrcore.solvers.quadratic import Quadratic, minimise
from lrcore.solvers.solve import solve
from tests.support import customers


def objective_of(classes, rows=2_000):
    frame = customers(rows, classes).assign(shop=pd.Categorical(np.arange(rows) ** 2 % 41))
    crosses = [("plan", "shop"), ("age", "region")]
    fit = lrcore.fit(frame, "y", crosses=crosses, penalty="ridge", strength=1, iterations=0)
    return fit.trained.objective


def with_lasso(objective, strength, l1_ratio=1.0):
    return replace(objective, penalty=Lasso(strength * (objective.prior > 0), l1_ratio))


def loss_and_gradient(objective, weights):
    matrix = objective.design.times(np.eye(objective.design.width))
    scores = np.pad(weights @ matrix, ((int(len(weights) == 1), 0), (0, 0)))
    logs, seen = special.log_softmax(scores, axis=0), objective.observations.one_hot()
    return -np.vdot(logs, seen), ((np.exp(logs) - seen) @ matrix.T)[-len(weights) :]


@pytest.fixture(params=["fresh", "kept", "narrowed", "products"])
def route(request, monkeypatch):
    if request.param == "kept":
        monkeypatch.setattr(newton, "_LARGE_ROWS", 0)
    elif request.param != "fresh":
        monkeypatch.setattr(proximal, "_MOST_FORMED", 0 if request.param == "products" else 80)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("l1_ratio", [1.0, 0.3])
def test_the_lasso_meets_the_conditions_for_an_optimum(route, classes, l1_ratio):
    strength = 2 / l1_ratio
    solution = solve(with_lasso(objective_of(classes), strength, l1_ratio), Newton())
    weights = solution.weights
    loss, gradient = loss_and_gradient(solution.objective, weights)
    assert solution.stop == "converged"
    assert len(solution.history) < 20
    assert_allclose(gradient[:, 0], 0, atol=1e-3)
    weights, gradient = weights[:, 1:], gradient[:, 1:] + (strength - 2) * weights[:, 1:]
    assert 5 < np.count_nonzero(weights) < weights.size / 2
    assert_allclose(gradient[weights != 0], -2 * np.sign(weights[weights != 0]), atol=1e-3)
    assert np.abs(gradient[weights == 0]).max() < 2.001
    penalty = 2 * np.abs(weights).sum() + (strength - 2) / 2 * np.sum(weights**2)
    assert solution.point.loss * 2_000 == pytest.approx(loss + penalty, rel=1e-12)


def test_gradient_descent_reaches_the_same_zeros():
    objective = with_lasso(objective_of(2, 300), 8, 0.5)
    exact = solve(objective, Newton()).weights
    descent = solve(objective, GradientDescent(20_000, 1e-8, 1.0))
    assert descent.stop == "converged"
    assert_allclose(descent.weights, exact, atol=1e-5)
    assert np.array_equal(descent.weights == 0, exact == 0)


def test_a_point_and_a_hessian_are_carried_to_another_penalty():
    plain = objective_of(3, 300)
    strong, weak = with_lasso(plain, 9, 0.5), with_lasso(plain, 4, 0.5)
    point = strong.at(np.random.default_rng(0).normal(0, 0.1, strong.free.shape))
    curvature = Proximal(strong, True, strong.hessian(point.weights))
    carried, expected = curvature.carry(weak, point), weak.at(point.weights)
    assert carried.loss == pytest.approx(expected.loss, rel=1e-12)
    assert_allclose(carried.gradient, expected.gradient, atol=1e-14)
    assert_allclose(curvature.step(carried), Proximal(weak, False).step(expected), atol=1e-9)


def test_a_badly_scaled_quadratic_has_the_minimum_that_scikit_learn_finds():
    random = np.random.default_rng(3)
    matrix, wanted = random.normal(1, 1, (40, 8)) * np.logspace(-1, 2, 8), random.normal(size=40)
    matrix[:, 0] = 1
    plain, hessian, start = np.arange(8) == 0, matrix.T @ matrix, random.random(8)
    model = Quadratic(start, matrix.T @ (matrix @ start - wanted), hessian.dot, hessian.diagonal())
    theirs = linear_model.Lasso(8 / 40, tol=1e-14).fit(matrix[:, 1:], wanted)
    assert 0 < np.count_nonzero(theirs.coef_) < 7
    ours = minimise(model, 8.0 * ~plain, plain, 1e-13)
    assert_allclose(ours, [theirs.intercept_, *theirs.coef_], atol=1e-8)
