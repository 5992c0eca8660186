"""Gradients and Hessians, against finite differences."""

import numpy as np
import pytest
from sklearn.metrics import log_loss

import lrcore
from lrcore.solvers.hessians import Factorised, Iterative
from tests.support import customers

STEP = 1e-6


def objective_and_weights(classes, penalty, rows=200):
    frame = customers(rows, classes).assign(n=np.arange(rows) % 4 + 1)
    crosses, strength = [("plan", "region"), ("age", "plan")], 3 if penalty == "ridge" else None
    fit = lrcore.fit(frame, "y", crosses=crosses, counts="n", penalty=penalty, strength=strength)
    objective = fit.trained.objective
    return objective, 0.3 * np.random.default_rng(0).normal(
        size=objective.free.shape
    ) * objective.free


def differences(objective, weights, measure):
    for place in zip(*np.nonzero(objective.free), strict=True):
        nudge = np.zeros_like(weights)
        nudge[place] = STEP
        yield (measure(objective.at(weights + nudge)) - measure(objective.at(weights - nudge))) / (
            2 * STEP
        )


@pytest.mark.parametrize("rows", [200, 5000])
@pytest.mark.parametrize(
    ("classes", "penalty"),
    [(2, "none"), (2, "ridge"), (2, "firth"), (4, "none"), (4, "ridge"), (3, "firth")],
)
def test_gradient(classes, penalty, rows):
    objective, weights = objective_and_weights(classes, penalty, rows)
    expected = list(differences(objective, weights, lambda point: point.loss))
    np.testing.assert_allclose(objective.at(weights).gradient[objective.free], expected, atol=1e-8)


@pytest.mark.parametrize("rows", [200, 5000])
@pytest.mark.parametrize("penalty", ["none", "ridge"])
@pytest.mark.parametrize("classes", [2, 4])
def test_hessian_and_its_product(classes, penalty, rows):
    objective, weights = objective_and_weights(classes, penalty, rows)
    expected = np.array(
        list(differences(objective, weights, lambda point: point.gradient[objective.free]))
    )
    np.testing.assert_allclose(objective.hessian(weights), expected, atol=1e-8)
    times, _ = objective.hessian_operator(weights)
    np.testing.assert_allclose(
        times(weights)[objective.free], expected @ weights[objective.free], atol=1e-8
    )


@pytest.mark.parametrize("classes", [2, 4])
def test_conjugate_gradients_find_newtons_step(classes):
    objective, _ = objective_and_weights(classes, "ridge", 5000)
    point = objective.at(objective.zeros())
    exact = Factorised(objective, point.weights).solve(point.gradient)
    np.testing.assert_allclose(
        Iterative(objective, point.weights).solve(point.gradient, 1e-10), exact, atol=1e-7
    )


@pytest.mark.parametrize("classes", [2, 4])
def test_loss_and_accuracy(classes):
    objective, weights = objective_and_weights(classes, "none")
    shares, point = objective.probabilities(weights).T, objective.at(weights)
    assert point.loss == pytest.approx(
        log_loss(objective.observations.labels, shares, sample_weight=objective.observations.counts)
    )
    assert point.accuracy == pytest.approx(
        np.average(
            shares.argmax(axis=1) == objective.observations.labels,
            weights=objective.observations.counts,
        )
    )


@pytest.mark.parametrize("classes", [2, 4])
def test_huge_scores_keep_the_true_loss(classes):
    objective, weights = objective_and_weights(classes, "none")
    objective = objective.counting(None)
    scores = objective.scores(1e6 * weights)
    scores = np.vstack([0 * scores, scores]) if classes == 2 else scores
    shortfall = (
        scores.max(axis=0) - scores[objective.observations.labels, np.arange(scores.shape[1])]
    )
    assert objective.at(1e6 * weights).loss == pytest.approx(shortfall.mean())
