"""Every page and tab draws, for any model, and a fault never costs the visitor their work."""

import gc
import weakref

import numpy as np
import pytest

from lrcore.dashboard.text import code, sentence
from lrcore.samples import SAMPLES
from tests.pages.driver import start
from tests.support import CASES, customers


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_view_of_every_sample_draws_and_lets_go_of_its_table(sample):
    app = start(sample=sample)
    for page, _ in app.every_view():
        assert app.title[0].value == page.title()
        assert not [each for each in app.warning if "separat" in each.value.lower()]
    table = weakref.ref(app.workspace.table)
    app.go("data").upload("Upload your table", customers(50)).run()
    gc.collect()
    assert table() is None


@pytest.mark.parametrize(
    "changes",
    [
        {"features": []},
        {"features": ["plan"], "intercept": False, "solver": "gd"},
        {
            "target": "plan",
            "binned": ["age"],
            "crosses": [("age", "region")],
            "solver": "newton-per-class",
        },
        {"features": [], "binned": ["age"], "crosses": [("age", "spend")], "penalty": "firth"},
        {"kinds": {"day": "days", "empty": "number"}, "crosses": [("day", "plan")], "counts": "n"},
        {"kinds": {"day": "month", "age": "category"}, "min_count": 3, "crosses": [("age", "day")]},
        {"solver": "gd", "alpha": 100, "penalty": "ridge", "strength": 1e4},
        {"iterations": 0},
    ],
    ids=range(8),
)
def test_every_view_of_unusual_models(changes):
    frame = customers(300).assign(empty=None, n=lambda frame: frame.index % 3)
    frame["day"] = [f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}" for n in range(300)]
    frame.loc[::9, ["spend", "region", "day"]] = None
    app = start(frame, expected=["Diverged"] if "alpha" in changes else [])
    app.configure(**changes).visit_everything()


def test_an_error_box_that_is_not_expected_fails_the_test():
    with pytest.raises(AssertionError, match=r"Unexpected error: .* continuous"):
        start().set("Target", "monthly_fee")


def test_no_slider_position_overflows():
    app = start(sample="penguins", expected=["Diverged", "Separation"]).go("train", "History")
    app.set("Solver", "gd").set("Iterations", 200)
    for penalty in ("none", "ridge"):
        app.set("Penalty", penalty)
        if penalty == "ridge":
            app.set("Strength", 1e4)
        for alpha in (1e-4, 1.0, 100.0):
            assert np.isfinite(app.set("Alpha", alpha).table("loss")).all(axis=None)
    assert app.errors
    assert not app.press("Set alpha to").errors


@pytest.mark.parametrize(
    ("x", "y", "kinds"),
    [
        ("bill_length_mm", "bill_depth_mm", {"heatmap", "contour", "scatter"}),
        ("island", "sex", {"heatmap", "scatter"}),
        ("island", "body_mass_g", {"scatter"}),
        ("island", None, {"scatter"}),
    ],
)
def test_the_decision_chart_suits_its_features_and_replays(x, y, kinds):
    app = start(sample="penguins").go("train").set("First feature", x).set("Second feature", y)
    last = app.charts["decision"].traces
    assert {trace["type"] for trace in last} == kinds
    assert any(each["frames"][1] != each["frames"][-1] for each in app.film["charts"]["decision"])


def test_a_bad_file_is_refused_and_the_settings_stay():
    app = start()
    before = app.workspace
    with app.expecting("Line 3 has 3 fields"):
        app.upload("Upload your table", b"a,b\n1,2\n3,4,5\n6,7\n")
    assert app.workspace is before


def test_a_bad_target_is_explained_and_can_be_undone():
    app = start()
    with app.expecting("continuous"):
        app.set("Target", "monthly_fee").go("train")
    assert "Converged" in app.press("Undo").success[0].value


def test_changing_the_target_sets_aside_what_it_makes_meaningless():
    app = start().set("Positive class", "no")
    app.go("evaluate").set("Threshold", 0.2)
    app.go("data").set("Target", "contract").go("features")
    assert app.widget("Crosses").value == []
    assert "churned" in app.widget("Columns").value
    assert app.go("data").set("Target", "churned").widget("Positive class").value == "no"
    assert app.go("evaluate").widget("Threshold").value == 0.5


def test_reading_overrides_apply_at_once():
    app = start((CASES / "20_reread_upload.csv").read_bytes())
    assert "21 rows, " in app.set("First row", "is data").text
    assert "20 rows read, none left out, 20 used." in app.set("First row", "names the columns").text


def test_runs_are_bounded_compared_and_restored():
    app = start(sample="xor").configure(crosses=[("x", "y")]).go("train")
    for steps in (1, 2, 3, 4, 5, 7, 10, 20, 50, 200, 500):
        app.set("Iterations", steps)
    table = app.go("evaluate", "Compare runs").table("Run")
    assert (len(table), table["Log-loss"].notna().all()) == (10, True)
    assert table["Log-loss"].iloc[-1] > table["Log-loss"].iloc[0]
    assert app.press("Restore run 3").go("train").widget("Iterations").value == 2


def test_a_fault_of_our_own_logs_no_data(monkeypatch, caplog):
    secret = "Ann's salary"

    def fail(*_):
        raise KeyError(secret)

    monkeypatch.setattr("lrcore.dashboard.results.fit_selection", fail)
    app = start()
    with app.expecting("Your data and settings are still here"):
        app.go("train")
    assert "KeyError" in caplog.text
    assert secret not in caplog.text + app.text


def test_a_damaged_link_still_opens():
    app = start(sample="xor", settings='{"target": ', expected=["damaged"])
    assert "damaged" in app.errors[0]
    assert app.workspace.settings == start(sample="xor").workspace.settings


def test_text_goes_into_code_spans():
    assert code("a`b``c") == "``` a`b``c ```"
    assert sentence("In “*x*”, 2 > 1") == "In `*x*`, 2 \\> 1"


def test_a_file_with_no_room_is_refused_and_not_kept(monkeypatch):
    monkeypatch.setenv("LRCORE_MEMORY_MB", "64")
    app = start()
    with app.expecting("Reading this file needs about"):
        app.upload("Upload your table", b"a,y\n" + b"1,0\n2,1\n" * 900_000)
    assert "Say how to read it" not in [expander.label for expander in app.expander]
