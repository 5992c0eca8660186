import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

import lrcore
from tests.oracle import AGE_BY_PLAN, MAIN_EFFECTS, Oracle
from tests.support import by_term, customers, found


def test_the_intervals_of_a_cross_are_statsmodels():
    frame = customers()
    fit = lrcore.fit(frame, "y", crosses=[("age", "plan")], penalty="none")
    theirs = Oracle(frame, [*MAIN_EFFECTS, *AGE_BY_PLAN]).coefficients
    ours = fit.coefficients.set_index(["class", "term"]).loc[theirs.index, theirs.columns]
    np.testing.assert_allclose(ours, theirs, rtol=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_term_tests_and_statistics_agree_with_statsmodels(classes):
    frame = customers(classes=classes).assign(y=lambda frame: pd.factorize(frame.y)[0])
    fit = lrcore.fit(frame, "y", crosses=[("plan", "region")])

    def theirs(terms):
        return smf.mnlogit(f"y ~ {terms}", frame).fit(disp=0)

    full, additive = theirs("age + spend + plan * region"), theirs("age + spend + plan + region")
    tests = fit.term_tests.set_index("term")
    for term, larger, smaller in [
        ("age", full, theirs("spend + plan * region")),
        ("plan × region", full, additive),
        ("plan", additive, theirs("age + spend + region")),
    ]:
        assert tests.loc[term, "statistic"] == pytest.approx(
            2 * (larger.llf - smaller.llf), rel=1e-6
        )
        assert tests.loc[term, "df"] == larger.df_model - smaller.df_model
    assert fit.statistics[["aic", "bic", "mcfadden"]].tolist() == pytest.approx(
        [full.aic, full.bic, full.prsquared]
    )


@pytest.mark.parametrize("penalty", ["auto", "ridge", "firth"])
@pytest.mark.parametrize("features", [None, ["plan", "region"]])
def test_counts_equal_repeated_rows(penalty, features):
    frame = customers(120).assign(n=np.arange(120) % 5)
    repeated = (
        frame.loc[frame.index.repeat(frame.n)].drop(columns="n").sample(frac=1, random_state=0)
    )
    options = {
        "penalty": penalty,
        "features": features,
        "crosses": [("plan", "region")],
        "binned": ["age"] * (not features),
    }
    counted, plain = (
        lrcore.fit(frame, "y", counts="n", **options),
        lrcore.fit(repeated, "y", **options),
    )
    assert counted.strengths == plain.strengths
    pd.testing.assert_frame_equal(counted.coefficients, plain.coefficients, atol=1e-7)
    pd.testing.assert_series_equal(counted.statistics, plain.statistics)


@pytest.mark.parametrize("penalty", ["none", "ridge"])
def test_units_never_change_a_result(penalty):
    frame = customers()
    rescaled = frame.assign(age=frame.age * 1e9 + 1e12, spend=frame.spend * 1e-9)
    options = {"penalty": penalty, "crosses": [("age", "plan"), ("age", "spend")]}
    first, second = (
        lrcore.fit(each, "y", **options).model.predict_proba(each) for each in (frame, rescaled)
    )
    np.testing.assert_allclose(first, second, atol=1e-9)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("features", [None, ["plan"], []])
@pytest.mark.parametrize("intercept", [True, False])
def test_slight_ridge_gives_the_plain_fits_contrasts(classes, features, intercept):
    options = {
        "features": features,
        "crosses": [("plan", "region"), ("age", "plan")],
        "reference": {"plan": "pro"},
        "intercept": intercept,
    }
    frame = customers(classes=classes)
    plain, ridge = (
        lrcore.fit(frame, "y", **options),
        lrcore.fit(frame, "y", penalty="ridge", strength=1e-5, **options),
    )
    for column in ("estimate", "std_error"):
        np.testing.assert_allclose(
            ridge.coefficients[column], plain.coefficients[column], atol=1e-4
        )
    np.testing.assert_array_equal(plain.coefficients["weight"], plain.coefficients["estimate"])


def test_the_chosen_strength_is_near_the_true_priors():
    random = np.random.default_rng(0)
    a, b = random.integers(0, 60, (2, 60_000))
    score = (
        random.normal(0, 1, 60)[a]
        + random.normal(0, 1, 60)[b]
        + random.normal(0, 0.25, (60, 60))[a, b]
    )
    frame = pd.DataFrame(
        {"a": pd.Categorical(a), "b": pd.Categorical(b), "y": random.random(60_000) < expit(score)}
    )
    strengths = lrcore.fit(frame, "y", crosses=[("a", "b")], penalty="ridge").strengths
    assert 0.6 < strengths["main effects"] < 1.6
    assert 10 < strengths["a × b"] < 26


def test_a_clean_table_has_no_findings():
    assert lrcore.fit(customers(), "y").findings == []


def test_a_redundant_column_is_named_with_what_fixes_it():
    frame = customers()
    fit = lrcore.fit(frame.assign(months=12 * frame.age + 6, tier=frame.plan + " tier"), "y")
    assert {each.columns for each in found(fit, "redundant")} == {
        ("months", "age"),
        ("tier", "plan"),
    }
    without = by_term(lrcore.fit(frame, "y"), "std_error")
    pd.testing.assert_series_equal(by_term(fit, "std_error")[without.index], without)
    assert by_term(fit, "weight")["months"] == 0


@pytest.mark.parametrize("leak", [{"yes": "closed", "no": "open"}, {"yes": 80.5, "no": 0.0}])
def test_a_column_that_gives_the_target_away_comes_first(leak):
    frame = customers()
    frame["status"] = frame.y.map(leak)
    frame.loc[0, "y"] = {"yes": "no", "no": "yes"}[frame.y[0]]
    first = lrcore.fit(frame, "y").findings[0]
    assert (first.kind, first.columns) == ("leakage", ("status",))
    assert lrcore.fit(frame, "y", **first.remedies[0].changes).findings == []


def test_few_rows_and_a_rare_class_are_noticed():
    frame = customers(60)
    frame.loc[0, "y"] = "maybe"
    assert "“maybe” (1 row)" in found(lrcore.fit(frame, "y"), "rare-class")[0].message
    assert found(lrcore.fit(customers(15), "y"), "few-rows")


@pytest.mark.parametrize("levels", [64, 127, 128, 255, 256])
def test_codes_near_the_limit_of_a_small_integer(levels):
    frame = pd.DataFrame({"shop": [f"s{n % levels}" for n in range(5000)]})
    frame["y"] = frame.shop < "s3"
    assert found(lrcore.fit(frame, "y"), "leakage")


def test_a_number_that_others_nearly_fix_is_named():
    frame = customers()
    noise = np.random.default_rng(1).normal(size=len(frame))
    fit = lrcore.fit(
        frame.assign(fee=frame.plan.map({"basic": 30, "plus": 60, "pro": 90}) + noise), "y"
    )
    assert [each.columns for each in found(fit, "nearly-redundant")] == [("fee",)]
