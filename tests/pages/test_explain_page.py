"""The numbers on the Explain page, against statsmodels."""

import io
import re
from datetime import date
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import lrcore
from tests import checks
from tests.checks import stated
from tests.oracle import AGE_BY_PLAN, MAIN_EFFECTS, Oracle, column, quantile
from tests.pages.driver import start
from tests.support import customers


def explain(frame, view=None, label=None, **options):
    app = start(frame).configure(**options).go("explain", view)
    return app.set("Class to explain", label) if label and frame.y.nunique() > 2 else app


def strongest(oracle):
    """The class that differs most from the reference."""
    return oracle.coefficients["estimate"].xs("age", level="term").abs().idxmax()


def test_sentences_importance_and_odds_ratios(frame, oracle):
    app = explain(frame, label=(label := strongest(oracle)))
    checks.check_sentences(app.text, oracle, label)
    checks.check_importance(app.charts["importance"], oracle)
    checks.check_forest(app.charts["forest"], oracle, label)
    forest, bars = app.charts["forest"], app.charts["importance"]
    columns = [re.split("[,:]", name)[0] for name in forest.labels("y", range(5))]
    assert list(dict.fromkeys(columns)) == bars.labels("y", range(4))
    assert "Intervals are 95%.\n" in app.text


def test_a_crossed_column_is_stated_for_two_values_of_its_partner(frame):
    oracle = Oracle(frame, [*MAIN_EFFECTS, *AGE_BY_PLAN])
    app = explain(frame, label=(label := strongest(oracle)), crosses=[("age", "plan")])
    expected = checks.main_ratios(oracle, label)
    expected = {name: each for name, each in expected.items() if name[0] in "sr"}
    for plan in ("basic", "plus", "pro"):
        expected[f"age, per unit<br>plan = {plan}"] = oracle.odds_ratio(
            label, age=[0, 1], plan=plan
        )
    for plan, age in product(("plus", "pro"), quantile(frame.age, [0.1, 0.5, 0.9]).round()):
        ratios = oracle.odds_ratio(label, plan=["basic", plan], age=age)
        expected[f"plan: {plan} vs basic<br>age = {age:g}"] = ratios
    checks.check_forest(app.charts["forest"], oracle, label, expected)
    slopes = {
        plan: oracle.odds_ratio(label, age=[0, 10], plan=plan) for plan in ("basic", "plus", "pro")
    }
    other = max(slopes, key=lambda plan: abs(np.log(slopes[plan][0] / slopes["basic"][0])))
    assert (
        f"by {stated(slopes['basic'])} where plan = basic, and by {stated(slopes[other])} where "
        f"plan = {other}."
    ) in app.text
    ages = quantile(frame.age, [0.1, 0.9])
    plans = ["basic", checks.leading_plan(oracle, label, age=ages[0])]
    young, old = (
        f"{stated(oracle.odds_ratio(label, plan=plans, age=age))} where age = {age:g}"
        for age in ages
    )
    assert f"by {young}, and by {old}" in app.text


def test_a_column_with_two_partners_names_the_one_that_is_held():
    frame = customers(1200)
    oracle = Oracle(frame, [*MAIN_EFFECTS, *AGE_BY_PLAN, "age × region=south"])
    app = explain(frame, "One column", crosses=[("age", "region"), ("age", "plan")])
    north, south = (
        f"{stated(oracle.odds_ratio('yes', age=[0, 10], region=region))} where region = {region}"
        for region in ("north", "south")
    )
    assert f"by {north}, and by {south}, given plan = basic." in app.text
    curve = app.set("Column", "age").set("Split by", "plan").charts["profile"].named("plan = pro")
    rows = oracle.rows(age=curve["x"], plan="pro")
    assert_allclose(curve["y"], oracle.probabilities(rows)["yes"], atol=1e-6)


def test_sentences_for_a_flag_a_whole_number_a_date_and_a_bend():
    frame = customers(1200)
    frame = frame.assign(
        flag=np.where(frame.plan == "pro", 7, 2),
        calls=(frame.age > 60) + 2 * (frame.index % 17 == 0),
        day=frame.index * 7 % 400,
    )
    dated = frame.assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.day, "D"))
    terms = ["flag", "calls", "day"]
    oracle = Oracle(frame, terms)
    app = explain(dated, "What if", features=terms, kinds={"day": "days", "flag": "number"})
    for change, values in {
        "flag = 7 rather than 2": {"flag": [2, 7]},
        "Each extra 1 of calls": {"calls": [0, 1]},
        "Each extra 100 days of day": {"day": [0, 100]},
    }.items():
        ratios = stated(oracle.odds_ratio("yes", **values))
        assert f"{change} multiplies the odds of y = yes by {ratios}" in app.text
    median = pd.Timestamp("2024-01-01") + pd.Timedelta(days=quantile(frame.day, 0.5))
    assert app.widget("day").value == median.date()
    share = oracle.probabilities(oracle.rows(day=366 + 365))["yes"][0]
    assert app.set("day", date(2026, 1, 1)).metrics == {"Probability of y = yes": f"{share:.1%}"}

    app = explain(frame, "Coefficients", features=["age"], binned={"age": [40, 50]})
    oracle = Oracle(
        frame.assign(mid=frame.age.between(40, 49.99), old=frame.age >= 50), ["mid", "old"]
    )
    ratios = stated(oracle.odds_ratio("yes", mid=0, old=[0, 1]))
    assert f"age ≥ 50 rather than < 40 multiplies the odds of y = yes by {ratios}." in app.text


def test_the_curve_of_a_number_with_its_band_and_observed_rates(frame, oracle):
    app = explain(frame, "One column", label := oracle.others[-1]).set("Column", "spend")
    chart = app.charts["profile"]
    rows = oracle.rows(spend=chart.named(label)["x"])
    assert rows.spend.min() < quantile(frame.spend, 0.001) < rows.spend.min() + 150
    assert rows.spend.max() > quantile(frame.spend, 0.999) > rows.spend.max() - 150
    for each in ["yes"] if len(oracle.classes) == 2 else oracle.classes:
        assert_allclose(chart.named(each)["y"], oracle.probabilities(rows)[each], atol=1e-6)
        checks.check_rings(chart.named(f"observed, {each}"), frame, "spend", each, frame)
    limits = [trace["y"] for trace in chart.traces if trace["name"].endswith("limit")]
    assert_allclose(limits, oracle.band(rows, label), atol=1e-5)
    assert chart.title("y") == ("P(y = yes)" if len(oracle.classes) == 2 else "Probability")
    held = f"age = {quantile(frame.age, 0.5):g}, plan = basic and region = north."
    assert f"Held at their median or most frequent value: {held}" in app.text


def test_the_diamonds_of_a_category_with_their_bars_and_observed_rates(frame, oracle):
    app = explain(frame, "One column", label := oracle.others[0]).set("Column", "plan")
    chart = app.charts["profile"]
    diamonds, rings = chart.named(label), chart.named(f"observed, {label}")
    plans, shares, bars = chart.labels("x", diamonds["x"]), diamonds["y"], diamonds["error_y"]
    rows = oracle.rows(plan=plans)
    assert plans == ["basic", "plus", "pro"]
    assert_allclose(shares, oracle.probabilities(rows)[label], atol=1e-6)
    limits = [shares - bars["arrayminus"], shares + bars["array"]]
    assert_allclose(limits, oracle.band(rows, label), atol=1e-5)
    assert_allclose(rings["x"], diamonds["x"])
    assert_allclose(rings["y"], (frame.y == label).groupby(frame.plan).mean())
    assert list(np.argsort(rings["marker"]["size"])) == [2, 1, 0]
    places = [trace["x"][1] for trace in chart.traces if "observed" in trace["name"]]
    assert len(set(places)) == len(places)
    assert np.mean(places) == pytest.approx(1)


def test_a_crossed_number_has_a_curve_for_each_level(frame):
    oracle = Oracle(frame, [*MAIN_EFFECTS, *AGE_BY_PLAN])
    chart = explain(frame, "One column", crosses=[("age", "plan")]).charts["profile"]
    label = oracle.classes[-1]
    for plan, own in frame.groupby("plan"):
        name = f"plan = {plan}" if label == "yes" else f"{label}, plan = {plan}"
        rows = oracle.rows(age=chart.named(name)["x"], plan=plan)
        assert_allclose(chart.named(name)["y"], oracle.probabilities(rows)[label], atol=1e-6)
        checks.check_rings(chart.named(f"observed, {name}"), own, "age", label, frame)


def test_a_crossed_category_is_split_at_three_values_of_a_number():
    frame = customers(1200)
    oracle = Oracle(frame, [*MAIN_EFFECTS, *AGE_BY_PLAN])
    app = explain(frame, "One column", crosses=[("age", "plan")]).set("Column", "plan")
    chart, ages = app.charts["profile"], quantile(frame.age, [0.1, 0.5, 0.9])
    nearest = np.abs(frame.age.to_numpy()[:, None] - ages - 1e-9).argmin(axis=1)
    for place, age in enumerate(ages):
        rows, own = oracle.rows(plan=["basic", "plus", "pro"], age=age), frame[nearest == place]
        expected = oracle.probabilities(rows)["yes"]
        assert_allclose(chart.named(f"age = {age:g}")["y"], expected, atol=1e-6)
        rates = (own.y == "yes").groupby(own.plan).mean()
        assert_allclose(chart.named(f"observed, age = {age:g}")["y"], rates)


def test_what_if_gives_the_probability_and_each_columns_share(frame, oracle):
    app = explain(frame, "What if", label := oracle.others[-1])
    row = oracle.rows(age=71.0, plan="pro")
    app.set("age", 71.0).set("plan", "pro")
    assert app.metrics == {
        f"Probability of y = {label}": f"{oracle.probabilities(row)[label][0]:.1%}"
    }
    weights, shares = oracle.coefficients["estimate"][label], {}
    for name in frame.columns.drop("y"):
        shares[f"{name} = {row[name][0]:{'.4g' if name in checks.STEPS else ''}}"] = sum(
            weights[term] * (column(row, term)[0] - column(frame, term).mean())
            for term in MAIN_EFFECTS
            if term.startswith(name)
        )
    steps = {"An average row": oracle.log_odds(frame, label).mean()}
    steps |= dict(sorted(shares.items(), key=lambda pair: -abs(pair[1])))
    chart = app.charts["waterfall"]
    (bars,) = chart.traces
    assert chart.labels("y", bars["y"]) == [*steps, "This row"]
    assert_allclose(bars["x"], [*steps.values(), 0], atol=1e-6)
    assert bars["measure"] == ["absolute", *["relative"] * 4, "total"]
    assert bars["text"] == [f"{x:+.2f}" for x in (*steps.values(), *oracle.log_odds(row, label))]
    assert chart.shows("x", np.cumsum([0, *steps.values()]))
    assert chart.title("x") == f"Log-odds of {checks.odds_of(oracle, label)}"


def test_the_coefficients_follow_the_references(frame, oracle):
    app = explain(frame, "Coefficients")
    checks.check_coefficients(pd.DataFrame({"class": "yes", **app.table("term")}), oracle)
    rows = app.table("term").drop_duplicates("term").set_index("term")["rows"]
    assert rows[["age", "plan=pro"]].tolist() == [len(frame), (frame.plan == "pro").sum()]
    assert "weight" not in app.table("term")

    app.set("Category", "plan").set("Reference level", "pro")
    reference = "no" if len(oracle.classes) == 2 else oracle.others[0]
    if reference == "no":
        assert "in log-odds of y = yes." in app.text
    else:
        app.set("Reference class", reference)
    terms = [term.replace("=pro", "=basic") for term in MAIN_EFFECTS]
    other = Oracle(frame, terms, reference)
    checks.check_coefficients(pd.DataFrame({"class": "yes", **app.table("term")}), other)
    assert set(app.table("term").get("class", other.others)) == set(other.others)
    assert "weight" not in app.table("term")
    expected = checks.main_ratios(other, other.others[0], "pro")
    checks.check_forest(app.open("Odds ratios").charts["forest"], other, other.others[0], expected)
    saved = app.go("train").download("Weights (CSV)")
    checks.check_coefficients(pd.read_csv(io.BytesIO(saved)), other)


def test_the_fit_statistics_and_the_tests_of_terms(frame):
    app = explain(frame, "Tests", crosses=[("age", "plan")])
    terms = [*MAIN_EFFECTS, *AGE_BY_PLAN]
    full, additive = Oracle(frame, terms).result, Oracle(frame).result
    cox_snell = 1 - np.exp(-full.llr / len(frame))
    assert app.metrics == {
        "Log-likelihood": f"{full.llf:,.1f}",
        "AIC": f"{full.aic:,.1f}",
        "BIC": f"{full.bic:,.1f}",
        "McFadden R²": f"{full.prsquared:.3f}",
        "Cox-Snell R²": f"{cox_snell:.3f}",
        "Nagelkerke R²": f"{cox_snell / (1 - np.exp(2 * full.llnull / len(frame))):.3f}",
    }

    def without(name, among):
        return Oracle(frame, [term for term in among if not term.startswith(name)]).result

    pairs = {
        "age": (additive, without("age", MAIN_EFFECTS)),
        "spend": (full, without("spend", terms)),
        "plan": (additive, without("plan", MAIN_EFFECTS)),
        "region": (full, without("region", terms)),
        "age × plan": (full, additive),
    }
    tests = app.table("statistic").set_index("term")
    assert list(tests.index) == list(pairs)
    for term, (larger, smaller) in pairs.items():
        degrees, statistic = larger.df_model - smaller.df_model, 2 * (larger.llf - smaller.llf)
        expected = [degrees, statistic, stats.chi2.sf(statistic, degrees)]
        assert_allclose(tests.loc[term, ["df", "statistic", "p_value"]], expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("options", "caption"),
    [
        ({"penalty": "ridge", "strength": 5}, "no p-values"),
        ({"iterations": 1}, "not an optimum, so they have no intervals"),
    ],
)
def test_figures_that_would_not_hold_are_left_out(options, caption):
    frame = customers()
    app = explain(frame, "Coefficients", **options)
    assert caption in app.text
    assert app.table("term")["p_value"].isna().all()
    assert_allclose(
        app.table("term")["estimate"], lrcore.fit(frame, "y", **options).coefficients["estimate"]
    )
    assert "Tests need" in app.open("Tests").text
    assert not app.dataframe


def test_searched_terms_are_marked_as_optimistic():
    app = explain(customers(), "Coefficients", crosses=[("age", "plan")])
    for searched in (False, True):
        assert (
            "the p-values are optimistic" in app.configure(searched=searched).run().text
        ) == searched
        for view in ("Tests", "Coefficients"):
            assert ("p-value (optimistic)" in app.open(view).dataframe[0].proto.columns) == searched


def test_a_cell_with_no_rows_has_no_interval():
    frame = customers(1200).query("plan != 'pro' or region != 'south'")
    app = explain(frame, "One column", crosses=[("plan", "region")]).set("Column", "plan")
    bars = {
        region: app.charts["profile"].named(f"region = {region}")["error_y"]["array"]
        for region in ("north", "south")
    }
    assert np.isnan([bars["north"], bars["south"]]).tolist() == [[0, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(("values", "margin"), [(3, 0.07), (12, 0.07), (13, 0.03), (200, 0.03)])
def test_a_curve_runs_a_little_past_the_ends_of_its_number(values, margin):
    frame = customers().assign(age=lambda frame: 20 + frame.index % values)
    ages = explain(frame, "One column", features=["age"]).charts["profile"].named("yes")["x"]
    spread = values - 1
    assert_allclose(ages[[0, -1]], [20 - margin * spread, 20 + (1 + margin) * spread])


def test_a_number_with_two_values_is_drawn_as_two_levels():
    frame = customers().assign(age=lambda frame: np.where(frame.age > 50, 7, 2))
    app = explain(frame, "One column", features=["age"], kinds={"age": "number"})
    chart = app.charts["profile"]
    assert chart.labels("x", chart.named("yes")["x"]) == ["2", "7"]
    for name in ("yes", "observed, yes"):
        assert_allclose(chart.named(name)["y"], (frame.y == "yes").groupby(frame.age).mean())


@pytest.mark.parametrize(
    ("odds", "text"),
    [(0.0456, "0.046"), (0.1234, "0.12"), (9.876, "9.88"), (12.34, "12"), (4321, "4,321")],
)
def test_a_large_or_small_odds_ratio_keeps_two_figures(odds, text):
    cells = pd.DataFrame(
        {
            "x": list("aabb"),
            "n": [1e9, 1e9, *np.round(1e9 * np.array([1, odds]) / (1 + odds))],
            "y": [0, 1, 0, 1],
        }
    )
    app = explain(cells, counts="n", target="y")
    assert f"x = b rather than a multiplies the odds of y = 1 by {text} (" in app.text


def test_a_curve_is_stated_from_its_lowest_point_to_its_highest():
    frame = customers(1200).assign(y=lambda rows: (abs(rows.age - 45) > rows.index % 20) * 1)
    options = {"features": ["age"], "smooth": ["age"], "penalty": "none"}
    text = explain(frame, **options).text
    start, end, ratio = re.search(r"taking age from (\d+) to (\d+) .* by (\S+) \(", text).groups()
    assert "44" in (start, end)
    rows = pd.DataFrame({"age": [float(start), float(end)]})
    shares = lrcore.fit(frame, "y", **options).model.predict_proba(rows)
    odds = shares["1"] / shares["0"]
    assert float(ratio) == pytest.approx(odds[1] / odds[0], rel=0.05)


def test_one_very_wide_interval_runs_off_the_forest_plot():
    frame = customers(1200)
    frame.loc[:1, ["plan", "y"]] = [["trial", "yes"], ["trial", "no"]]
    chart = explain(frame).charts["forest"]
    dots = chart.traces[1]
    highs = np.sort(dots["x"] + dots["error_x"]["array"])
    assert chart.shows("x", [*dots["x"], *highs[:-1]])
    assert not chart.shows("x", highs[-1])
    assert not chart.shows("x", min(dots["x"] - dots["error_x"]["arrayminus"]))


def test_what_if_takes_a_number_of_any_size():
    frame = customers().assign(spend=lambda rows: 1e6 * rows.spend)
    app = explain(frame, "What if").set("spend", 2.5e9)
    chart = app.charts["waterfall"]
    assert any(label.startswith("spend = 2,5") for label in chart.labels("y", chart.traces[0]["y"]))
