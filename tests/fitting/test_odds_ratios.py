"""`fit.table()`, against R, statsmodels, plain counts and the model's own predictions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import lrcore
from lrcore.fitting.effects.variables import quantiles, rounded
from tests.oracle import Oracle
from tests.paper import FEATURES, PATIENTS, SURVEY, R, study
from tests.support import by_term, customers

RATIO = ["odds_ratio", "ci_low", "ci_high"]
CRUDE = [f"crude_{name}" for name in RATIO]
FIGURES = [
    *("cases", "cases_percent", "events", "events_percent"),
    *(*CRUDE, "crude_p_value", "crude_variable_p_value", *RATIO, "p_value", "variable_p_value"),
]


def logit(formula, frame=PATIENTS):
    return smf.logit(f"y ~ {formula}", frame).fit(disp=0)


def ratio(model, term, amount=1):
    return np.exp(amount * np.array([model.params[term], *model.conf_int().loc[term]]))


def likelihood_ratio(larger, smaller):
    return stats.chi2.sf(2 * (larger.llf - smaller.llf), larger.df_model - smaller.df_model)


def predicted_ratios(fit, reference, **values):
    """Each row against the one at place `reference`, by the saved model."""
    rows = pd.DataFrame(PATIENTS.iloc[0].to_dict() | values)
    shares = fit.model.predict_proba(rows)
    odds = (shares["1"] / shares["0"]).to_numpy()
    return odds / odds[reference]


@pytest.mark.parametrize(("case", "options"), [("plain", {}), ("survey", SURVEY)])
def test_every_figure_is_rs(case, options):
    table = study(**options).table().replace("per unit", "").set_index(["column", "level"])
    assert len(table) == len(R[case])
    for each in R[case]:
        row = table.loc[each["column"], each["level"]]
        assert_allclose(row[FIGURES].astype(float), np.array(each["figures"], float), rtol=1e-5)
        assert (row["note"] == "reference") == (each["figures"][5] is None)
    assert table["interaction_p_value"].isna().all()


@pytest.mark.parametrize(
    "options", [{"solver": "gd", "iterations": 20_000}, {"prevalence": 0.1}, {"penalty": "auto"}]
)
def test_options_that_change_no_ratio(options):
    features = ["age", "arm"]
    expected = study(features=features).table()[FIGURES]
    assert_allclose(study(features=features, **options).table()[FIGURES], expected, rtol=1e-3)


def test_counts_and_trials_give_the_table_of_their_cases():
    columns = ["arm", "sex"]
    expected = study(features=columns).table()[FIGURES]
    counted = PATIENTS.groupby([*columns, "y"]).size().reset_index(name="n")
    assert_allclose(study(counted, features=columns, counts="n").table()[FIGURES], expected, 1e-5)
    tried = PATIENTS.groupby(columns)["y"].agg(["sum", "size"]).reset_index()
    table = study(tried, "sum", features=columns, trials="size").table()
    assert_allclose(table[FIGURES], expected, 1e-5)


def test_labels_amounts_and_references():
    fit = study(features=["age", "dose", "arm"], reference={"arm": "c"})
    labels = {"AGE": "Age, years", "dose": "Dose, mg", "arm": "Arm", "arm=a": "Placebo", "w": "W"}
    table = fit.table(per={"age": 10}, labels=labels)
    assert table["term"].tolist() == [
        *("Age, per 10 years", "Dose, mg", "Arm: Placebo vs c", "Arm: b vs c", "Arm: c")
    ]
    assert table["variable"].tolist() == ["Age, years", "Dose, mg", *["Arm"] * 3]
    assert table["level"].tolist() == ["per 10 years", "per unit", "Placebo", "b", "c"]
    model = logit("age + dose + C(arm, Treatment('c'))")
    assert_allclose(table.loc[0, RATIO].astype(float), ratio(model, "age", 10), 1e-6)
    assert_allclose(table.loc[0, CRUDE].astype(float), ratio(logit("age"), "age", 10), 1e-6)
    assert_allclose(table.loc[2, RATIO].astype(float), ratio(model, model.params.index[1]), 1e-6)
    assert_allclose(fit.table().loc[0, CRUDE].astype(float), ratio(logit("age"), "age"), 1e-6)
    again = fit.labelled(labels={"age": "Age", "dose": "Age"}).labelled(per={"age": 2.5}).table()
    assert again["term"][:2].tolist() == ["Age (age), per 2.5", "Age (dose), per unit"]


@pytest.mark.parametrize(
    ("scale", "level", "amount"),
    [(8, "per unit", 1), (10, "per 100", 100), (1000, "per 10,000", 1e4), (0.01, "per 0.1", 0.1)],
)
def test_a_number_is_per_unit_unless_that_shows_nothing(scale, level, amount):
    frame = PATIENTS.assign(age=PATIENTS.age * scale)
    (row,) = study(frame, features=["age"]).table().to_dict("records")
    assert row["level"] == level
    assert row["odds_ratio"] == pytest.approx(ratio(logit("age"), "age", amount / scale)[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"per": {"arm": 2}}, "“arm” is not one"),
        ({"per": {"smoker": 2}}, "“smoker” is not one"),
        ({"per": {"w": 2}}, "“w” is not one"),
        ({"per": {"age": 0}}, "per can't hold 0: give an amount above 0"),
        ({"at": {"age": [50]}}, "give 2 to 20 values"),
        ({"at": {"arm": [1, 2]}}, "“arm” is not one"),
        ({"at": {"age": [1, 2]}, "per": {"age": 2}}, "either per an amount or at values"),
        ({"labels": {"ages": "Age"}}, "There is no column “ages”"),
        ({"labels": {"arm=d": "D"}}, "“arm” has no level “d”"),
        ({"labels": {"y=2": "D"}}, "“y” has no level “2”"),
        ({"labels": {"age": " "}}, "labels can't hold"),
    ],
)
def test_an_entry_without_effect_is_refused(options, message):
    with pytest.raises(lrcore.InputError, match=message):
        study().table(**options)


def test_a_crossed_variable_is_stated_by_stratum():
    fit = study(features=["age", "sex", "dose"], crosses=[("age", "sex")])
    table = fit.table(per={"age": 5}, at={"age": [60, 40]}).set_index(
        ["column", "stratum", "level"]
    )
    full, additive = logit("age * sex + dose"), logit("age + sex + dose")
    for sex, own in PATIENTS.groupby("sex"):
        row = table.loc["age", f"sex = {sex}", "per 5"]
        model = logit(f"age * C(sex, Treatment('{sex}')) + dose")
        assert_allclose(row[RATIO].astype(float), ratio(model, "age", 5), 1e-6)
        assert_allclose(row[CRUDE].astype(float), ratio(logit("age", own), "age", 5), 1e-6)
        assert (row["cases"], row["events"]) == (len(own), own.y.sum())
        assert row["term"] == f"age, per 5 (sex = {sex})"
    assert row["variable_p_value"] == pytest.approx(likelihood_ratio(full, logit("sex + dose")))
    assert row["interaction_p_value"] == pytest.approx(likelihood_ratio(full, additive))
    for age in (40, 60):
        row = table.loc["sex", f"age = {age}", "m"]
        expected = ratio(logit(f"I(age - {age}) * sex + dose"), "sex[T.m]")
        assert_allclose(row[RATIO].astype(float), expected, 1e-6)
        assert np.isnan(row["cases"])


def test_strata_of_one_cross_hold_the_other_crosses_at_their_references():
    columns = ["arm", "sex", "smoker"]
    pairs = [("arm", "sex"), ("arm", "smoker")]
    for crosses, strata in (
        (pairs, [("f", 0), ("m", 0), ("f", 1)]),
        ([*pairs, ("sex", "smoker"), tuple(columns)], [("f", 0), ("f", 1), ("m", 0), ("m", 1)]),
    ):
        fit = study(features=columns, crosses=crosses)
        groups = fit.table().query("column == 'arm'").groupby("stratum", sort=False)
        for (stratum, rows), (sex, smoker) in zip(groups, strata, strict=True):
            assert stratum == f"sex = {sex}, smoker = {smoker}"
            expected = predicted_ratios(fit, 1, arm=list("abc"), sex=sex, smoker=smoker)
            assert_allclose(rows["odds_ratio"], expected)
            own = PATIENTS.query("sex == @sex and smoker == @smoker")
            assert rows["cases"].tolist() == own.groupby("arm").size().tolist()


def test_a_curve_is_stated_at_values():
    fit = study(features=["dose", "age"], smooth=["dose"])
    rows = fit.table().query("column == 'dose'")
    values = rows["level"].astype(float).tolist()
    assert_allclose(values, PATIENTS.dose.quantile([0.1, 0.25, 0.5, 0.75, 0.9]), rtol=0.1)
    assert rows["note"].tolist() == ["", "", "reference", "", ""]
    assert_allclose(rows["odds_ratio"], predicted_ratios(fit, 2, dose=values))
    alone = study(features=["dose"], smooth=["dose"])
    assert_allclose(rows["crude_odds_ratio"], predicted_ratios(alone, 2, dose=values))
    rows = fit.table(at={"dose": [5, 1, 9], "age": [50, 70]})
    assert rows["level"].tolist() == ["1", "5", "9", "50", "70"]
    assert_allclose(rows["odds_ratio"][:3], predicted_ratios(fit, 1, dose=[1, 5, 9]))
    assert_allclose(rows["odds_ratio"][3:], predicted_ratios(fit, 0, age=[50, 70]))
    with pytest.raises(lrcore.InputError, match="For a curve, state values with at"):
        fit.table(per={"dose": 2})


def test_stated_values_are_round_and_apart():
    assert rounded(np.array([12_345.0, 23_456, 41_000, 120_500])).tolist() == [
        *(12_000, 23_000, 41_000, 120_000)
    ]
    frame = PATIENTS.assign(gain=np.maximum(PATIENTS.index - 379, 0))
    table = study(frame, features=["gain"], smooth=["gain"], penalty="ridge").table()
    assert table["level"].tolist() == ["0", "5", "10", "15"]
    assert table["note"][0] == "reference"


def test_ranges_are_levels():
    frame = PATIENTS.assign(band=np.digitize(PATIENTS.age, [50, 60]))
    table = study(features=["age", "sex"], binned={"age": [50, 60]}).table()[:3]
    assert table["level"].tolist() == ["< 50", "50–59", "≥ 60"]
    assert table["events"].tolist() == frame.groupby("band").y.sum().tolist()
    expected = ratio(logit("C(band) + sex", frame), "C(band)[T.2]")
    assert_allclose(table.loc[2, RATIO].astype(float), expected, 1e-6)


def test_a_blank_number_has_a_row_against_the_mean():
    frame = PATIENTS.assign(age=PATIENTS.age.mask(PATIENTS.index % 5 == 0))
    table = study(frame, features=["age"]).table()
    model = logit("age + gap", frame.assign(gap=frame.age.isna() * 1).fillna(frame.age.mean()))
    assert table["term"].tolist() == ["age, per unit", "age: (blank) vs the mean"]
    assert table["cases"].tolist() == [320, 80]
    assert_allclose(table[RATIO], [ratio(model, "age"), ratio(model, "gap")], 1e-6)


def test_each_option_of_a_list_is_compared_with_its_absence():
    flags = PATIENTS.assign(mail=PATIENTS.smoker, phone=(PATIENTS.arm == "c") * 1)
    cells = [
        ";".join(["mail"] * a + ["phone"] * b) for a, b in zip(flags.mail, flags.phone, strict=True)
    ]
    table = study(PATIENTS.assign(by=cells), features=["by"], kinds={"by": "list"}).table()
    model = logit("mail + phone", flags)
    assert table["term"].tolist() == ["by: mail", "by: phone"]
    assert table["cases"].tolist() == [flags.mail.sum(), flags.phone.sum()]
    assert_allclose(table[RATIO], [ratio(model, "mail"), ratio(model, "phone")], 1e-6)


def test_each_class_has_a_block_against_the_reference():
    frame = customers(600, 3)
    table = lrcore.fit(frame, "y", penalty="none", reference={"y": "class 1"}).table()
    assert table["class"].tolist() == ["class 0"] * 7 + ["class 2"] * 7
    full = Oracle(frame, reference="class 1")
    alone = Oracle(frame, ["plan=plus", "plan=pro"], "class 1")
    for row in table.query("level == 'pro'").to_dict("records"):
        label, own = row["class"], frame.y[frame.plan == "pro"]
        for oracle, names in ((full, RATIO), (alone, CRUDE)):
            expected = oracle.odds_ratio(label, plan=["basic", "pro"])
            assert_allclose([row[name] for name in names], expected, 1e-5)
        assert row["events_percent"] == pytest.approx(100 * np.mean(own == label))
        assert row["crude_variable_p_value"] == pytest.approx(alone.result.llr_pvalue, rel=1e-4)


@pytest.mark.parametrize("options", [{"intervals": "profile"}, {"penalty": "firth"}])
def test_profiles_are_those_of_the_coefficients(options):
    fit, alone = (study(features=each, **options) for each in (["age", "sex"], ["age"]))
    row = fit.table(per={"age": 10}).iloc[0]
    for model, names in ((fit, RATIO), (alone, CRUDE)):
        logs = [by_term(model, name)["age"] for name in ("estimate", "ci_low", "ci_high")]
        assert_allclose(row[names].astype(float), np.exp(10 * np.array(logs)), 1e-5)
    assert row["ci_high"] * row["ci_low"] != pytest.approx(row["odds_ratio"] ** 2, rel=1e-3)


def test_under_ridge_only_the_crude_ratios_have_tests():
    fit = study(features=["age", "arm"], penalty="ridge", strength=50)
    table, plain = fit.table(), study(features=["age", "arm"]).table()
    assert table[["p_value", "variable_p_value"]].isna().all(axis=None)
    assert_allclose(table[[*CRUDE, "crude_p_value"]], plain[[*CRUDE, "crude_p_value"]])
    assert_allclose(table["odds_ratio"][1:], predicted_ratios(fit, 1, arm=list("abc")))


def test_a_level_without_events_gets_firths_crude_ratio():
    frame = PATIENTS.assign(y=PATIENTS.y * (PATIENTS.sex == "f"))
    table = study(frame, features=["sex", "age"], penalty="auto").table().set_index("level")
    (a, b), (c, d) = pd.crosstab(frame.sex, frame.y).to_numpy() + 0.5
    assert table.loc["m", "crude_odds_ratio"] == pytest.approx(a * d / (b * c), rel=1e-5)


def test_what_the_data_cannot_say_has_a_note_and_no_ratio():
    frame = PATIENTS.query("arm != 'c' or sex != 'm'").assign(months=lambda rows: 12 * rows.age)
    table = study(frame, features=["age", "months", "arm", "sex"], crosses=[("arm", "sex")]).table()
    table = table.set_index("term")
    empty = ["arm: c vs b (sex = m)", "sex: m vs f (arm = c)"]
    assert table["note"][table["odds_ratio"].isna()].to_dict() == {
        "months, per 100": "redundant",
        **dict.fromkeys(empty, "no rows"),
    }
    model = logit("age + cell", frame.assign(cell=frame.arm + frame.sex))
    assert_allclose(table.loc["age, per unit", RATIO].astype(float), ratio(model, "age"), 1e-6)
    expected = ratio(model, "cell[T.am]")
    assert_allclose(table.loc["sex: m vs f (arm = a)", RATIO].astype(float), expected, 1e-6)
    assert table.loc["months, per 100", "crude_odds_ratio"] > 1


def test_only_the_commonest_of_very_many_levels_are_listed():
    frame = PATIENTS.assign(ward=[f"w{n % 350}" for n in range(400)])
    options = {"features": ["ward"], "kinds": {"ward": "category"}, "penalty": "ridge"}
    table = study(frame, **options, strength=1).table()
    assert table["cases"].value_counts().to_dict() == {1: 50, 2: 50}
    assert table["crude_odds_ratio"].isna().all()


def test_an_intercept_alone_has_an_empty_table():
    fit = study(features=[])
    assert fit.table().empty
    assert fit.margins.empty


def test_the_lasso_lists_only_what_it_kept():
    fit = study(crosses=[("dose", "sex")], penalty="lasso", strength=15)
    table = fit.table()
    assert set(table["column"]) == set(fit.model.kinds) < set(FEATURES)
    assert table["odds_ratio"][0] == pytest.approx(predicted_ratios(fit, 0, age=[50, 51])[1])
    assert table["crude_odds_ratio"][0] == pytest.approx(R["plain"][0]["figures"][4])
    assert set(fit.marginal_effects["column"]) == set(fit.model.kinds)


def test_a_monotone_curve_is_monotone_in_both_columns():
    table = study(
        features=["dose", "sex"], smooth=["dose"], monotone={"dose": "increasing"}
    ).table()
    assert np.diff(table[["odds_ratio", "crude_odds_ratio"]][:5], axis=0).min() > -1e-9


@pytest.mark.parametrize(
    ("values", "step"),
    [
        ([0, 0, 0, 0, 1, 2], 1),
        ([1, 1, 1, 1, 2, 3], 1),
        ([0, 0, 0, 0, 1, 2.5], 0.1),
        ([0.5, 1, 1, 1, 1, 2], 0.1),
        ([0, 0.5, 0.5, 0.5, 0.5, 1], 0.1),
        ([0, 0, 0, 7, 7, 7], 7),
        ([0, 10, 20, 30, 40, 50], 10),
    ],
)
def test_a_sentences_amount_is_near_the_spread_and_whole_for_whole_numbers(values, step):
    fit = study(PATIENTS.assign(x=np.resize(values, 400)), features=["x"])
    assert fit.variables["x"].amount.step == pytest.approx(step)


def test_dates_are_stated_in_days_and_at_days():
    frame = PATIENTS.assign(
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(PATIENTS.age * 20, "D")
    )
    options = {"features": ["day"], "kinds": {"day": "days"}}
    (row,) = study(frame, **options).table().to_dict("records")
    assert row["term"] == "day, per 100 days"
    assert row["odds_ratio"] == pytest.approx(ratio(logit("age"), "age", 5)[0])
    days = pd.to_datetime(study(frame, **options, smooth=["day"]).table()["level"])
    assert abs(days[2] - frame.day.median()).days < 50


def test_the_quantiles_of_many_rows_come_from_some_of_them():
    values = np.append(np.arange(200_000.0), np.nan)
    found = quantiles(values, np.ones(len(values)), [0.1, 0.9])
    assert_allclose(found, [20_000, 180_000], atol=1000)


def test_at_most_thirty_strata_are_listed():
    frame = PATIENTS.assign(a=PATIENTS.index % 6, b=PATIENTS.index // 6 % 6)
    options = {"kinds": {"a": "category", "b": "category"}, "penalty": "ridge", "strength": 1}
    for rows, is_cut in ((frame, True), (frame[frame.a < 5], False)):
        fit = study(rows, features=["age"], crosses=[("age", "a", "b")], **options)
        age = fit.odds_ratios.comparisons(fit.variables)[0]
        assert (len(age.strata), age.is_cut) == (30, is_cut)


@pytest.mark.parametrize(("levels", "has_crude"), [(150, True), (151, False)])
def test_a_crude_fit_has_at_most_300_weights_over_its_classes(levels, has_crude):
    rows = np.arange(3 * levels)
    frame = pd.DataFrame({"ward": [f"w{n // 3}" for n in rows], "y": rows % 3})
    table = lrcore.fit(frame, "y", kinds={"ward": "category"}, penalty="ridge", strength=1).table()
    assert_allclose(table["crude_odds_ratio"], 1 if has_crude else np.nan)


@pytest.mark.parametrize(("levels", "is_cut"), [(10, False), (11, True)])
def test_a_partner_has_ten_strata_at_most_or_three_if_it_is_a_number(levels, is_cut):
    frame = PATIENTS.assign(ward=[f"w{n % levels}" for n in range(400)], age=np.arange(400) + 1.0)
    fit = study(frame, features=["age", "ward"], crosses=[("age", "ward")])
    age, ward = fit.odds_ratios.comparisons(fit.variables)
    assert (len(age.strata), age.is_cut, ward.is_cut) == (10, is_cut, False)
    assert [point.text for each in ward.strata for point in each.values()] == ["40", "200", "360"]


def test_a_list_as_a_partner_is_stated_with_no_option_and_with_each_alone():
    cells = np.array(["", "mail", "phone", "mail;phone"])[PATIENTS.site % 4]
    options = {"features": ["sex", "by"], "kinds": {"by": "list"}, "crosses": [("sex", "by")]}
    fit = study(PATIENTS.assign(by=cells), **options)
    rows = fit.table().query("level == 'm'")
    assert rows["stratum"].tolist() == ["by = no option", "by = mail alone", "by = phone alone"]
    expected = [predicted_ratios(fit, 0, sex=["f", "m"], by=by)[1] for by in ("", "mail", "phone")]
    assert_allclose(rows["odds_ratio"], expected)


def test_a_level_too_rare_to_be_listed_may_have_a_label_and_so_may_an_unused_columns():
    frame = PATIENTS.assign(ward=[f"w{n % 101}" for n in range(400)])
    fit = study(frame, features=["ward"], penalty="ridge", strength=1)
    labels = {f"ward=w{n}": "A ward" for n in range(101)} | {"arm=z": "Other", "y=1": "Died"}
    assert fit.labelled(labels=labels).codebook.labels == labels


def test_new_labels_take_no_new_crude_fits(monkeypatch):
    fit = study(features=["age", "arm"])
    first = fit.labelled(labels={"age": "Age"}).table()
    monkeypatch.delattr("lrcore.fitting.effects.odds_ratios.crude_fit")
    assert_allclose(fit.table(labels={"arm": "Arm"})[FIGURES], first[FIGURES])
