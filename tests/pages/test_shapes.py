"""Curves, ranges, directions and crosses of three on the Features page."""

import pandas as pd
from numpy.testing import assert_allclose

from tests.oracle import column
from tests.pages.driver import start
from tests.pages.test_features_page import features, written
from tests.support import customers, in_range

TAB = "Curves and ranges"


def shapes(app):
    settings = app.workspace.settings
    return settings.smooth, settings.binned, settings.monotone


def test_a_number_takes_each_shape_in_turn_and_keeps_its_direction():
    app = features(customers(), TAB).set("Numbers that may bend", ["spend"])
    assert [app.widget(label).value for label in ("Number", "Shape")] == ["spend", "Curve"]
    down = {"spend": "decreasing"}
    assert shapes(app.set("Direction", "decreasing")) == (("spend",), {}, down)
    assert shapes(app.set("Shape", "Ranges")) == ((), {"spend": ()}, down)
    assert shapes(app.set("Numbers that may bend", ["spend", "age"])) == (
        ("age",),
        {"spend": ()},
        down,
    )
    assert app.widget("Direction").value == "either way"
    assert shapes(app.set("Number", "spend").set("Shape", "Curve")) == (("age", "spend"), {}, down)
    assert shapes(app.set("Shape", "Line").set("Direction", "either way")) == (("age",), {}, {})
    assert "No number is in use" in app.set("Columns", ["plan"]).text


def test_edges_are_typed_and_drawn():
    frame = customers().assign(spend=lambda rows: (rows.spend * 20).round())
    app = features(frame, TAB, binned=["spend"])
    assert len(app.widget("Edges").value) == 3
    app.set("Edges", ["20,000"]).set("Edges", ["20,000", "9000, 1e6"])
    assert app.widget("Edges").value == ["9000", "20,000", "1,000,000"]
    assert "is not cut at 1,000,000" in app.warning[0].value
    chart = app.charts["shape"]
    labels = chart.labels("x", chart.traces[0]["x"])
    rates = [(frame.y[in_range(frame.spend, label)] == "yes").mean() for label in labels]
    assert labels[1] == "9000–19,999"
    assert_allclose(chart.traces[0]["y"], rates)
    with app.expecting("lots is not a number"):
        app.set("Edges", ["9000", "lots"])
    assert app.workspace.settings.binned == {"spend": (9e3, 2e4, 1e6)}
    assert len(app.set("Edges", []).widget("Edges").value) == 3


def test_days_are_typed_as_days():
    frame = customers().assign(day=pd.date_range("2024-01-01", periods=600))
    app = features(frame, TAB, kinds={"day": "days"}, binned=["day"]).set("Edges", ["2025-01-01"])
    assert "day (days) ≥ 2025-01-01" in app.open("Encoded matrix").dataframe[1].value


def test_shapes_lie_dormant_while_they_cannot_apply():
    chosen = ("age",), {"spend": (900,)}, {"age": "increasing"}
    app = features(
        customers(), TAB, **dict(zip(("smooth", "binned", "monotone"), chosen, strict=True))
    )
    assert shapes(app.set("Columns", ["plan"])) == ((), {}, {})
    assert shapes(app.set("Columns", ["plan", "age", "spend"])) == chosen
    assert shapes(app.configure(target="plan").run()) == (*chosen[:2], {})
    assert app.widget("Direction").disabled
    assert shapes(app.configure(target="y").run()) == chosen


def test_the_lasso_says_that_it_cannot_keep_a_direction():
    app = start(customers()).configure(monotone={"age": "decreasing"}).go("train")
    with app.expecting("can't hold an effect to one direction"):
        app.configure(penalty="lasso").run()
    app.press("Let effects go either way")
    assert (app.workspace.settings.penalty, shapes(app)[2]) == ("lasso", {})


def test_a_range_can_be_the_reference_for_as_long_as_it_exists():
    app = start(customers()).configure(features=["age"], binned={"age": [40, 50]}).go("explain")
    assert app.widget("Reference level").value == "< 40"
    assert app.set("Reference level", "≥ 50").workspace.settings.reference == {"age": "≥ 50"}
    assert app.configure(binned={"age": [45]}).run().widget("Reference level").value == "< 45"


def test_a_cross_of_three_is_a_cross_and_one_more_and_has_the_same_previews():
    frame = customers(1200).assign(shift=lambda rows: (rows.index % 3 == 0).astype(str) + "ly")
    app = features(frame, features=["plan"]).set("Add a cross", ["plan", "region"])
    app.set("Add a cross", [("plan", "region")]).set("Add a cross", [("plan", "region"), "shift"])
    assert app.widget("Crosses").value == [("plan", "region"), ("plan", "region", "shift")]
    assert app.widget("Add a cross").value == []
    encoded = app.dataframe[1].value
    assert encoded.shape == (8, 3 + 6 + 12)
    for term, values in encoded.items():
        assert_allclose(values, column(frame[:8], term))
    groups = frame.groupby(["shift", frame.plan + " ×<br>" + frame.region])
    assert app.open("Crosses").charts["cross:1"].cells() == {
        key: written(rows) for key, rows in groups
    }
    assert "Only the most frequent" not in app.text


def test_a_large_cross_of_three_draws_its_commonest_combinations():
    frame = customers(1200).assign(
        shop=lambda rows: "s" + (rows.index % 9).astype(str),
        day=lambda rows: "d" + (rows.index % 5).astype(str),
    )
    app = features(frame, "Crosses", crosses=[("shop", "day", "region")])
    assert len(app.charts["cross:0"].cells()) == 30 * 2
    assert "Only the most frequent" in app.text


def test_the_preview_of_a_curve_names_its_columns():
    frame = customers()
    app = features(frame, features=["age", "spend"], smooth=["age"])
    encoded = app.dataframe[1].value
    line, ranks, first, *_, spend = encoded
    assert (line, ranks, spend) == ("age (line)", "age (ranks)", "spend")
    assert first.startswith(f"age ({frame.age.min():g} to ")
    assert_allclose(encoded[line], (frame.age[:8] - frame.age.mean()) / frame.age.std(), rtol=0.25)
    assert "ramps that each rise by 1" in app.text
