"""The lasso on the Train page: its path, its slider, and what reaches the other pages."""

import io

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.charts.path import path_chart
from lrcore.dashboard.workspace import Workspace
from tests.pages.driver import start
from tests.support import customers

SLIDER = "The best model with at most"


def test_the_slider_picks_a_model_from_the_path():
    frame = customers(1200)
    app = start(frame).go("train")
    assert "path" not in app.charts
    app.set("Penalty", "lasso")
    fit = lrcore.fit(frame, "y", penalty="lasso")
    path, best = fit.path, fit.trained.nonzero
    band, line, chosen = app.charts["path"].traces
    assert_allclose(
        [line["x"], line["y"], line["customdata"]], path[["nonzero", "loss", "strength"]].T
    )
    assert_allclose(band["y"], [*(path.loss + path.std_error), *(path.loss - path.std_error)[::-1]])
    assert list(chosen["x"]) == [best, best]
    assert f"held-out rows best has {best} weights.\n" in app.text
    assert app.widget(SLIDER).options == [*map(str, range(1, best)), "any"]

    cases = app.workspace.selection.cases
    app.set(SLIDER, 2)
    assert "This one has 2." in app.text
    assert list(app.charts["path"].traces[2]["x"]) == [2, 2]
    weights = pd.read_csv(io.BytesIO(app.download("Weights (CSV)")))
    assert list(weights["term"]) == ["(Intercept)", "age", "spend"]
    assert set(app.charts["bars"].traces[1]["text"]) == set(weights["term"])

    app.set("Strength", 5.0).set("Lasso's share", 0.5)
    expected = {"penalty": "lasso", "strength": 5, "l1_ratio": 0.5}
    assert (app.widget(SLIDER).value, app.workspace.settings.options) == ("any", expected)
    assert app.workspace.selection.cases is cases
    assert app.set(SLIDER, 1).workspace.settings.strength is None
    assert app.set(SLIDER, "any").workspace.settings.max_weights is None
    assert app.set(SLIDER, 1).set("Penalty", "ridge").workspace.settings.options == {
        "penalty": "ridge"
    }
    assert app.set("Penalty", "lasso").workspace.settings.max_weights == 1


def test_the_path_stays_while_a_large_model_waits(monkeypatch):
    monkeypatch.setattr(Workspace, "is_large", True)
    app = start(customers(1200)).configure(penalty="lasso").go("train")
    assert "path" not in app.charts
    app.press("Train").set(SLIDER, 2)
    assert len(app.charts["path"].traces) == 2
    assert "This one has 2." in app.press("Train").text


@pytest.mark.parametrize(("classes", "most"), [(2, 0), (2, 4), (3, 1)])
def test_every_view_copes_with_columns_that_dropped_out(classes, most):
    options = {"crosses": [("plan", "age")], "smooth": ["spend"], "max_weights": most}
    start(customers(600, classes)).configure(penalty="lasso", **options).visit_everything()


def test_a_long_path_has_a_log_scale():
    path = pd.DataFrame(
        {"strength": [3, 2, 1], "nonzero": [0, 5, 61], "loss": 0.5, "std_error": 0.1}
    )
    chart = path_chart(path)
    assert (chart.layout.xaxis.type, list(chart.data[1].x)) == ("log", [5, 61])
    assert path_chart(path.assign(nonzero=[0, 5, 60])).layout.xaxis.type is None
