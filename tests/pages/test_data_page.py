"""The numbers on the Data page, against pandas, and its controls."""

import io
import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest

import lrcore
from tests import checks
from tests.pages.driver import start
from tests.support import customers


def columns(app):
    return app.table("Column").set_index("Column")


def used(app):
    return list(columns(app).query("Use").index)


def test_the_size_and_the_classes(frame):
    app, sizes = start(frame), frame.y.value_counts().sort_index()
    assert "1,200 rows, 5 columns" in app.text
    assert ("y = yes" if len(sizes) == 2 else "y (3 classes)") in app.text
    *first, last = (f"{size} of {label}" for label, size in sizes.items())
    assert f"Rows by class: {', '.join(first)} and {last}" in app.text
    checks.check_balance(app.charts["balance"], frame.y)


def test_each_columns_summary():
    frame = customers().assign(
        calls=lambda frame: frame.index**2 % 7,
        shop=lambda frame: "s" + (frame.index**0.5).astype(int).astype(str),
        id=lambda frame: "C" + frame.index.astype(str),
    )
    frame.loc[::7, "spend"] = frame.loc[::50, "plan"] = None
    table = columns(start(frame))
    assert table["Distinct"].to_dict() == frame.nunique().to_dict()
    assert table["Blanks"].to_dict() == frame.isna().sum().to_dict()
    bars = table["Distribution"].map(list)
    assert bars["spend"] == np.histogram(frame.spend.dropna(), 12)[0].tolist()
    assert bars["calls"] == frame.calls.value_counts().sort_index().tolist()
    for name in ("plan", "shop"):
        assert bars[name] == frame[name].value_counts().tolist()[:12]
    assert table["Note"][["age", "y"]].tolist() == ["", "The target"]
    assert table["Note"]["id"].startswith("Left out: ")
    assert list(table.index[~table["Use"]]) == ["y", "id"]


def test_the_preview_has_the_first_rows():
    frame = customers()
    preview = start(frame).open("Preview").table("age")
    assert preview.to_numpy().tolist() == frame[:200].to_numpy().tolist()


def test_every_row_is_accounted_for():
    frame = customers(1200)
    frame.loc[[3, 8], "y"] = frame.loc[20, "age"] = None
    lines = frame.to_csv(index=False).splitlines(keepends=True)
    app = start("".join([*lines, lines[0], lines[1]]).encode()).configure(missing="drop").run()
    account = next(line for line in app.text.splitlines() if "rows read" in line)
    assert re.findall(r"\d[\d,]*", account) == [
        "1,202",
        "1",
        "1202",
        "2",
        "5",
        "10",
        "1",
        "22",
        "1,198",
    ], account


@pytest.mark.parametrize(
    ("names", "target"),
    [
        ({"two": "a", "three": "b", "many": "c"}, "a"),
        ({"two": "a", "many": "b", "three": "c"}, "a"),
        ({"many": "a", "two": "b", "three": "c"}, "c"),
        ({"two": "a", "many": "b", "other two": "c"}, "c"),
        ({"two": "low", "many": "b", "other two": "c", "thirteen": "d"}, "low"),
        ({"two": "sex", "many": "b", "three": "c"}, "c"),
        ({"many": "a", "two": "Has died", "other two": "c"}, "Has died"),
        ({"three": "Outcome", "many": "b", "two": "c"}, "Outcome"),
        ({"two": "label", "many": "b", "three": "class"}, "label"),
        ({"one": "y", "twelve": "b", "thirteen": "result"}, "b"),
        ({"two": "a", "other two": "b", "many": "y"}, "a"),
    ],
)
def test_the_target_is_guessed(names, target):
    sizes = {"one": 1, "two": 2, "other two": 2, "three": 3, "twelve": 12, "thirteen": 13}
    frame = pd.DataFrame(
        {name: np.arange(240) % sizes.get(kind, 99) for kind, name in names.items()}
    )
    assert start(frame).widget("Target").value == target


def test_columns_are_changed_one_at_a_time():
    app = start(customers().round({"age": -1})).configure(crosses=[("spend", "plan")]).run()
    assert used(app.edit(1, Use=False)) == ["age", "plan", "region"]
    assert columns(app)["Note"]["spend"] == "Left out by you"
    assert "The cross spend × plan is left out with its column." in app.text
    assert columns(app.edit(0, Kind="category"))["Kind"]["age"] == "category"
    assert used(app.edit(1, Use=True)) == ["age", "spend", "plan", "region"]
    assert "left out with its column" not in app.text
    assert app.workspace.settings.crosses == (("spend", "plan"),)
    assert "age=40" in set(app.go("train", "Weights").table("term")["term"])


def test_columns_are_changed_many_at_once():
    app = start(customers().round({"age": -1, "spend": -3}))
    assert set(columns(app.press("Make categories"))["Kind"]) == {"category"}
    assert app.widget("Columns to change").options == ["age", "spend", "plan", "region"]
    app.set("Columns to change", ["age", "spend"])
    assert columns(app.press("Make numbers"))["Kind"].tolist()[:3] == [
        "number",
        "number",
        "category",
    ]
    assert used(app.press("Leave out")) == ["plan", "region"]
    assert used(app.press("Use")) == ["age", "spend", "plan", "region"]


def test_a_one_hot_target_can_be_chosen_and_given_up():
    frame = customers(classes=3)
    app = start(pd.get_dummies(frame, columns=["y"], prefix="", prefix_sep="", dtype=int))
    names = sorted(set(frame.y))
    app.set("One-hot target", True).set("Target columns", names)
    checks.check_balance(app.charts["balance"], frame.y)
    assert app.set("Target columns", names[1:2]).widget("Target columns").value == names[1:2]
    assert app.set("Target columns", names).set("Target columns", []).widget("One-hot").value
    assert app.set("One-hot target", False).widget("Target").value == names[0]


def test_the_page_says_how_the_file_was_read_and_keeps_the_settings_when_that_changes():
    def reading():
        return next(each.label for each in app.expander if "How the file" in each.label)

    app = start(b"Customers\n\n" + customers().to_csv(index=False, sep=";", decimal=",").encode())
    assert "semicolons, decimal comma, header on line 3" in reading()
    assert app.widget("Lines to skip").placeholder == "Automatic (2)"
    assert app.widget("Delimiter").value == "Automatic (semicolons)"
    app.set("Target", "plan").set("Delimiter", "semicolons")
    assert [app.widget(name).value for name in ("Target", "Delimiter")] == ["plan", "semicolons"]
    app.upload("Upload your table", customers())
    assert "commas, decimal point, header on line 1" in reading()


def test_a_refused_file_can_be_read_another_way():
    app = start()
    with app.expecting("mine.csv was not loaded"):
        app.upload("Upload your table", b"a,b\n1,2\n3,4,5\n" + b"6,7\n8,9\n" * 20)
    assert "40 rows, 2 columns" in app.set("Lines to skip", 3).text


def test_a_saved_models_settings_are_put_back():
    frame = customers().round({"age": -1})
    options = {"kinds": {"age": "category"}, "positive": "no", "penalty": "ridge", "strength": 3}
    model = lrcore.fit(frame, "y", crosses=[("spend", "plan")], **options).model.with_threshold(0.2)
    app, saved = start(), model.to_json().encode()
    assert "this table: target y; features age and spend;" in app.upload("Model file", saved).text
    app.upload("Upload your table", frame).upload("Model file", saved)
    again = lrcore.load(io.BytesIO(app.go("train").download("Model (JSON)")))
    pd.testing.assert_frame_equal(again.predict_proba(frame), model.predict_proba(frame))
    assert again.threshold == 0.2


@pytest.mark.parametrize("threshold", [0.0, 0.25, 0.5, 1.0])
def test_a_link_carries_the_sample_the_settings_and_the_threshold(threshold):
    app = start().set("Or try a sample", "xor").go("train").set("Penalty", "firth")
    app.go("evaluate").set("Threshold", threshold).run()
    query = dict(parse_qsl(urlsplit(app.sidebar.code[0].value).query))
    assert ("threshold" in query) == (threshold != 0.5)
    assert start(**query).go("train").download("Model") == app.go("train").download("Model")


@pytest.mark.parametrize(
    ("query", "error"),
    [
        ({"sample": "absent"}, "names a sample that doesn't exist"),
        ({"settings": '{"target": "plan"}', "threshold": "1.5"}, "damaged"),
        ({"settings": '{"target": "plan"}', "threshold": "-0.5"}, "damaged"),
    ],
)
def test_a_bad_link_opens_the_usual_sample(query, error):
    app = start(expected=[error], **query)
    assert len(app.errors) == 1
    assert app.widget("Target").value == "churned"
    assert "Customer churn (sample)" in app.text
