"""Firth's correction and profile intervals, against a general optimiser on the dense formula."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import lrcore
from lrcore.fitting import intervals
from tests.support import by_term, customers


def small_table(classes):
    frame = customers(70, classes)[["age", "region", "y"]].assign(age=lambda f: f.age / 10)
    frame["region"] = np.where(frame.index < 5, "south", "north")
    frame.loc[:4, "y"] = frame.y.mode()[0]
    return frame


def least(frame, penalised, held=None):
    """The least objective and its weights, against the commonest class; one may be `held`."""
    matrix = np.column_stack([np.ones(len(frame)), frame.age, frame.region == "south"])
    order = list(frame.y.value_counts().index[:1])
    order += sorted(set(frame.y) - set(order))
    observed, others = frame.y.map(order.index).to_numpy(), len(order) - 1

    def objective(free):
        weights = np.insert(free, *held) if held else free
        logs = special.log_softmax(
            np.pad(matrix @ weights.reshape(others, 3).T, ((0, 0), (1, 0))), 1
        )
        p = np.exp(logs[:, 1:])
        variances = p[:, :, None] * (np.eye(others) - p[:, None, :])
        hessian = np.einsum("njk,na,nb->jakb", variances, matrix, matrix).reshape(3 * others, -1)
        loss = -logs[np.arange(len(frame)), observed].sum()
        return loss - penalised * np.linalg.slogdet(hessian)[1] / 2

    best = optimize.minimize(objective, np.zeros(3 * others - bool(held)), jac="3-point", tol=1e-8)
    return best.fun, best.x, order


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("penalty", ["firth", "none"])
def test_estimates_limits_and_p_values(classes, penalty):
    frame, is_firth = small_table(classes), penalty == "firth"
    if not is_firth:
        frame.loc[: classes - 1, "y"] = sorted(set(frame.y))
    best, weights, order = least(frame, is_firth)
    options = {"penalty": penalty, "intervals": None if is_firth else "profile"}
    fit = lrcore.fit(frame, "y", reference={"y": order[0]}, **options)
    table = fit.coefficients.dropna()
    np.testing.assert_allclose(table["estimate"], weights, atol=1e-5)
    for index, row in enumerate(table.itertuples()):
        at = [least(frame, is_firth, (index, x))[0] for x in (row.ci_low, row.ci_high, 0)]
        deviances = 2 * (np.array(at) - best)
        np.testing.assert_allclose(deviances[:2], stats.chi2.isf(0.05, 1), rtol=1e-5)
        assert row.p_value == pytest.approx(stats.chi2.sf(deviances[2], 1), rel=1e-4)
        assert row.ci_low < row.estimate < row.ci_high


def test_a_term_of_one_weight_gets_its_profile_test():
    fit = lrcore.fit(small_table(2), "y", penalty="firth")
    np.testing.assert_allclose(fit.term_tests["p_value"], fit.coefficients["p_value"].dropna()[1:])


@pytest.mark.parametrize("classes", [2, pytest.param(3, marks=pytest.mark.journey)])
def test_a_large_table_profiles_only_its_few_rows_and_all_but_exactly(classes, monkeypatch):
    frame = customers(1500, classes)[["age", "plan", "y"]]
    frame.loc[:7, ["plan", "y"]] = ["rare", frame.y.mode()[0]]
    frame["near"] = frame.age + np.random.default_rng(0).normal(
        0, 0.2, 1500
    )  # wide, but a parabola
    exact, wald = (
        lrcore.fit(frame, "y", intervals=kind).coefficients for kind in ("profile", "wald")
    )
    monkeypatch.setattr(intervals, "_QUICK", 0)
    fit = lrcore.fit(frame, "y")
    ours, is_rare = fit.coefficients, exact["term"] == "plan=rare"
    assert fit.penalty == "firth"
    pd.testing.assert_frame_equal(ours[~is_rare], wald[~is_rare])
    limits = ["ci_low", "ci_high"]
    np.testing.assert_allclose(ours[is_rare][limits], exact[is_rare][limits], 0.04, 0.06)
    np.testing.assert_allclose(ours[is_rare]["p_value"], exact[is_rare]["p_value"], rtol=0.2)
    assert np.nanmax(np.abs(wald[is_rare][limits] - exact[is_rare][limits])) > 1
    assert by_term(fit, "std_error")["near"].max() * frame.near.std() > 1
