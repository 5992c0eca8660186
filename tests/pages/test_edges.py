"""What the pages say in their rarer states."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.pages.driver import start
from tests.support import customers


def test_another_sheet_of_a_workbook_can_be_chosen():
    with pd.ExcelWriter(workbook := io.BytesIO()) as sheets:
        customers(50).to_excel(sheets, sheet_name="Old", index=False)
        customers(80).to_excel(sheets, sheet_name="New", index=False)
    app = start(workbook.getvalue())
    assert "50 rows read" in app.text
    assert "80 rows read" in app.set("Sheet", "New").text
    assert any("sheet `New`" in expander.label for expander in app.expander)
    assert not {"Encoding", "Delimiter"} & {box.label for box in app.selectbox}


def test_running_out_of_memory_is_told_plainly_and_can_be_tried_again(monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    app = start()
    with monkeypatch.context() as patch, app.expecting("ran out of memory"):
        patch.setattr("lrcore.dashboard.results.fit_selection", fail)
        app.go("train")
    assert not [button for button in app.button if button.label.startswith("Undo")]
    assert "Converged" in app.run().text


def test_a_cell_with_no_rows_is_blank_whichever_class_leads_elsewhere():
    frame = customers(classes=3).query("plan != 'pro' or region != 'south'")
    app = start(frame).configure(crosses=[("plan", "region")]).go("features", "Crosses")
    (chart,) = app.charts.values()
    shades = np.array([shading["z"] for shading in chart.of_type("heatmap")])
    assert np.isfinite(shades).sum(axis=0).tolist() == [[1, 1], [1, 1], [1, 0]]
    leading = frame.groupby(["plan", "region"]).y.value_counts(normalize=True).unstack().max(axis=1)
    assert np.nansum(shades, axis=0).ravel()[:5] == pytest.approx(leading.to_numpy(), abs=1e-4)
    assert [key["name"] for key in chart.of_type("scatter")[1:]] == sorted(set(frame.y))


@pytest.mark.parametrize(
    ("across", "down", "is_written"), [(10, 15, True), (11, 12, False), (9, 17, False)]
)
def test_a_grid_writes_in_its_cells_only_where_there_is_room(across, down, is_written):
    frame = customers().assign(
        shop=lambda frame: "s" + (frame.index % across).astype(str),
        street=lambda frame: "t" + (frame.index % down).astype(str),
    )
    app = start(frame).configure(target="y", crosses=[("shop", "street")]).go("features", "Crosses")
    (chart,) = app.charts.values()
    (cells,) = chart.of_type("scatter")
    assert (cells["mode"] == "text") == is_written
    assert cells["marker"]["opacity"] == 0
    assert chart.layout["height"] >= 100 + down * (40 if is_written else 20)
    assert cells["hovertext"][1] == f"s1 × t0<br>yes: {cells['text'][1]}"


@pytest.mark.parametrize("classes", [15, 16])
def test_a_confusion_matrix_writes_its_counts_for_up_to_fifteen_classes(classes):
    frame = customers(classes=classes)
    app = start(frame).configure(target="y", features=["age"]).go("evaluate")
    (counts,) = app.charts["confusion"].of_type("scatter")
    assert (counts["mode"] == "text") == (classes == 15)


def test_the_code_to_refit_says_only_what_was_chosen():
    app = start(customers()).go("predict", "Export the model")
    plain = app.download("Code to refit").decode()
    assert "features" not in plain
    assert plain.endswith("model = fit.model\n")
    app.configure(features=["age"]).go("evaluate").set("Threshold", 0.7)
    chosen = app.go("predict").download("Code to refit").decode()
    assert "features=['age']" in chosen
    assert chosen.endswith("model = fit.model.with_threshold(0.7)\n")


@pytest.mark.parametrize(("iterations", "is_log"), [(100, False), (101, True)])
def test_runs_of_very_different_lengths_share_a_log_axis(iterations, is_log):
    app = start(customers()).configure(iterations=5, tolerance=0).go("train")
    assert app.charts["history"].layout["xaxis"]["dtick"] == 1
    assert "markers" in app.charts["history"].traces[0]["mode"]
    app.configure(solver="gd", iterations=iterations, tolerance=0).run().set("Earlier runs", True)
    chart = app.charts["history"]
    assert (chart.layout["xaxis"].get("type") == "log") == is_log
    assert [trace["mode"] for trace in chart.traces[:-2:2]] == ["lines", "lines+markers"]
    assert [trace["line"]["dash"] for trace in chart.traces[:-2:2]] == ["solid", "dash"]
    assert chart.traces[0]["line"]["color"] != chart.traces[2]["line"]["color"]
    assert chart.layout["showlegend"]


def test_a_run_keeps_its_colour_and_at_most_six_are_overlaid():
    app = start(customers()).go("train")
    colour = app.charts["history"].traces[0]["line"]["color"]
    assert not app.charts["history"].layout["showlegend"]
    chart = app.set("Iterations", 1).set("Earlier runs", True).charts["history"]
    assert chart.named("Run 1: Newton, no penalty")["line"]["color"] == colour
    for iterations in (2, 3, 4, 5, 7):
        app.set("Iterations", iterations)
    assert [trace["name"][:5] for trace in app.charts["history"].traces[:-2:2]] == [
        f"Run {number}" for number in range(7, 1, -1)
    ]


def test_the_decision_chart_starts_with_measurements_that_matter():
    def axes(frame):
        app = start(frame).configure(target="y").go("train")
        return [app.widget(f"{each} feature").value for each in ("First", "Second")]

    frame = customers(3000)
    frame.loc[frame.plan == "pro", "y"] = np.resize(
        ["yes"] * 19 + ["no"], (frame.plan == "pro").sum()
    )
    assert set(axes(frame)) == {"age", "spend"}
    assert axes(frame.assign(spend=frame.index % 12)) == ["plan", "age"]
    assert set(axes(frame.assign(spend=frame.index % 13))) == {"age", "spend"}
