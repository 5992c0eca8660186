"""The Explain page's table, labels, marginal effects, curves and checks."""

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from numpy.testing import assert_allclose

import lrcore
from lrcore.dashboard import project_file
from tests.pages.driver import start
from tests.paper import FEATURES, PATIENTS, R, check_printed, study, word_rows


def explain(view=None, frame=PATIENTS[[*FEATURES, "y"]], **options):
    return start(frame).configure(**options).go("explain", view)


def printed(app):
    page = BeautifulSoup("".join(each.proto.body for each in app.get("html")), "html.parser")
    return [[cell.text for cell in row(["th", "td"])] for row in page("tr")]


def label(app, column, level="", **cells):
    rows = app.table("Per")
    return app.edit(int(np.argmax((rows["Column"] == column) & (rows["Level"] == level))), **cells)


def test_the_table_its_downloads_and_its_methods():
    app = explain()
    check_printed(printed(app), R["plain"])
    check_printed(word_rows(app.download("Word")), R["plain"])
    starts = {
        "Excel": b"PK",
        "LaTeX": b"% Needs",
        "HTML": b"<!doc",
        "SVG": b"<?xml",
        "PNG": b"\x89PNG",
    }
    assert all(app.download(name).startswith(start) for name, start in starts.items())
    assert app.code[0].value == lrcore.methods(study())


@pytest.mark.journey
def test_labels_reach_every_view_and_are_saved_and_undone():
    app = explain("Labels and units")
    label(app, "age", Label="Age, years", Per="5")
    label(app, "arm", "c", Label="Drug")
    label(app, "dose", At="3, 1")
    label(app, "y", Label="Died")
    assert [row[0] for row in word_rows(app.download("Word"))[1:9]] == [
        *("Age, per 5 years", "dose", "1", "3", "arm", "a", "b", "Drug")
    ]
    ratio = R["plain"][0]["figures"][9] ** 5
    assert f"Each extra 5 years of Age multiplies the odds of Died = 1 by {ratio:.2f}" in app.text
    assert "Age, years" in app.charts["importance"].labels("y", range(6))
    assert "Died (y) = 1" in app.text
    assert "Died" not in app.press("Undo").text
    label(app, "y", Label="Died")
    chart = app.open("One column").set("Column", "arm").charts["profile"]
    assert (chart.labels("x", range(3)), chart.title("y")) == (["a", "b", "Drug"], "P(Died = 1)")
    assert "Age, years (age)" in app.go("features").widget("Columns").options

    saved = project_file.write(app.workspace.upload, app.workspace.project)
    assert printed(start(saved).go("explain"))[1][0] == "Age, per 5 years"
    app.configure(smooth=["age"]).go("explain", "Odds ratios")
    assert printed(app)[1][0] == "Age, years"  # its amount lies idle
    assert printed(app.configure(smooth=[]).run())[1][0] == "Age, per 5 years"


def test_each_kind_of_entry_is_set_and_cleared():
    app = explain("Labels and units", PATIENTS[["age", "dose", "y"]])
    label(label(app, "age", Label="Age, years", Per="2.5"), "dose", At="3, 1")
    assert [row[0] for row in printed(app)[1:]] == ["Age, per 2.5 years", "dose", "1", "3"]
    assert app.table("Per").iloc[0].tolist() == ["age", "", "Age, years", "2.5", ""]
    assert printed(label(app, "age", Label=None))[1][0] == "age, per 2.5"


def test_an_amount_that_cannot_apply_is_refused():
    app = explain("Labels and units")
    for entry, cells, message in (
        (("arm",), {"Per": "2"}, "arm is not one"),
        (("arm", "a"), {"Per": "2"}, "a level has only a label"),
        (("age",), {"Per": "ten"}, "ten can't be read"),
        (("age",), {"At": "50"}, "2 to 20 values"),
    ):
        with app.expecting(message):
            label(app, *entry, **cells)
    assert not app.workspace.project.codebook.per


def test_marginal_effects_are_in_points_for_the_stated_amount():
    crosses = [("age", "sex"), ("arm", "sex")]
    frame = PATIENTS[["age", "arm", "sex", "y"]].assign(age=PATIENTS.age * 10)
    app = explain("Marginal effects", frame, crosses=crosses)
    table, chart = app.table("effect").set_index("term"), app.charts["margins"]
    for name, term, points in (("age, per 100", "age", 1000), ("arm: c vs b", "arm=c", 100)):
        expected = points * np.array([*R["margins"]["plain"][term].values()])
        assert_allclose(table.loc[name, ["effect", "std_error"]], expected, rtol=1e-4)
    guide, dots = chart.traces
    assert (guide["x"], chart.labels("y", dots["y"])) == ([0, 0], list(table.index))
    assert_allclose(dots["x"] + dots["error_x"]["array"], table["ci_high"])


def test_a_bent_number_is_let_curve_by_one_button():
    app = explain("Checks")
    assert app.table("line")["line"].tolist() == [row + 1 for row in R["cooks"]["rows"]]
    assert "doesn't fit dose" in app.text
    app.press("Let dose curve")
    assert app.workspace.settings.smooth == ("dose",)
    assert "No number is clearly bent" in app.text


def test_many_curves_come_nine_at_a_time_by_importance():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 11))).add_prefix("x")
    app = explain(None, frame.assign(y=PATIENTS.y), smooth=list(frame), penalty="ridge")
    ranking = [f"curve:{name}" for name in app.charts["importance"].labels("y", range(11))]
    assert list(app.open("Curves").charts)[1:] == ranking[:9]
    assert list(app.set("Curves to show", 9).charts)[1:] == ranking[9:]


def test_a_large_models_table_waits_to_be_asked_for(monkeypatch):
    monkeypatch.setattr("lrcore.dashboard.workspace._LARGE_VALUES", 1000)
    app = explain().press("Train")
    assert "forest" in app.charts
    assert not app.code
    check_printed(printed(app.press("Build the table")), R["plain"])


def test_rows_that_may_belong_together_are_raised_above_the_table():
    frame = PATIENTS[["age", "sex", "y"]][:200].rename_axis("patient_id").reset_index()
    app = explain(None, frame.loc[frame.index.repeat(3)]).press("Make patient_id the cluster")
    assert "with sandwich errors on 197 degrees of freedom" in app.code[0].value
