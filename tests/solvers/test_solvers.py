import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

import lrcore
from benchmarks.workloads import make
from lrcore.features.selection import select
from lrcore.fitting.fit import fit_selection
from lrcore.settings import Settings
from lrcore.solvers.solve import Monitor
from tests.support import by_term, customers, found


def one_hot(frame, crosses=()):
    frame = frame.drop(columns="y")
    numbers = frame.select_dtypes("number")
    levels = frame.drop(columns=numbers.columns).astype(str)
    levels = levels.assign(**{a + b: levels[a] + levels[b] for a, b in crosses})
    matrix = (numbers - numbers.mean()) / numbers.std(ddof=0)
    return matrix.join(pd.get_dummies(levels, dtype=float)) if levels.shape[1] else matrix


@pytest.mark.parametrize("solver", ["newton", "newton-per-class"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("strength", [0.1, 25])
def test_ridge_agrees_with_scikit_learn(classes, strength, solver):
    frame = customers(classes=classes)
    theirs = LogisticRegression(C=1 / strength, solver="newton-cholesky", tol=1e-12).fit(
        one_hot(frame), frame.y
    )
    fit = lrcore.fit(frame, "y", penalty="ridge", strength=strength, solver=solver)
    assert (fit.stop, fit.penalty, fit.strength) == ("converged", "ridge", strength)
    ours = fit.model.predict_proba(frame)[theirs.classes_]
    np.testing.assert_allclose(ours, theirs.predict_proba(one_hot(frame)), atol=1e-7)
    weights = by_term(fit, "weight", theirs.classes_[-1])
    assert weights["plan=pro"] == pytest.approx(theirs.coef_[-1, 4], abs=1e-6)
    assert weights["age"] * frame.age.std(ddof=0) == pytest.approx(theirs.coef_[-1, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "scale"), [("mixed", 0.11), ("softmax", 0.26), ("survey", 0.06), ("wide", 0.006)]
)
def test_large_and_wide_fits_reach_the_optimum(name, scale):
    """Sorted by the target, as users' files are; the gradient is worked out independently."""
    work = make(name, 5, scale)
    frame = work.table.sort_values("y")
    fit = lrcore.fit(frame, "y", crosses=work.crosses, penalty="ridge", strength=1)
    residuals = fit.model.predict_proba(frame) - pd.get_dummies(frame.y.astype(str))
    label = fit.model.classes[-1]
    pull = residuals[label].groupby("c1=" + frame.c1.astype(str)).sum()
    np.testing.assert_allclose(pull, -by_term(fit, "weight", label)[pull.index], atol=2e-3)
    assert fit.stop == "converged"
    assert np.diff(fit.history["loss"]).max() < 1e-14  # the rounding of a sum
    start = fit.trained.objective.at(fit.trained.objective.zeros())
    assert fit.history.loc[0, ["loss", "accuracy"]].tolist() == pytest.approx(
        [start.loss, start.accuracy]
    )
    again = lrcore.fit(frame, "y", crosses=work.crosses, penalty="ridge", strength=1)
    assert np.array_equal(fit.trained.weights, again.trained.weights)


def test_a_mid_sized_ridge_fit_agrees_with_scikit_learn_in_its_rare_cells():
    work = make("mixed", 1, 0.05)
    matrix = one_hot(work.table, work.crosses)
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(matrix, work.table.y)
    fit = lrcore.fit(work.table, "y", crosses=work.crosses, penalty="ridge", strength=1)
    np.testing.assert_allclose(
        fit.model.predict_proba(work.table), theirs.predict_proba(matrix), rtol=0, atol=1e-8
    )


def test_a_large_fit_with_a_level_that_sampling_misses_agrees_with_statsmodels():
    frame = customers(60_000)
    frame.loc[30_000:30_005, ["plan", "y"]] = [["rare", "yes"], ["rare", "no"]] * 3
    fit = lrcore.fit(frame, "y")
    matrix = sm.add_constant(
        pd.get_dummies(frame.drop(columns="y"), prefix_sep="=", drop_first=True, dtype=float)
    )
    theirs = sm.Logit(frame.y == "yes", matrix).fit(disp=0)
    np.testing.assert_allclose(
        by_term(fit)[matrix.columns[1:]], theirs.params[1:], rtol=1e-6, atol=1e-8
    )
    np.testing.assert_allclose(
        by_term(fit, "std_error")[matrix.columns[1:]], theirs.bse[1:], rtol=1e-6
    )
    assert fit.history["loss"].iloc[-1] == pytest.approx(-theirs.llf / 60_000, rel=1e-12)


@pytest.mark.parametrize("solver", ["gd", "newton-per-class"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("penalty", ["auto", "ridge", "firth"])
def test_every_solver_reaches_the_same_answer(solver, classes, penalty):
    frame = customers(classes=classes)
    options = {
        "penalty": penalty,
        "strength": 20 if penalty == "ridge" else None,
        "intervals": "wald",
    }
    newton = lrcore.fit(frame, "y", **options)
    other = lrcore.fit(
        frame,
        "y",
        solver=solver,
        alpha=1 if solver == "gd" else None,
        iterations=20_000,
        tolerance=1e-9,
        **options,
    )
    assert other.stop == "converged"
    assert other.history["loss"].iloc[-1] == pytest.approx(
        newton.history["loss"].iloc[-1], rel=1e-10
    )
    np.testing.assert_allclose(
        other.model.predict_proba(frame), newton.model.predict_proba(frame), atol=1e-6
    )
    for column in ("estimate", "std_error"):
        np.testing.assert_allclose(
            other.coefficients[column], newton.coefficients[column], atol=1e-5
        )


@pytest.mark.parametrize("solver", ["gd", "newton-per-class"])
@pytest.mark.parametrize(("rows", "penalty"), [(900, "firth"), (40, "ridge")])
def test_autos_choice_does_not_depend_on_the_solver(solver, rows, penalty):
    frame = customers(rows, classes=3)
    frame.loc[:2, ["plan", "y"]] = ["rare", "class 0"]
    newton, other = (
        lrcore.fit(frame, "y", solver=each, iterations=3) for each in ("newton", solver)
    )
    assert (other.penalty, other.strengths) == (penalty, newton.strengths)
    assert newton.penalty == penalty


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("alpha", "strength"), [(100, None), (100, 1e4), (1e300, None)])
def test_divergence_stays_finite_and_names_an_alpha_that_works(classes, alpha, strength):
    frame = customers(classes=classes)
    options = {"solver": "gd", "penalty": "ridge" if strength else "none", "strength": strength}
    fit = lrcore.fit(frame, "y", alpha=alpha, **options)
    assert fit.stop == "diverged"
    assert np.isfinite(fit.history).all(axis=None)
    assert np.isfinite(fit.model.predict_proba(frame)).all(axis=None)
    assert fit.coefficients["std_error"].isna().all()
    mended = lrcore.fit(frame, "y", **options, **found(fit, "not-converged")[0].remedies[0].changes)
    assert (np.diff(mended.history["loss"]) < 1e-15).all()


def test_a_tiny_alpha_does_not_look_converged():
    fit = lrcore.fit(customers(), "y", solver="gd", alpha=1e-12, iterations=20)
    assert (fit.stop, len(fit.history)) == ("iteration-limit", 21)


def test_a_tolerance_of_zero_runs_every_iteration():
    fit = lrcore.fit(customers(), "y", tolerance=0, iterations=30)
    assert (fit.stop, len(fit.history)) == ("iteration-limit", 31)


@pytest.mark.parametrize("options", [{"iterations": 1}, {"tolerance": 0.1, "solver": "gd"}])
def test_weights_short_of_the_optimum_get_no_errors(options):
    fit = lrcore.fit(customers(), "y", **options)
    assert fit.coefficients[["std_error", "ci_low", "p_value"]].isna().all(axis=None)
    assert found(fit, "not-converged")


@pytest.mark.parametrize("options", [{"solver": "gd"}, {}, {"penalty": "ridge"}])
def test_an_interrupted_fit_keeps_its_progress(options):
    monitor = Monitor()
    monitor.interrupt.set()
    fit = fit_selection(select(lrcore.read_table(customers()), Settings.of("y", options)), monitor)
    assert fit.stop == "stopped"
    assert fit.history["loss"].iloc[-1] < fit.history["loss"].iloc[0]
