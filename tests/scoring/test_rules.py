"""Scoring rows that training never saw, and matching a file's columns."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import lrcore
from tests.support import CASES, customers, file

pytestmark = pytest.mark.filterwarnings("ignore::lrcore.ScoringWarning")


@pytest.mark.parametrize("penalty", ["auto", "ridge"])
@pytest.mark.parametrize("features", [None, ["site"], []])
def test_no_prediction_changes_with_the_reference(penalty, features):
    rows = pd.DataFrame(
        [(site, shift) for site in "ABCD" for shift in ("day", "night", "late")],
        columns=["site", "shift"],
    )
    options = {"crosses": [("site", "shift")], "penalty": penalty, "features": features}
    answers = [
        lrcore.fit(
            CASES / "07b_empty_cross_cell.csv",
            "fault",
            reference={"site": site, "shift": shift},
            **options,
        ).model.predict_proba(rows)
        for site in "ABC"
        for shift in ("day", "night")
    ]
    for answer in answers[1:]:
        np.testing.assert_allclose(answer, answers[0], atol=1e-9)


def test_an_unseen_cell_gets_what_its_two_levels_give():
    frame = pd.read_csv(CASES / "07b_empty_cross_cell.csv")
    fit = lrcore.fit(frame, "fault", crosses=[("site", "shift")])
    cells = logit(frame.groupby(["site", "shift"]).fault.mean())
    night = np.mean([cells[site, "night"] - cells[site, "day"] for site in "AB"])
    ours = logit(fit.model.predict_proba(pd.DataFrame({"site": ["C"], "shift": ["night"]}))["1"][0])
    assert ours == pytest.approx(cells["C", "day"] + night)
    weights = fit.coefficients.set_index("term")["weight"]
    assert weights[
        ["(Intercept)", "site=C", "shift=night", "site=C × shift=night"]
    ].sum() == pytest.approx(ours)


@pytest.mark.parametrize("penalty", ["none", "ridge"])
def test_an_unseen_level_gets_its_columns_average(penalty):
    frame = customers()
    model = lrcore.fit(
        frame, "y", crosses=[("plan", "region"), ("age", "plan")], penalty=penalty
    ).model
    shares = frame.plan.value_counts(normalize=True)
    if penalty == "ridge":
        shares[:] = 1 / len(shares)

    def log_odds(plan):
        return logit(model.predict_proba(frame[:20].assign(plan=plan))["yes"])

    np.testing.assert_allclose(
        log_odds("new"), sum(share * log_odds(plan) for plan, share in shares.items())
    )


def test_extreme_values_give_0_or_1():
    model = lrcore.fit(CASES / "09_overflow_multinomial.csv", "segment").model
    scored = model.predict_proba(CASES / "09_extreme_score.csv")
    assert (scored["top"][0], scored["low"][1]) == (1, 1)


def test_a_missing_column_is_named():
    model = lrcore.fit(CASES / "04_reordered_train.csv", "joined").model
    with pytest.raises(lrcore.InputError, match="needs “visits”"):
        model.predict_proba(CASES / "04_missing_column_score.csv")


@pytest.mark.parametrize(
    "text",
    [
        "age,spend,plan,region\n30.5,900,pro,south\n",
        " REGION ,extra,Plan,Spend,AGE\nSouth,x, PRO ,$900.00,30.5\n",
        "30.5,900,pro,south\n",
        "30.5,900,pro,south,yes\n",
        "age;spend;plan;region\n30,5;900;pro;south\n",
        "Customers to score\n\nage,spend,plan,region\n30.5,900,pro,south\n",
    ],
)
def test_one_row_scores_the_same_however_it_is_written(text):
    model = lrcore.fit(customers(), "y").model
    row = pd.DataFrame({"age": [30.5], "spend": [900], "plan": ["pro"], "region": ["south"]})
    pd.testing.assert_frame_equal(model.predict_proba(file(text)), model.predict_proba(row))


def test_a_headerless_file_of_another_width_is_refused():
    with pytest.raises(lrcore.InputError, match="no header and 3 columns"):
        lrcore.fit(customers(), "y").model.predict_proba(file("30.5,900,pro\n31,800,pro\n"))


def test_1_and_1_point_0_are_one_level():
    frame = customers().assign(tier=np.arange(600) % 3)
    model = lrcore.fit(frame, "y", features=["tier"], kinds={"tier": "category"}).model
    scored = [
        model.predict_proba(pd.DataFrame({"tier": [value]}))["yes"][0]
        for value in (1, 1.0, "1", "1.0")
    ]
    assert scored == pytest.approx([(frame.y[frame.tier == 1] == "yes").mean()] * 4)


def test_the_training_file_settles_an_ambiguous_mark_or_date():
    rows = "".join(f"{n},5;{n % 28 + 1}/0{n % 9 + 1}/2024;{n % 3 == 0}\n" for n in range(90))
    model = lrcore.fit(file("x;day;y\n" + rows), "y", kinds={"day": "days"}).model
    clear = pd.DataFrame({"x": [1.25], "day": ["2024-04-03"]})
    pd.testing.assert_frame_equal(
        model.predict_proba(file("x\tday\n1,250\t03/04/2024\n")), model.predict_proba(clear)
    )


def test_predictions_keep_the_index_and_follow_the_threshold():
    frame = customers().iloc[::-3]
    model = lrcore.fit(frame, "y").model.with_threshold(0.3)
    predicted = model.predict(frame)
    assert predicted.index.equals(frame.index)
    assert ((predicted == "yes") == (model.predict_proba(frame)["yes"] >= 0.3)).all()
    assert model.predict_proba(frame[:0]).shape == (0, 2)


def test_a_headerless_file_with_an_empty_last_column_is_never_shifted():
    frame = customers()
    model = lrcore.fit(frame[["age", "spend", "y"]], "y").model
    blank = pd.DataFrame({"age": [30, 40], "spend": np.nan})
    pd.testing.assert_frame_equal(
        model.predict_proba(file("30,\n40,\n")), model.predict_proba(blank)
    )
    with pytest.raises(lrcore.InputError, match="isn't clear whether it holds the target"):
        lrcore.fit(frame[["y", "age", "spend"]], "y").model.predict_proba(file("1,30,\n0,40,\n"))


def test_one_column_with_decimal_commas_is_never_split():
    model = lrcore.fit(customers(), "y", features=["age"]).model
    with pytest.raises(lrcore.InputError, match="Line 2 has 2 fields"):
        model.predict_proba(file("age\n50,5\n40,25\n61,5\n"))
