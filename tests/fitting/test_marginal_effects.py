"""`fit.margins`, against R and against differences of the model's own predictions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from lrcore.export.report import report
from tests.paper import PATIENTS, SURVEY, R, study
from tests.support import by_term

CROSSED = {"features": ["age", "arm", "sex"], "crosses": [("age", "sex"), ("arm", "sex")]}


def change(fit, frame, start, end, weights=None):
    low, high = (fit.model.predict_proba(frame.assign(**each))["1"] for each in (start, end))
    return np.average(high - low, weights=weights)


def slope(fit, frame, name, weights=None):
    return (
        change(fit, frame, {name: frame[name] - 1e-5}, {name: frame[name] + 1e-5}, weights) / 2e-5
    )


@pytest.mark.parametrize(
    ("case", "options"), [("plain", {}), ("survey", SURVEY), ("classes", {"target": "grade"})]
)
def test_effects_and_errors_through_crosses_are_rs(case, options):
    margins = study(**CROSSED, **options).margins
    assert list(margins) == ["class", "term", "effect", "std_error", "ci_low", "ci_high", "p_value"]
    classes = ["high", "low", "mid"] if case == "classes" else ["1"]
    assert margins["class"].tolist() == np.repeat(classes, 4).tolist()
    assert margins["term"].tolist() == ["age", "arm=a", "arm=c", "sex=m"] * len(classes)
    for term, expected in R["margins"][case].items():
        for name, values in expected.items():
            assert_allclose(margins[name][margins["term"] == term], values, rtol=1e-4)
    errors = stats.t(32) if case == "survey" else stats.norm()
    reach = errors.ppf(0.975) * margins["std_error"]
    assert_allclose(margins["ci_low"], margins["effect"] - reach)
    assert_allclose(
        margins["p_value"], 2 * errors.sf(abs(margins["effect"] / margins["std_error"]))
    )


@pytest.mark.parametrize("penalty", ["none", "ridge"])
def test_curves_ranges_blanks_and_lists(penalty):
    frame = PATIENTS.assign(
        bmi=PATIENTS.bmi.mask(PATIENTS.index % 6 == 0),
        by=np.array(["mail", "mail;phone", "phone", ""])[PATIENTS.site % 4],
    )
    fit = study(
        frame,
        features=["age", "dose", "sex", "bmi", "by"],
        kinds={"by": "list"},
        smooth=["dose"],
        binned={"age": [55]},
        crosses=[("dose", "sex"), ("by", "sex")],
        penalty=penalty,
    )
    has_phone, has_mail = (frame.by.str.contains(each) for each in ("phone", "mail"))
    phone, mail = np.where(has_phone, "phone", ""), np.where(has_mail, "mail", "")
    expected = {
        "age ≥ 55": change(fit, frame, {"age": 40}, {"age": 70}),
        "dose": slope(fit, frame, "dose"),
        "sex=m": change(fit, frame, {"sex": "f"}, {"sex": "m"}),
        "bmi": slope(fit, frame.dropna(), "bmi"),
        "bmi is missing": change(fit, frame, {"bmi": frame.bmi.mean()}, {"bmi": np.nan}),
        "by has mail": change(fit, frame, {"by": phone}, {"by": phone + ";mail"}),
        "by has phone": change(fit, frame, {"by": mail}, {"by": mail + ";phone"}),
    }
    assert fit.margins.set_index("term")["effect"].to_dict() == pytest.approx(expected, rel=1e-4)
    assert fit.margins["p_value"].notna().all() == (penalty == "none")


def test_with_a_prevalence_the_average_is_over_that_population():
    fit, share = study(features=["age", "sex"], prevalence=0.05), PATIENTS.y.mean()
    weights = np.where(PATIENTS.y, 0.05 / share, 0.95 / (1 - share))
    assert fit.margins["effect"][0] == pytest.approx(slope(fit, PATIENTS, "age", weights), rel=1e-6)


def test_an_effect_that_the_data_cannot_measure_is_left_empty():
    frame = PATIENTS.query("arm != 'c' or sex != 'm'").assign(months=lambda rows: 12 * rows.age)
    options = {"features": ["age", "arm", "sex"], "crosses": [("arm", "sex")]}
    margins = study(frame, **options | {"features": ["age", "months", "arm", "sex"]}).margins
    assert margins["term"][margins["effect"].isna()].tolist() == ["months", "arm=c", "sex=m"]
    expected = study(frame, **options).margins.dropna()
    assert_allclose(margins.dropna().iloc[:, 2:], expected.iloc[:, 2:], rtol=1e-6)


def test_a_table_of_many_blocks_gives_the_same_effects(monkeypatch):
    frame = PATIENTS.loc[PATIENTS.index.repeat(20)]
    monkeypatch.setattr("lrcore.features.design._MOST_BLOCK_ROWS", 1024)
    fit = study(frame, **CROSSED)
    assert len(fit.trained.problem.design.blocks) > 1
    expected = study(**CROSSED).margins[["effect", "std_error"]] / [1, 20**0.5]
    assert_allclose(fit.margins[["effect", "std_error"]], expected, rtol=1e-5)


def test_the_errors_of_a_list_crossed_with_a_number_are_those_of_its_indicators():
    flags = PATIENTS.assign(mail=PATIENTS.smoker, phone=(PATIENTS.arm == "c") * 1)
    cells = np.array(["", "mail", "phone", "mail;phone"])[flags.mail + 2 * flags.phone]
    listed = study(
        flags.assign(by=cells),
        features=["age", "by"],
        kinds={"by": "list"},
        crosses=[("by", "age")],
    )
    apart = study(
        flags,
        features=["age", "mail", "phone"],
        kinds={"mail": "category", "phone": "category"},
        reference={"mail": 0, "phone": 0},
        crosses=[("mail", "age"), ("phone", "age")],
    )
    assert_allclose(listed.margins.iloc[:, 2:], apart.margins.iloc[:, 2:], rtol=1e-5)


def test_a_level_crossed_with_two_categories_keeps_each_cases_own_levels():
    options = {"kinds": {"smoker": "category"}, "crosses": [("sex", "arm"), ("sex", "smoker")]}
    fit = study(features=["age", "arm", "sex", "smoker"], **options)
    effect = fit.margins.set_index("term")["effect"]["sex=m"]
    assert effect == pytest.approx(change(fit, PATIENTS, {"sex": "f"}, {"sex": "m"}))


def test_a_penalty_fills_an_empty_cell_and_the_lasso_has_effects_without_errors():
    frame = PATIENTS.query("arm != 'c' or sex != 'm'")
    options = {"features": ["arm", "sex"], "crosses": [("arm", "sex")], "strength": 0.5}
    fit = study(frame, penalty="lasso", **options)
    row = fit.margins.set_index("term").loc["sex=m"]
    assert row["effect"] == pytest.approx(change(fit, frame, {"sex": "f"}, {"sex": "m"}))
    assert row["std_error":].isna().all()


def test_a_number_of_which_the_lasso_kept_only_the_blanks():
    is_blank = (PATIENTS.y == 1) & (PATIENTS.index % 2 == 0)
    frame = PATIENTS.assign(x=np.where(is_blank, np.nan, np.sin(PATIENTS.index)))
    fit = study(frame, features=["x"], penalty="lasso", strength=15)
    (effect,) = fit.margins["effect"]
    assert effect == pytest.approx(change(fit, frame, {"x": 0.5}, {"x": np.nan}))
    table, weights = fit.table(), by_term(fit)
    assert table["term"].tolist() == ["x: not blank", "x: (blank) vs not blank"]
    assert table["cases"].tolist() == is_blank.value_counts().tolist()
    assert_allclose(np.log(table["odds_ratio"]), [weights["x"], weights["x is missing"]])
    assert "“x = (blank)” rather than “not blank” multiplies" in report(fit, "", "mine.csv")
