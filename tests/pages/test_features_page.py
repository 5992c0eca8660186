"""The numbers on the Features page, against pandas, and its controls."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from tests.oracle import column
from tests.pages.driver import start
from tests.support import customers, in_range


def features(frame, view=None, **options):
    return start(frame).configure(**options).go("features", view)


def written(rows):
    """What a cell of a cross says about its rows."""
    shares = rows.y.value_counts(normalize=True)
    share = shares.get("yes", 0) if set(rows.y) <= {"no", "yes"} else shares.max()
    return f"<b>{share:.0%}</b><br>{len(rows)} row{'' if len(rows) == 1 else 's'}"


def aged(rows, label):
    return rows[in_range(rows.age, label)]


def test_the_encoded_matrix():
    frame = customers(1200)
    app = features(frame, crosses=[("plan", "region"), ("age", "region")])
    raw, encoded = (table.value for table in app.dataframe)
    width = 2 + 3 + 2 + 6 + 2
    assert f"4 columns and 2 crosses become a 1,200 × {width} matrix." in app.text
    assert f"Encoded: 1,200 × {width}" in app.text.splitlines()
    assert raw.to_numpy().tolist() == frame[:8].drop(columns="y").to_numpy().tolist()
    assert encoded.shape == (8, width)
    for term, values in encoded.items():
        assert_allclose(values, column(frame[:8], term))


def test_a_wide_matrix_shows_the_columns_that_its_first_rows_use():
    frame = customers(1200).assign(
        shop=lambda frame: "s" + (frame.index % 100).astype(str),
        street=lambda frame: "t" + (frame.index % 150).astype(str),
    )
    app = features(frame, features=["age", "street"])
    assert "Encoded: 1,200 × 151, showing 9 columns" in app.text
    assert set(app.dataframe[1].value) == {"age", *("street=" + frame.street[:8])}
    frame["street"] = "t" + (frame.index % 90).astype(str)
    app = features(frame, features=["shop", "street"])
    assert "Encoded: 1,200 × 190, showing 120 columns" in app.text
    for term, values in app.dataframe[1].value.items():
        assert_allclose(values, column(frame[:8], term))


def test_the_one_hot_vectors():
    frame = customers().assign(shop=lambda frame: "s" + (frame.index % 31 + 10).astype(str))
    app = features(frame, "One-hot vectors")
    for name, levels in {"plan": 3, "shop": 30}.items():
        vectors = app.set("Category", name).table("rows")
        sizes = frame[name].value_counts().sort_index()[:levels]
        assert vectors.pop("rows").to_dict() == sizes.to_dict()
        assert list(vectors) == list(name + "=" + sizes.index)
        assert_allclose(vectors, np.eye(levels))
        assert ("The first 30 of 31 levels." in app.text) == (name == "shop")
    assert "No category is in use" in app.configure(features=["age"]).run().text


@pytest.mark.parametrize("pair", [("plan", "region"), ("region", "plan")])
def test_the_rates_in_the_cells_of_a_cross(frame, pair):
    frame = frame[(frame.plan != "pro") | (frame.region != "south")]
    app = features(frame, "Crosses", crosses=[pair])
    (chart,) = app.charts.values()
    expected = {cell: written(rows) for cell, rows in frame.groupby(["region", "plan"])}
    assert chart.cells() == expected | {("south", "pro"): "no rows"}
    assert (chart.title("x"), chart.title("y")) == ("region", "plan")
    assert "Only the most frequent" not in app.text
    if frame.y.nunique() == 2:
        rates = (frame.y == "yes").groupby([frame.plan, frame.region]).mean().unstack()
        assert_allclose(chart.named("Share with y = yes")["z"], rates, atol=6e-5)


def test_a_number_in_a_cross_is_cut_into_the_ranges_that_its_labels_name():
    frame = customers()
    (chart,) = features(frame, "Crosses", crosses=[("age", "region")]).charts.values()
    assert len(chart.cells()) == 2 * 5
    for (region, ages), text in chart.cells().items():
        assert text == written(aged(frame[frame.region == region], ages))


def test_a_cross_of_many_levels_draws_the_most_frequent():
    frame = customers(1200).assign(
        shop=lambda frame: "s" + (frame.index**0.5).astype(int).astype(str)
    )
    app = features(frame, "Crosses", crosses=[("shop", "region")])
    kept = frame[frame.shop.isin(frame.shop.value_counts().index[:20])]
    expected = {cell: written(rows) for cell, rows in kept.groupby(["region", "shop"])}
    assert app.charts["cross:0"].cells() == expected
    assert "Only the most frequent levels are drawn." in app.text


def test_all_pairs_says_its_size_and_then_one_cross_is_drawn_at_a_time(frame):
    app = features(frame, "Crosses")
    assert "Add a cross above" in app.text
    width = 1 + (1 + 1 + 3 + 2) + (1 + 3 + 2 + 3 + 2 + 6)
    weights = width if frame.y.nunique() == 2 else 3 * width
    assert re.search(rf"All pairs: 6 crosses, up to {weights} weights, about \d MB\.", app.text)
    assert f"6 crosses become a 1,200 × {width - 1} matrix" in app.press("All pairs").text
    assert app.widget("All pairs").disabled
    (chart,) = app.set("Cross", ("plan", "region")).charts.values()
    assert (chart.title("x"), chart.title("y")) == ("region", "plan")
    assert len(app.set("Crosses", app.widget("Crosses").value[:4]).charts) == 4


@pytest.mark.parametrize(("size", "text"), [(45, "All pairs: 990"), (46, "would be 1,035 crosses")])
def test_all_pairs_is_not_offered_for_too_many_columns(size, text):
    frame = pd.DataFrame(np.random.default_rng(0).random((50, size))).add_prefix("x")
    assert text in features(frame.assign(y=frame.index % 2)).text


def test_terms_are_added_and_removed():
    app = features(customers())
    assert app.widget("Numbers that may bend").options == ["age", "spend"]
    assert app.widget("Crosses only").disabled
    assert "0 crosses" in app.set("Add a cross", ["age"]).text
    assert app.widget("Add a cross").value == ["age"]
    for pair in (["age", "plan"], ["plan", "age"], ["spend", "region"]):
        assert app.set("Add a cross", pair).widget("Add a cross").value == []
    assert app.widget("Crosses").value == [("age", "plan"), ("spend", "region")]
    assert "0 columns and 2 crosses become a 600 × 5 matrix" in app.set("Crosses only", True).text
    app.set("Crosses only", False).set("Numbers that may bend", ["age"])
    assert "2 columns and 1 cross" in app.set("Columns", ["spend", "region"]).text
    assert app.widget("Numbers that may bend").value == []


def test_more_options_reach_the_fit():
    frame = customers().assign(n=lambda frame: frame.index % 3 + 1)
    frame.loc[:9, "age"], frame.loc[10:39, "plan"] = None, ["trial", "staff"] * 15
    app = features(frame)
    app.configure(counts="n").set("Rows with blanks", "drop").set("Intercept", False)
    assert "n" not in app.set("Pool levels rarer than", 50).widget("Columns").options
    fit = lrcore.fit(frame, "y", counts="n", missing="drop", intercept=False, min_count=50)
    assert_allclose(
        app.go("train", "Weights").table("term")["estimate"], fit.coefficients["estimate"]
    )
    assert app.go("data").table("Column")["Note"].iloc[-1] == "The row count"
