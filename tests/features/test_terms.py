"""What each kind of term means, against statsmodels on a hand-built matrix."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import lrcore
from tests.support import by_term, customers, in_range

FRAME = customers(1500)


def columns(*labels):
    def part(text):
        name, _, level = text.partition("=")
        return FRAME[name] == level if level else FRAME[name]

    built = {"(Intercept)": np.ones(len(FRAME))}
    built |= {
        each: np.prod([*map(part, each.split(" × "))], axis=0) for each in labels if each[0] != "("
    }
    return pd.DataFrame(built, dtype=float)[list(labels)]


SLOPES = ["age × plan=plus", "age × plan=pro"]
LEVELS = ["plan=plus", "plan=pro"]


@pytest.mark.parametrize("solver", ["newton", "newton-per-class"])
@pytest.mark.parametrize(
    ("features", "cross", "terms"),
    [
        (["age", "spend"], ("age", "spend"), ["(Intercept)", "age", "spend", "age × spend"]),
        (["age"], ("age", "spend"), ["(Intercept)", "age", "age × spend"]),
        ([], ("age", "spend"), ["(Intercept)", "age × spend"]),
        (["age", "spend"], ("age", "spend"), ["age", "spend", "age × spend"]),
        (["age", "plan"], ("age", "plan"), ["(Intercept)", "age", *LEVELS, *SLOPES]),
        (["age"], ("age", "plan"), ["(Intercept)", "age", *SLOPES]),
        (["plan"], ("age", "plan"), ["(Intercept)", *LEVELS, "age × plan=basic", *SLOPES]),
        ([], ("age", "plan"), ["(Intercept)", "age × plan=basic", *SLOPES]),
        (["age", "plan"], ("age", "plan"), ["age", "plan=basic", *LEVELS, *SLOPES]),
        (
            ["plan"],
            ("region", "plan"),
            [
                "(Intercept)",
                *LEVELS,
                *(f"region=south × plan={each}" for each in ("basic", "plus", "pro")),
            ],
        ),
    ],
)
def test_crosses_with_and_without_their_main_effects(features, cross, terms, solver):
    fit = lrcore.fit(
        FRAME,
        "y",
        features=features,
        crosses=[cross],
        intercept="(Intercept)" in terms,
        solver=solver,
    )
    theirs = sm.Logit(FRAME.y == "yes", columns(*terms)).fit(disp=0, tol=1e-12)
    np.testing.assert_allclose(by_term(fit)[terms], theirs.params, rtol=1e-6)
    np.testing.assert_allclose(by_term(fit, "std_error")[terms], theirs.bse, rtol=1e-6)
    np.testing.assert_allclose(by_term(fit, "p_value")[terms], theirs.pvalues, rtol=1e-4)
    np.testing.assert_allclose(fit.model.predict_proba(FRAME)["yes"], theirs.predict(), rtol=1e-7)
    assert by_term(fit, "std_error").notna().sum() == len(terms)


@pytest.mark.parametrize("penalty", ["none", "ridge"])
@pytest.mark.parametrize("partner", ["plan", "spend"])
def test_a_binned_model_can_be_worked_out_from_its_labels(penalty, partner):
    fit = lrcore.fit(FRAME, "y", binned=["age"], crosses=[("age", partner)], penalty=penalty)

    def value(label):
        value = np.ones(len(FRAME))
        for part in label.split(" × "):
            if part.startswith("age"):
                value *= in_range(FRAME.age, part[4:])
            elif part != "(Intercept)":
                value *= FRAME.eval(part.replace("=", "=='") + "'" * ("=" in part))
        return value

    ours = fit.model.predict_proba(FRAME)
    for column in ("weight", "estimate"):
        by_hand = sum(weight * value(label) for label, weight in by_term(fit, column).items())
        np.testing.assert_allclose(by_hand, np.log(ours["yes"] / ours["no"]), atol=1e-8)


def test_a_blank_number_takes_the_mean_and_an_indicator():
    frame = FRAME.assign(age=FRAME.age.mask(FRAME.index % 5 == 0))
    by_hand = frame.assign(age=frame.age.fillna(frame.age.mean()), gone=frame.age.isna() * 1)
    ours, theirs = by_term(lrcore.fit(frame, "y")), by_term(lrcore.fit(by_hand, "y"))
    assert ours["age is missing"] == pytest.approx(theirs["gone"])
    assert ours["age"] == pytest.approx(theirs["age"])
    assert lrcore.fit(frame, "y", missing="drop").rows_used == 1200


def test_rare_levels_and_cells_are_pooled():
    frame = FRAME.assign(shop=[f"s{n}" if n < 60 else "ab"[n % 2] for n in range(1500)])
    fit = lrcore.fit(frame, "y", features=["shop"], min_count=5)
    by_hand = lrcore.fit(
        frame.assign(shop=frame.shop.str.replace(r"s\d+", "(other)", regex=True)),
        "y",
        features=["shop"],
    )
    pd.testing.assert_series_equal(by_term(fit).sort_index(), by_term(by_hand).sort_index())
    crossed = lrcore.fit(FRAME, "y", features=[], crosses=[("plan", "region")], min_count=200)
    sizes = FRAME.groupby(["plan", "region"]).y.transform("size")
    pooled = crossed.model.predict_proba(FRAME[sizes < 200])["yes"]
    np.testing.assert_allclose(pooled, (FRAME.y[sizes < 200] == "yes").mean())


def test_merge_reads_one_level_as_another_when_scoring_too():
    fit = lrcore.fit(FRAME, "y", merge={"plan": {"plus": "pro"}})
    by_hand = lrcore.fit(FRAME.replace("plus", "pro"), "y")
    pd.testing.assert_frame_equal(
        fit.model.predict_proba(FRAME), by_hand.model.predict_proba(FRAME.replace("plus", "pro"))
    )


def test_a_binned_column_too_plain_to_cut_can_still_be_crossed():
    fit = lrcore.fit(
        FRAME.assign(flat=2.0), "y", features=["flat"], binned=["flat"], crosses=[("flat", "age")]
    )
    theirs = sm.Logit(FRAME.y == "yes", columns("(Intercept)", "age")).fit(disp=0)
    assert by_term(fit)["flat=any × age"] == pytest.approx(theirs.params["age"])
    assert any("“flat” is not cut" in finding.message for finding in fit.findings)
