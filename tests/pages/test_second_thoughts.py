"""A visitor makes mistakes and changes their mind, and loses no work by it."""

import io
import zipfile
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pyreadstat
import pytest

from tests.pages.driver import start, unmarked
from tests.support import DATA, customers

FRAME = customers(120).assign(
    name=[f"Person {n}" for n in range(120)],
    joined=[f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}" for n in range(120)],
)
USUAL = ["age", "spend", "plan", "region"]


def columns(app):
    return app.table("Column").set_index("Column")


def main_effects(app):
    return app.go("features").widget("Columns").value


@pytest.mark.parametrize(
    "text",
    [
        "Shopping\nmilk\neggs\nmilk\n",
        "Dear Ann,\n\nThanks for the data, which came today.\nI will look at it, I hope, soon.\n",
        "Hello, world\nNice day, is it not\nSo long, and thanks\n",
        "import os\n\ndef main():\n    print(os.name)\n",
        "# Notes\n\nCall Bob at 10 about the 2 files\nBuy 3 pens for 4 people this week\n",
        "| Step | What happens |\n|---|---|\n| One | It starts |\n\nThen some words.\nAnd more.\n",
        '{"a": 1, "b": [1, 2, 3]}',
        "a,b\n",
        "",
    ],
)
def test_a_text_that_is_no_table_leaves_the_work_alone(text):
    app = start(FRAME).configure(crosses=[("age", "plan")])
    work = app.workspace
    with app.expecting("notes.txt was not loaded"):
        app.upload("Upload your table", text.encode(), "notes.txt")
    assert app.press("Keep the open table").workspace is work


def test_a_table_that_was_replaced_by_a_slip_comes_back_with_its_work():
    app = start(FRAME).set("Decimal mark", "point: 1,234.5").set("Positive class", "no")
    work = app.go("evaluate").set("Threshold", 0.3).workspace.project
    app.go("data").upload("Upload your table", customers(), "other.csv").set("Or try a", "xor")
    assert app.press("Undo").press("Undo").workspace.project == work
    assert app.widget("Positive class").value == "no"


def test_lists_are_prepared_by_their_options():
    app = start((DATA / "forms" / "23b_multi_semicolon.csv").read_bytes())
    cells = pd.read_csv(DATA / "forms" / "23b_multi_semicolon.csv").contact.fillna("")
    assert columns(app)["Kind"]["contact"] == "list"
    app.edit(1, Kind="category")
    assert app.workspace.selection.cases.kinds["contact"] == "category"
    app.edit(1, Kind="list").open("Prepare").set("In the column", "contact")
    app.set("Keep rows with", ["Chat", "Post"])
    assert f"{cells.str.contains('Chat|Post').sum()} used" in app.text
    app.set("What to do", "merge").set("Levels to merge", ["Email", "Phone"]).press("Merge")
    assert f"Phone is read as Email: {cells.str.contains('Phone').sum()} rows" in app.text
    app.configure(crosses=[("contact", "age")]).visit_everything()


def workbook():
    with pd.ExcelWriter(content := io.BytesIO()) as book:
        pd.DataFrame({"About": ["Read me first"]}).to_excel(book, sheet_name="Notes", index=False)
        FRAME.to_excel(book, sheet_name="Rows", index=False)
    return content.getvalue()


def archive():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as files:
        files.writestr("Notes.csv", "a,b\n1,2\n3,4,5\n" + "6,7\n" * 9999)
        files.writestr("Rows.csv", FRAME.to_csv(index=False))
    return content.getvalue()


@pytest.mark.parametrize(("content", "part"), [(workbook, "Rows"), (archive, "Rows.csv")])
def test_another_sheet_can_be_chosen_when_one_is_refused(content, part):
    app = start(expected=["was not loaded"]).upload("Upload your table", content(), "both")
    if not app.errors:
        app.set("Sheet", part.replace("Rows", "Notes"))
    assert app.errors
    assert "120 rows, 7 columns" in app.set("Sheet", part).text
    assert not app.errors


def test_an_encoding_is_chosen_beside_a_preview_of_the_text():
    frame = FRAME.rename(columns={"age": "возраст"})
    app = start(frame.to_csv(index=False).encode("cp1251"), expected=["was not loaded"])
    assert "возраст" not in app.main.code[0].value
    assert app.set("Encoding", "Cyrillic (Windows-1251)").main.code[0].value.startswith("возраст,")
    assert "возраст" in columns(app).index


def test_choices_outlast_any_change_of_reading():
    app = start(FRAME).configure(target="region", positive="north", crosses=[("age", "plan")])
    chosen = app.run().edit(1, Use=False).workspace.settings
    app.go("evaluate").set("Threshold", 0.3).go("data")
    assert app.set("Decimal mark", "point: 1,234.5").workspace.threshold == 0.3
    assert app.workspace.settings == chosen
    assert app.set("First row", "is data").widget("Target").value.startswith("column")
    assert app.set("First row", "names the columns").workspace.settings == chosen


def test_a_mistaken_target_does_not_become_a_feature():
    app = start(FRAME).edit(1, Use=False)
    before = app.workspace.settings
    with app.expecting("120 classes"):
        app.set("Target", "name")
    assert app.set("Target", "y").workspace.settings == before


def test_columns_stay_left_out_through_crosses_only():
    app = start(FRAME).edit(1, Use=False).configure(crosses=[("age", "plan")]).go("features")
    assert app.set("Crosses only", True).widget("Columns").value == []
    assert columns(app.go("data"))["Note"]["region"] == "Unused while Crosses only is on"
    assert main_effects(app.go("features").set("Crosses only", False)) == ["age", "plan", "region"]


def test_the_rest_of_a_one_hot_target_never_becomes_features():
    app = start(sample="wine").set("One-hot target", False)
    assert columns(app)["Note"]["Barbera"] == "Left out: it would give the target away"
    assert main_effects(app.set("Target", "Grignolino"))[0] == "alcohol"
    assert len(app.go("data").set("One-hot target", True).widget("Target columns").value) == 3


def test_a_one_hot_target_is_remembered_where_its_columns_stand_apart():
    flags = pd.get_dummies(FRAME.plan, dtype=int)
    frame = pd.concat([flags.basic, FRAME.age, flags.plus, FRAME.spend, flags.pro], axis=1)
    app = start(frame).set("One-hot target", True).set("Target columns", list(flags))
    assert main_effects(app.set("One-hot target", False)) == ["age", "spend"]


def test_a_positive_class_belongs_to_its_target():
    app = start(FRAME).set("Positive class", "no")
    assert app.set("Target", "region").widget("Positive class").value == "south"
    assert "plan (3 classes)" in app.set("Target", "plan").text
    assert app.set("Target", "y").widget("Positive class").value == "no"


@pytest.mark.parametrize("kind", ["days", "month"])
def test_a_date_that_is_given_a_kind_is_used(kind):
    app = start(FRAME).edit(1, Use=False)
    assert columns(app.edit(6, Use=True).edit(6, Use=False))["Kind"]["joined"] == "date"
    assert columns(app.edit(6, Kind=kind))["Use"]["joined"]
    assert app.workspace.selection.cases.kinds["joined"] == kind
    assert not columns(app.edit(6, Kind="date"))["Use"]["joined"]


def test_a_tick_that_is_overruled_leaves_the_table():
    app = start(FRAME).edit(0, Use=False).set("Columns to change", ["age"]).press("Use")
    assert list(columns(app).query("Use").index) == USUAL
    assert list(columns(app.edit(4, Use=True)).query("Use").index) == USUAL  # the target


def test_blank_numbers_have_their_own_place_in_a_heat_map():
    frame = FRAME.assign(age=FRAME.age.mask(FRAME.index % 3 == 0))
    app = start(frame).configure(crosses=[("age", "region")]).go("features", "Crosses")
    cells = app.charts["cross:0"].cells()
    rows = {cell: int(text.rpartition(">")[2].split()[0]) for cell, text in cells.items()}
    assert rows["north", "(blank)"] == sum(frame.age.isna() & (frame.region == "north"))
    assert sum(size for (_, ages), size in rows.items() if ages != "(blank)") == frame.age.count()


def test_a_small_matrix_is_one_plain_table():
    (table,) = start(sample="gender-interest").go("features").get("table")
    shown = table.value.rename(columns=unmarked)
    assert shown.shape == (5, 2 + 8)
    for _, row in shown.iterrows():
        gender, interest = map(unmarked, row.iloc[:2])
        ones = row.iloc[2:].astype(float)
        assert list(ones.index[ones != 0]) == [f"性别={gender} × 兴趣={interest}"]


def test_a_link_carries_the_preparation():
    where = {"support_calls": [1, 2], "tenure_months": (1, 20)}
    app = start().configure(target="monthly_fee", cut=40, where=where)
    app.configure(merge={"plan": {"plus": "basic"}}, missing_codes={"region": ["west"]}).run()
    query = dict(parse_qsl(urlsplit(app.sidebar.code[0].value).query))
    assert start(**query).workspace.settings == app.workspace.settings
    model = app.go("train").download("Model")
    assert start().upload("Model file", model).go("train").download("Model") == model


def test_a_variables_label_is_shown_with_its_name(tmp_path):
    labels = {"y": "Did they *stay*?", "age": "Age in years"}
    pyreadstat.write_sav(customers(), path := tmp_path / "survey.sav", column_labels=labels)
    app = start(path.read_bytes())
    assert columns(app)["Label"].to_dict() == dict.fromkeys(USUAL, "") | labels
    assert "Did they *stay*? (y) = yes" in app.text
    assert "Age in years (age)" in app.widget("Target").options
    assert "Encoding" not in [box.label for box in app.selectbox]
    assert "Age in years (age)" in app.go("features").widget("Columns").options
