"""Newton's safeguards, and its short cuts for large problems against the textbook steps."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

import lrcore
from benchmarks.workloads import make
from lrcore.solvers import hessians, newton
from lrcore.solvers.solve import solve
from tests.support import customers


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("solver", [newton.Newton(), newton.PerClassNewton()], ids=type)
def test_the_loss_never_rises_where_a_whole_step_would_overshoot(classes, solver):
    objective = lrcore.fit(customers(classes=classes), "y", penalty="none").trained.objective
    start = objective.at(3 * objective.free)
    whole = hessians.Factorised(objective, start.weights).solve(start.gradient)
    assert objective.at(start.weights - whole).loss > start.loss

    solution = solve(objective, solver, start.weights)
    labels = objective.observations.labels
    losses = {
        iteration: log_loss(labels, objective.probabilities(weights).T)
        for iteration, weights in solution.snapshots.items()
    }
    assert solution.stop == "converged"
    assert np.diff(list(losses.values())).max() < 1e-14
    assert [solution.history[each][0] for each in losses] == pytest.approx(list(losses.values()))


@pytest.fixture
def hessians_formed(monkeypatch):
    """The rows behind each one."""
    rows, form = [], hessians.Factorised.__init__

    def counted(self, objective, weights):
        rows.append(objective.design.rows)
        form(self, objective, weights)

    monkeypatch.setattr(hessians.Factorised, "__init__", counted)
    return rows


@pytest.mark.parametrize(
    ("name", "scale", "penalty", "tolerance"),
    [
        ("dense", 0.025, "none", 1e-9),
        ("softmax", 0.11, "ridge", 1e-7),
        ("dense", 0.09, "ridge", 1e-5),
    ],
)
def test_a_sample_and_a_kept_hessian_reach_the_textbook_answer_with_less_work(
    name, scale, penalty, tolerance, monkeypatch, hessians_formed
):
    frame = make(name, 3, scale).table
    options = {"penalty": penalty, "strength": 1 if penalty == "ridge" else None}
    quick = lrcore.fit(frame, "y", **options)
    work = sum(hessians_formed)
    monkeypatch.setattr(newton, "_LARGE_ROWS", 10**9)
    plain = lrcore.fit(frame, "y", **options)
    np.testing.assert_allclose(quick.trained.weights, plain.trained.weights, atol=tolerance)
    assert quick.history["loss"][0] == pytest.approx(plain.history["loss"][0])
    assert quick.history["accuracy"][0] == pytest.approx(plain.history["accuracy"][0])
    assert quick.history["loss"][1] < plain.history["loss"][1]
    assert work < 0.7 * (sum(hessians_formed) - work)


def test_a_sample_that_misleads_costs_no_accuracy():
    """The sample misses the one far value, so its optimum is far worse than zero."""
    frame = customers(25_000)
    frame.loc[7, ["age", "y"]] = [1e7, "no"]
    fit = lrcore.fit(frame, "y", penalty="none", features=["age"])
    residuals = fit.model.predict_proba(frame)["yes"] - (frame.y == "yes")
    assert np.diff(fit.history["loss"]).max() < 1e-14
    assert abs(residuals @ frame.age) / frame.age.std() < 1e-6


@pytest.mark.parametrize("classes", [2, 3])
def test_conjugate_gradients_reach_the_factorised_answer(classes, monkeypatch):
    frame = customers(1500, classes).assign(shop=pd.Categorical(np.arange(1500) % 37))
    options = {"crosses": [("shop", "plan")], "penalty": "ridge", "strength": 2, "tolerance": 1e-9}
    plain = lrcore.fit(frame, "y", **options)
    monkeypatch.setattr(hessians, "WIDE", 0)
    wide = lrcore.fit(frame, "y", **options)
    np.testing.assert_allclose(wide.trained.weights, plain.trained.weights, atol=1e-7)


def test_the_preconditioner_knows_that_cells_lie_within_levels():
    work = make("wide", 2, 0.004)
    fit = lrcore.fit(work.table, "y", crosses=work.crosses, penalty="ridge", strength=1)
    objective = fit.trained.objective
    point = objective.at(objective.zeros())

    def products(hessian):
        times, made = hessian.times, []
        hessian.times = lambda vector: made.append(1) or times(vector)
        hessian.solve(point.gradient, 1e-4)
        return len(made)

    nested, diagonal = (hessians.Iterative(objective, point.weights) for _ in range(2))
    diagonal._nests = None
    assert products(nested) < 0.8 * products(diagonal)


@pytest.mark.parametrize("classes", [2, 3])
def test_each_nest_is_scaled_by_the_curvature_along_its_own_direction(classes, monkeypatch):
    """With no cell left out, raising a shop as its cells give way is one of those directions."""
    monkeypatch.setattr("lrcore.features.assembly._TINY", 0)
    frame = customers(1500, classes).assign(shop=pd.Categorical(np.arange(1500) % 7))
    options = {"features": ["shop"], "crosses": [("shop", "plan")], "intercept": False}
    trained = lrcore.fit(frame, "y", penalty="ridge", strength=2, **options).trained
    objective, weights = trained.objective, trained.weights
    monkeypatch.setattr(hessians, "_FOLLOWS", 0)
    nests = hessians._Nests(objective, objective.hessian_operator(weights)[1])
    residual, step = objective.zeros(), objective.zeros()
    residual[-1, 3] = 1
    nests.add_steps(residual, step)
    hessian = objective.hessian(weights) * objective.total
    left = (residual.ravel() - hessian @ step.ravel()).reshape(step.shape)
    assert np.count_nonzero(step) == 1 + frame.plan.nunique()
    np.testing.assert_allclose(left[-1], 0, atol=1e-9)


def test_a_large_tuned_fit_starts_at_zero_and_then_goes_where_its_tuning_ended(monkeypatch):
    work = make("wide", 2, 0.04)
    made, make_operator = [], hessians.Iterative.__init__
    fit = lrcore.fit(work.table, "y", features=["x0", "c3"], penalty="ridge")
    losses = fit.history["loss"].to_numpy()
    assert losses[0] == pytest.approx(np.log(2))
    assert losses[1] == pytest.approx(losses[-1], rel=1e-4)

    monkeypatch.setattr(
        hessians.Iterative, "__init__", lambda *given: made.append(make_operator(*given))
    )
    from_zero = solve(fit.trained.objective, newton.Newton())
    np.testing.assert_allclose(fit.trained.weights, from_zero.weights, atol=1e-5)
    assert losses[1] < from_zero.history[1][0]
    # The last steps are within a standard error, and share their curvature.
    assert 2 <= len(made) < len(from_zero.history) - 1


def test_a_tuned_fit_with_a_dear_hessian_forms_few_and_ends_where_the_textbook_does(
    monkeypatch, hessians_formed
):
    frame, options = customers(1000), {"smooth": ["age", "spend"], "penalty": "ridge"}
    plain = lrcore.fit(frame, "y", **options)
    work = len(hessians_formed)
    monkeypatch.setattr(newton, "_DEAR", 1000 * plain.trained.weights.size**2)
    quick = lrcore.fit(frame, "y", **options)
    np.testing.assert_allclose(quick.trained.weights, plain.trained.weights, atol=1e-6)
    assert len(hessians_formed) - work <= work - 3


def test_a_guess_that_is_no_help_is_passed_over():
    objective = lrcore.fit(make("dense", 1, 0.02).table, "y", features=["x0"]).trained.objective
    best = solve(objective, newton.Newton()).weights
    misled = solve(objective, newton.Newton(guess=-1e18 * best))
    np.testing.assert_allclose(misled.weights, best, atol=1e-9)
