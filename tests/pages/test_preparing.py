"""The Prepare tab and the cut, through their controls, with their figures against pandas."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests import checks
from tests.pages.driver import start
from tests.support import customers


@pytest.fixture
def rows():
    frame = customers().assign(day=pd.date_range("2024-01-01", periods=600).astype(str))
    return frame.assign(age=frame.age.mask(frame.index < 7))


def prepare(rows, way, column):
    app = start(rows).set("Target", "y").open("Prepare")
    return app.set("What to do", way).set("In the column", column)


def test_keeping_some_levels(rows):
    app, sizes = prepare(rows, "where", "plan"), rows.plan.value_counts().sort_index()
    assert app.widget("Keep rows with").options == [f"{k} ({n} rows)" for k, n in sizes.items()]
    assert not app.widget("Keep rows with").proto.accept_new_options
    app.set("Keep rows with", ["plus", "pro"])
    assert f"plan is plus or pro. That leaves out {sizes['basic']} of 600 rows." in app.text
    assert app.widget("Keep rows with").value == ["plus", "pro"]
    checks.check_balance(app.charts["balance"], rows.y[rows.plan != "basic"])
    assert "none left out, 600 used" in app.set("Keep rows with", []).text


def test_keeping_a_range_of_a_number(rows):
    app = prepare(rows, "where", "age")
    for label, bound, words, kept in [
        ("From", 0.0, "at least 0", rows.age >= 0),
        ("From", 40.0, "at least 40", rows.age >= 40),
        ("Up to", 50.5, "from 40 to 50.5", rows.age.between(40, 50.5)),
        ("From", None, "at most 50.5", rows.age <= 50.5),
    ]:
        assert app.set(label, bound).widget(label).value == bound
        left_out = f"{(~kept).sum()} of 600 rows, 7 of them for a blank"
        assert f"age is {words}. That leaves out {left_out}." in app.text
        checks.check_balance(app.charts["balance"], rows.y[kept])
    assert "Rows are kept where" not in app.set("Up to", None).text


def test_keeping_a_range_of_dates(rows):
    app = prepare(rows, "where", "day").set("Up to", date(2024, 12, 31))
    assert "day is 2024-12-31 or earlier. That leaves out 234 of 600 rows." in app.text
    assert app.widget("Up to").value == date(2024, 12, 31)
    app.press("Undo").set("From", date(2024, 2, 1))
    assert "day is 2024-02-01 or later. That leaves out 31 of 600 rows." in app.text


def test_merging_and_renaming_levels(rows):
    app, sizes = prepare(rows, "merge", "plan"), rows.plan.value_counts()
    assert not {"age", "spend"} & set(app.widget("In the column").options)
    assert app.widget("Merge").disabled
    assert app.set("Levels to merge", ["pro"]).widget("Call them").placeholder == "pro"
    with app.expecting("Pick a second level"):
        app.press("Merge")
    app.set("Levels to merge", ["pro", "plus"]).press("Merge")
    assert f"In plan, plus is read as pro: {sizes['plus']} rows." in app.text
    assert f"pro ({600 - sizes['basic']} rows)" in app.widget("Levels to merge").options
    app.set("Levels to merge", ["basic"]).set("Call them", " free ").press("Merge")
    assert f"In plan, basic is read as free: {sizes['basic']} rows." in app.text
    terms = app.go("train", "Weights").table("term")["term"]
    assert {term for term in terms if term.startswith("plan")} == {"plan=free", "plan=pro"}


def test_marking_values_as_missing(rows):
    rows["calls"] = np.concatenate([np.arange(100, 640), np.repeat([300, 310, 320, 330, 340], 12)])
    app = prepare(rows, "missing_codes", "calls")
    sizes = rows.calls.value_counts().sort_index()
    offered = sizes[[*range(100, 105), *range(300, 341, 10), *range(635, 640)]]
    assert app.widget("Values that mean").options == [
        f"{value} ({size} row{'s' if size > 1 else ''})" for value, size in offered.items()
    ]
    app.set("Values that mean", ["300", "639"])
    assert "In calls, 300 and 639 are read as blank: 14 rows." in app.text
    app.set("In the column", "region").set("Values that mean", ["south"])
    assert f"In region, south is read as blank: {(rows.region == 'south').sum()} rows." in app.text
    assert app.open("Columns").table("Column").set_index("Column")["Blanks"]["calls"] == 14


def test_a_number_is_cut_in_two(rows):
    app = start(rows).set("Target", "y")
    assert "Cut in two at" not in [box.label for box in app.number_input]
    with app.expecting("continuous"):
        app.set("Target", "spend")
    above = (rows.spend >= 1000).sum()
    app.set("Cut in two at", 1000.0).open("Prepare")
    assert f"spend is cut in two: ≥ 1000 in {above} rows, and < 1000 in {600 - above}." in app.text
    assert app.widget("Positive class").value == "≥ 1000"
