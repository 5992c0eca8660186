"""What the pages sample, cut short or put behind a button, against the whole."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from tests import checks
from tests.oracle import Oracle
from tests.pages.driver import start
from tests.support import customers


@pytest.fixture(scope="module")
def wide():
    """Thirty numbers, each of which matters less than the one before."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(0, 2, (3000, 30)).round(2)).add_prefix("x")
    score = frame @ 0.8 ** np.arange(30) + random.logistic(size=len(frame))
    return frame.assign(y=np.where(score > 0, "yes", "no"))


def test_charts_from_a_sample_of_the_rows_are_close_to_those_of_all():
    frame = customers(50_000).sort_values(["y", "age"], ignore_index=True)
    app, oracle = start(frame).go("explain", "One column"), Oracle(frame)
    checks.check_importance(app.charts["importance"], oracle)
    rings = app.set("Column", "plan").charts["profile"].named("observed, yes")
    assert_allclose(rings["y"], (frame.y == "yes").groupby(frame.plan).mean(), atol=0.02)
    app.go("train").set("First feature", "plan").set("Second feature", "region")
    for cell, text in app.charts["decision"].cells().items():
        size = int(re.search(r"([\d,]+) rows", text)[1].replace(",", ""))
        assert size == frame.value_counts(["plan", "region"])[cell]


def test_counted_rows_are_explained_as_repeated_ones():
    frame = customers(400).assign(n=lambda frame: np.where(frame.age > 50, 6, 1))
    repeated = frame.loc[frame.index.repeat(frame.n)].drop(columns="n").reset_index(drop=True)
    app = start(frame).configure(counts="n").go("explain", "One column").set("Column", "age")
    oracle, chart = Oracle(repeated), app.charts["profile"]
    checks.check_importance(app.charts["importance"], oracle)
    rows = oracle.rows(age=chart.named("yes")["x"])
    assert_allclose(chart.named("yes")["y"], oracle.probabilities(rows)["yes"], atol=1e-6)
    rings = app.set("Column", "plan").charts["profile"].named("observed, yes")
    assert_allclose(rings["y"], (repeated.y == "yes").groupby(repeated.plan).mean())
    checks.check_balance(app.go("data").charts["balance"], repeated.y)


def test_of_many_columns_the_leading_ones_are_explained(wide):
    app, oracle = start(wide).go("explain"), Oracle(wide, list(wide.columns[:-1]))
    weights = oracle.coefficients.loc["yes"].drop("(Intercept)")
    assert re.findall(r"Each extra 1 of (\w+)", app.text) == [f"x{n}" for n in range(6)]
    assert len(app.charts["importance"].traces[0]["x"]) == 15
    forest = app.charts["forest"]
    drawn = [name.removesuffix(", per unit") for name in forest.labels("y", range(25))]
    assert drawn[:15] == app.charts["importance"].labels("y", range(15))
    assert_allclose(forest.traces[1]["x"], np.exp(weights["estimate"][drawn]), rtol=1e-5)

    chart = app.open("What if").charts["waterfall"]
    assert len(app.number_input) == 10
    (bars,) = chart.traces
    assert chart.labels("y", bars["y"])[11:] == ["20 other terms", "This row"]
    assert sum(bars["x"]) == pytest.approx(oracle.log_odds(oracle.rows(), "yes")[0], abs=1e-6)
    assert re.search(
        r"frequent value: ([^,]+, ){5}[^,]+ and 23 more\.", app.open("One column").text
    )


def test_a_long_table_of_weights_is_cut_and_can_be_searched():
    shop = np.concatenate([np.arange(1100), np.arange(900)])
    frame = customers(2000).assign(shop=[f"Shop{n}" for n in shop])
    options = {"features": ["shop"], "penalty": "ridge", "strength": 1}
    app = start(frame).configure(**options).go("train", "Weights")
    assert "These are the 1,000 of 1,101 that cover most rows" in app.text
    assert app.table("term")["rows"].value_counts().to_dict() == {2: 900, 1: 99, 2000: 1}
    found = app.set("Find a term", "=shop109").table("term")
    assert set(found["term"]) == {f"shop=Shop{n}" for n in (109, *range(1090, 1100))}
    assert app.set("Find a term", "(Inter").table("term")["term"].tolist() == ["(Intercept)"]
    assert len(pd.read_csv(io.BytesIO(app.download("Weights (CSV)")))) == 1101


def test_of_many_levels_the_most_frequent_are_drawn():
    frame = customers(1225).assign(
        shop=lambda frame: "s" + (frame.index**0.5).astype(int).astype(str)
    )
    commonest = list(frame.shop.value_counts().index)
    app = start(frame).configure(
        crosses=[("shop", "plan"), ("age", "shop")], penalty="ridge", strength=1
    )
    cells = app.go("train").charts["decision"].cells()
    assert {shop for _, shop in cells} == set(commonest[:8])
    assert f"shop has 27 rarer levels not shown: {', '.join(commonest[8:16])} and 19" in app.text
    chart = app.go("explain", "One column").set("Column", "shop").charts["profile"]
    assert set(chart.labels("x", chart.traces[0]["x"])) == set(commonest[:20])
    names = {trace["name"] for trace in app.set("Column", "age").charts["profile"].traces}
    assert {name[7:] for name in names if name.startswith("shop = ")} == set(commonest[:6])


def test_a_large_table_waits_to_be_trained_compared_and_scored():
    frame = customers(250_001)
    app = start(frame).go("train")
    assert "This model is large" in app.text
    assert not app.charts
    fit = lrcore.fit(frame, "y")
    weights = pd.read_csv(io.BytesIO(app.press("Train").download("Weights (CSV)")))
    assert_allclose(weights["estimate"], fit.coefficients["estimate"])

    shares = fit.model.predict_proba(frame)
    assert "the open table's first rows" in app.go("predict").text
    assert_allclose(app.table("p_yes")[["p_no", "p_yes"]], shares[:100])
    assert app.table("p_yes")["age"].tolist() == frame.age[:100].tolist()
    assert_allclose(pd.read_csv(io.BytesIO(app.download("Scored file")))["p_yes"], shares["yes"])

    app.configure(crosses=[("plan", "region")]).go("evaluate").press("Train").open("Compare runs")
    assert app.table("Run")["Log-loss"].isna().tolist() == [False, True]
    loss = lrcore.evaluate(frame, "y").metrics["value"]["log_loss"]
    assert app.press("Score the other 1").table("Run")["Log-loss"][1] == pytest.approx(loss)


def test_a_model_of_many_weights_waits_to_be_trained():
    frame = customers(4000).assign(shop=[f"s{n % 2001}" for n in range(4000)])
    assert "This model is large" in start(frame).configure(features=["shop"]).go("train").text


def test_many_findings_of_a_kind_are_one_warning_with_one_remedy():
    frame = customers(100).join(
        pd.DataFrame({f"x{n}": ["a", "A", "b", "b"] * 25 for n in range(36)})
    )
    app = start(frame).configure(target="y").run()
    assert len(app.warning) == 1
    assert "x11 and 24 more" in app.text
    assert not app.press("Merge them").warning
