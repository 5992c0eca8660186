"""`monotone`: that it holds everywhere, that the fit is the best one that does, and refusals."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special

import lrcore
from tests.support import by_term, customers, found

pytestmark = pytest.mark.filterwarnings("ignore::lrcore.ScoringWarning")

UP = {"x": "increasing"}


def wavy(rows=500, seed=0):
    """The effect of x rises with a dip, and falls in group c or where z is low."""
    random = np.random.default_rng(seed)
    x, z = random.uniform(0, 10, rows), random.normal(size=rows)
    g, h = random.choice(list("abc"), rows), random.choice(list("pq"), rows)
    scores = (x - 5) * (0.3 - 0.5 * (g == "c") + 0.2 * z) + 1.5 * np.sin(x)
    y = random.random(rows) < special.expit(scores)
    return pd.DataFrame({"x": x, "z": z, "g": g, "h": h, "y": y * 1})


def steps(model, column="x"):
    """Changes of log odds along a column, far past the training rows and at unseen levels."""
    axes = {
        "g": [*"abc", "new"],
        "h": [*"pq", "new"],
        "z": [-50, -2, -0.7, 0.1, 1.3, 50, np.nan],
        "x": [-50, 1, 3.3, 4.9, 8, 50, np.nan],
    }
    del axes[column]
    axes[column] = [-1e6, *np.linspace(-4, 11, 61), 1e6]
    rows = pd.DataFrame(itertools.product(*axes.values()), columns=list(axes))
    chances = model.predict_proba(rows).to_numpy()
    return np.diff(chances[:, 1].reshape(-1, 63))


@pytest.mark.parametrize("penalty", ["auto", "none", "ridge", "firth"])
@pytest.mark.parametrize(
    "terms",
    [
        {"smooth": ["x"]},
        {"binned": {"x": [2, 4, 6, 8]}},
        {"crosses": [("x", "g"), ("z", "x")]},
        {"smooth": ["x", "z"], "crosses": [("x", "g"), ("x", "h"), ("z", "x")]},
        {"smooth": ["x"], "binned": ["z"], "crosses": [("x", "g", "z"), ("x", "h", "g")]},
        {"binned": ["x"], "crosses": [("x", "g"), ("x", "z")], "features": [], "intercept": False},
    ],
    ids=["curve", "ranges", "line", "pairs", "triples", "crosses only"],
)
def test_it_holds_for_every_row_where_a_free_fit_would_not(terms, penalty):
    frame = wavy()
    assert steps(lrcore.fit(frame, "y", penalty=penalty, **terms).model).min() < -1e-3
    fit = lrcore.fit(frame, "y", monotone=UP, penalty=penalty, **terms)
    assert (fit.stop, fit.ending.kind) == ("converged", "converged")
    assert -1e-12 < steps(fit.model).min() < 1e-3 < steps(fit.model).max()


@pytest.mark.parametrize("penalty", ["none", "ridge"])
def test_it_holds_in_cells_without_rows_and_under_separation(penalty):
    frame = wavy().query("not (g == 'a' and 4 <= x < 6)")
    frame = frame.assign(
        y=frame.y.mask((frame.g == "b") & (frame.x < 2), 0), z=frame.z.mask(frame.z > 1)
    )
    terms = {"binned": {"x": [2, 4, 6, 8], "z": [0]}, "crosses": [("g", "x"), ("x", "z")]}
    fit = lrcore.fit(frame, "y", monotone=UP, penalty=penalty, **terms)
    assert found(fit, "empty-cells")
    assert steps(fit.model).min() > -1e-12


@pytest.mark.parametrize("shape", ["smooth", "binned"])
def test_blanks_keep_an_effect_of_their_own(shape):
    frame = wavy().assign(x=lambda rows: rows.x.mask(rows.index % 10 == 0))
    fit = lrcore.fit(frame, "y", features=[], monotone=UP, penalty="none", **{shape: ["x"]})
    assert steps(fit.model).min() > -1e-12
    blank = fit.model.predict_proba(frame[:1])["1"].item()
    assert blank == pytest.approx(frame.y[frame.x.isna()].mean())


@pytest.mark.parametrize("solver", ["newton", "gd"])
def test_a_column_with_one_value_has_nothing_to_hold(solver):
    frame = wavy().assign(x=3)
    fit = lrcore.fit(frame, "y", features=["z"], monotone=UP, solver=solver, tolerance=1e-8)
    assert_allclose(
        by_term(fit).drop("x"), by_term(lrcore.fit(frame, "y", features=["z"])), atol=1e-6
    )
    assert found(fit, "redundant")


def test_two_crossed_columns_are_each_held_their_own_way():
    directions = UP | {"z": "decreasing"}
    fit = lrcore.fit(wavy(), "y", smooth=["x", "z"], crosses=[("x", "z")], monotone=directions)
    assert steps(fit.model).min() > -1e-12
    assert steps(fit.model, "z").min() < -1e-3 < steps(fit.model, "z").max() < 1e-12


def test_ranges_alone_are_the_isotonic_regression_of_their_rates():
    frame, edges = wavy(3000), list(range(1, 10))
    fit = lrcore.fit(frame, "y", features=["x"], binned={"x": edges}, monotone=UP, penalty="none")
    by_range = frame.y.groupby(frame.x // 1)
    rates = optimize.isotonic_regression(by_range.mean(), weights=by_range.size()).x
    assert len(set(rates)) < 9
    ours = fit.model.predict_proba(pd.DataFrame({"x": np.arange(10) + 0.5}))["1"]
    assert_allclose(ours, rates, rtol=1e-8)
    assert_allclose(
        by_term(fit).iloc[1:], special.logit(rates) - special.logit(rates[0]), atol=1e-7
    )
    chances = rates[frame.x.astype(int)]
    assert fit.log_likelihood == pytest.approx(
        np.log(np.where(frame.y, chances, 1 - chances)).sum()
    )
    # The errors are those of ranges that are free to differ.
    variances = 1 / (by_range.size() * rates * (1 - rates))
    assert_allclose(by_term(fit, "std_error").iloc[2:], np.sqrt(variances[1:] + variances[0]))


def test_with_two_crosses_the_fit_is_scipys_best_among_all_their_combinations():
    frame, crosses = wavy(), [("x", "g"), ("x", "h")]
    fit = lrcore.fit(
        frame, "y", features=["x", "g", "h"], crosses=crosses, monotone=UP, penalty="none"
    )
    groups = np.column_stack([np.ones(500), frame.g == "b", frame.g == "c", frame.h == "q"])
    matrix = np.hstack([groups, groups * frame[["x"]].to_numpy()])
    slopes = np.hstack([np.zeros((6, 4)), np.unique(groups, axis=0)])
    best = optimize.minimize(
        lambda w: np.logaddexp(0, (1 - 2 * frame.y.to_numpy()) * (matrix @ w)).mean(),
        np.zeros(8),
        constraints=optimize.LinearConstraint(slopes, 0),
        tol=1e-14,
    )
    assert (slopes @ best.x).min() < 1e-9
    assert_allclose(fit.model.predict_proba(frame)["1"], special.expit(matrix @ best.x), atol=1e-5)


@pytest.mark.parametrize("solver", ["gd", "newton-per-class"])
def test_every_solver_reaches_the_same_fit_and_keeps_to_the_direction_on_its_way(solver):
    frame, terms = wavy(), {"features": ["x"], "binned": {"x": [2, 4, 6, 8]}, "monotone": UP}
    steep = {"alpha": 3} if solver == "gd" else {}
    fit, newton = (
        lrcore.fit(frame, "y", solver=solver, **terms, **steep),
        lrcore.fit(frame, "y", **terms),
    )
    assert fit.ending.kind == "converged"
    pd.testing.assert_frame_equal(fit.coefficients, newton.coefficients, atol=1e-3)
    early = lrcore.fit(frame, "y", solver=solver, iterations=1, **terms)
    assert early.ending.kind == "not-converged"
    assert steps(early.model).min() > -1e-12


def test_a_fit_that_already_goes_that_way_is_unchanged():
    free = lrcore.fit(customers(), "y")
    held = lrcore.fit(customers(), "y", monotone={"age": "increasing", "spend": "decreasing"})
    pd.testing.assert_frame_equal(held.coefficients, free.coefficients)
    assert not found(held, "held-flat")
    faint = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [1000, 1000, 1000, 1001]})
    assert not found(lrcore.fit(faint, "y", counts="n", monotone=UP), "held-flat")


def test_the_direction_is_the_positive_class_and_one_against_the_data_is_reported():
    frame = customers()
    fit = lrcore.fit(
        frame, "y", positive="no", monotone={"age": "increasing", "spend": "increasing"}
    )
    without = lrcore.fit(frame.drop(columns="age"), "y", positive="no")
    assert_allclose(by_term(fit).drop("age"), by_term(without), atol=1e-7)
    (finding,) = found(fit, "held-flat")
    assert finding.columns == ("age",)
    assert finding.remedies[0].changes == {"monotone": {"spend": "increasing"}}


@pytest.mark.parametrize(
    ("classes", "options", "message"),
    [
        (3, {}, "monotone needs two classes, and there are 3"),
        (2, {"penalty": "lasso"}, "lasso.s solver"),
        (2, {"monotone": {"plan": "increasing"}}, "Only numbers can be monotone"),
        (2, {"monotone": {"age": "up"}}, "'increasing' or 'decreasing'"),
        (2, {"monotone": ["age"]}, "'increasing' or 'decreasing'"),
        (2, {"monotone": {"y": "increasing"}}, "is the target"),
        (2, {"crosses": [("age", "plan")], "kinds": {"plan": "list"}}, "“plan”, which holds lists"),
        (2, {"crosses": [("shop", "age")], "smooth": ["age"]}, "at most 4,000 weights"),
    ],
)
def test_what_cannot_be_held_is_refused(classes, options, message):
    frame = customers(classes=classes).assign(shop=lambda rows: "s" + rows.index.astype(str))
    with pytest.raises(lrcore.InputError, match=message):
        lrcore.fit(frame, "y", **{"monotone": {"age": "increasing"}} | options)
