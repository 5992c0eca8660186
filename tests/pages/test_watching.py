"""Watching the optimiser on the Train page: the player's frames, Continue, and the lessons."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.charts import theme
from lrcore.dashboard import opening
from lrcore.samples import SAMPLES
from lrcore.samples.lessons import LESSONS
from tests.oracle import Oracle
from tests.pages.driver import start
from tests.support import customers


def train(frame, first="age", second="spend", **options):
    app = start(frame).configure(**options)
    app.workspace.show(x=first, y=second)
    return app.go("train")


def test_the_rows_that_the_model_gets_wrong_are_ringed_and_no_others(frame):
    frame = frame[:400]
    app = train(frame, penalty="none")
    rings = app.charts["decision"].named("wrong")
    wrong = frame[Oracle(frame).probabilities(frame).idxmax(axis=1) != frame.y]
    assert_allclose([rings["x"][:-1], rings["y"][:-1]], wrong[["age", "spend"]].T)
    assert f"errors: {len(wrong)} among these 400 rows. The regions are a slice" in app.text
    first = lrcore.fit(frame, "y", penalty="none", iterations=1).model.predict(frame)
    played = app.frames("decision", "errors", "x")[1]
    assert_allclose(played[:-1], frame.age[first != frame.y], atol=0.01)


def test_the_regions_are_played_as_each_iterations_model_drew_them():
    frame = customers()
    app, early = train(frame), train(frame, iterations=1).charts["decision"]
    for tag, kind in (("shading-1", "heatmap"), ("boundary-1", "contour")):
        (drawn,) = early.of_type(kind)
        assert_allclose(app.frames("decision", tag, "z")[1], drawn["z"][::2, ::2], atol=1e-3)
        assert_allclose(app.frames("decision", tag, "x")[1], drawn["x"][::2], atol=0.01)
    assert {chart.layout["meta"] for chart in app.charts.values()} == {app.film["version"]}
    assert early.layout["meta"] != app.film["version"]


def test_the_grids_figures_are_played():
    app, early = (train(customers(), "plan", "region", iterations=n) for n in (9, 1))
    assert app.frames("decision", "cells", "text")[1] == [
        *early.charts["decision"].cells().values()
    ]


def test_a_grids_long_names_are_wrapped_and_stay_text():
    names = {"basic": "<b>self-employed", "pro": "one of the very longest names of all"}
    chart = train(customers().replace(names), "plan", "region").charts["decision"]
    assert chart.layout["xaxis"]["ticktext"] == [
        "&lt;b&gt;self-<br>employed",
        "one of the<br>very<br>…all",
        "plus",
    ]


def test_a_number_that_is_mostly_zero_has_an_axis_of_numbers():
    frame = customers().assign(spend=lambda frame: frame.spend.where(frame.index % 25 == 0, 0))
    chart = train(frame).charts["decision"]
    assert chart.of_type("contour")
    assert chart.shows("y", frame.spend)
    two_valued = train(frame.assign(spend=frame.index % 2 * 7)).charts["decision"]
    assert two_valued.named("spend = 7")


def test_the_surface_is_over_the_best_plane_or_two_chosen_weights():
    app = train(customers())
    assert app.charts["surface"].title("x") == "Towards the optimum"
    assert "The loss depends on 6 weights" in app.text
    chart = app.set("Surface over", "spend").set("And over", "age").charts["surface"]
    assert (chart.title("x"), chart.title("y")) == ("spend", "age")
    (contours,), optimum = chart.of_type("contour"), chart.named("Optimum")
    row, column = np.unravel_index(contours["z"].argmin(), contours["z"].shape)
    assert contours["x"][column - 1] < optimum["x"][0] < contours["x"][column + 1]
    assert contours["y"][row - 1] < optimum["y"][0] < contours["y"][row + 1]
    # Gradient descent has had as many steps as Newton.
    whole = next(each for each in chart.traces if each.get("meta") == "trail-gd")
    heads = np.ravel(app.frames("surface", "head-gd", "x"))
    assert_allclose(heads, whole["x"][: len(heads)])


def test_a_run_that_blows_up_is_drawn_leaving_in_its_own_direction():
    options = {"solver": "gd", "alpha": 100, "penalty": "ridge", "strength": 1e4, "iterations": 9}
    app = start(customers(), expected=["Diverged"]).configure(features=["age"], **options)
    chart, fit = (
        app.go("train").charts["surface"],
        lrcore.fit(customers(), "y", features=["age"], **options),
    )
    head = next(each for each in chart.traces if each.get("meta") == "head-gd")
    intercept, slope = fit.trained.weights[0]
    assert abs(slope) > 1e9
    assert abs(head["y"][0]) == pytest.approx(50 * np.ptp(chart.layout["yaxis"]["range"]))
    assert head["x"][0] / head["y"][0] == pytest.approx(intercept / slope)


def test_the_bars_are_the_largest_weights_in_their_classes_colours(frame):
    chart = train(frame, penalty="ridge", strength=1).charts["bars"]
    bars, names = chart.traces
    weights = lrcore.fit(frame, "y", penalty="ridge", strength=1).trained.weights
    assert_allclose(np.abs(bars["x"]), np.sort(np.abs(weights.ravel()))[::-1][:7])
    assert chart.shows("x", bars["x"])
    assert chart.shows("y", [*bars["y"], *names["y"]])
    labels = sorted(frame.y.unique())
    for name, weight, colour in zip(names["text"], bars["x"], bars["marker"]["color"], strict=True):
        speaks_for = labels.index(name.split(":")[0]) if len(labels) > 2 else int(weight > 0)
        assert colour == theme.class_colour(speaks_for)


def test_a_step_is_written_out_with_its_numbers():
    app = train(customers(), features=["age"], solver="gd", alpha=0.2)
    app.workspace.show(replay=0)
    step = app.run().table("gradient")
    assert_allclose(step["after"], -0.2 * step["gradient"])
    written = app.latex[-1].value
    assert r"\underbrace{0.2}_{\alpha}" in written
    assert all(f"{each:.4g}" in written for each in [*step["gradient"], *step["after"]])
    assert_allclose(app.set("Step", 1).table("gradient")["before"], step["after"])
    assert not app.set("Solver", "newton").latex
    app.workspace.show(replay=0)
    assert r"\begin{bmatrix}0.25 & 0 \\ 0 & 0.25\end{bmatrix}^{-1}" in app.run().latex[-1].value


def test_the_race_and_alphas_range_are_on_the_page():
    app = train(customers())
    assert "can never settle" not in app.text
    assert "can never settle" in app.set("Solver", "gd").text
    assert "Gradient descent at alpha 0.5 arrived in" in app.open("Race the solvers").text
    for against in ("iteration", "seconds"):
        chart = app.charts[f"race by {against}"]
        assert chart.layout["yaxis"]["type"] == "log"
        assert [each["name"][:6] for each in chart.traces] == ["Newton", "Gradie"]


@pytest.mark.parametrize("options", [{}, {"prevalence": 0.1}])
def test_continue_goes_on_from_the_iteration_limit(options):
    app = train(customers(), solver="gd", alpha=0.01, iterations=20, **options).open("History")
    before = app.table("loss")
    after = app.press("Continue to 200").table("loss")
    assert after[:20].equals(before[:20])  # down to the seconds, so it did not start again
    whole = lrcore.fit(customers(), "y", solver="gd", alpha=0.01, iterations=200, **options)
    assert_allclose(after["loss"], whole.history["loss"])
    assert app.widget("Iterations").value == 200
    assert not [each for each in app.set("Solver", "newton").button if "Continue" in each.label]


@pytest.mark.parametrize(
    ("options", "mark"),
    [({"solver": "gd", "alpha": 100}, "diverged"), ({"iterations": 1}, "unfinished"), ({}, "")],
)
def test_the_weights_of_a_run_that_fell_short_say_so(options, mark):
    app = start(customers(), expected=["Diverged"]).configure(**options).go("train")
    notes = pd.read_csv(io.BytesIO(app.download("Weights (CSV)")))["note"].fillna("")
    assert set(notes.str.partition(",")[0]) - {"", "reference"} == (
        {f"training {mark}"} if mark else set()
    )


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_opens_from_its_link_and_leads_to_the_next(name):
    lesson = LESSONS[name]
    app = start(expected=["Diverged"], lesson=name).go("train")
    assert lesson.text in app.text
    assert app.film["starts"]
    assert not app.errors
    before = app.film["version"]
    assert app.press(lesson.then.label).film["version"] != before
    if later := list(LESSONS)[list(LESSONS).index(name) + 1 :]:
        assert LESSONS[later[0]].text in app.press("Next lesson").text
    assert not app.press("Close").film["starts"]


def test_a_shared_link_carries_the_lesson_and_what_was_changed_in_it():
    query = opening.link(start(lesson="ridge").go("train").set("Alpha", 2).workspace)
    assert json.loads(query["settings"])["alpha"] == 2
    app = start(**query).go("train")
    assert (app.widget("Alpha").value, LESSONS["ridge"].text in app.text) == (2, True)


def test_each_lesson_shows_what_it_says():
    def fits(name):
        lesson = LESSONS[name]
        table = lrcore.read_table(io.BytesIO(SAMPLES[lesson.sample].content()))
        both = lesson.settings, lesson.settings.changed(**lesson.then.changes)
        return [lrcore.fit(table, each.target, **each.options) for each in both]

    for name, saving in {"newton": 100, "ridge": 3, "softmax": 1.4}.items():
        slow, quick = fits(name)
        assert len(slow.history) > saving * len(quick.history)
    zigzag, gone = fits("alpha")
    moves = np.diff(list(zigzag.trained.solution.snapshots.values())[:6], axis=0)[:, 0, 1]
    assert (moves[1:] * moves[:-1] < 0).all()
    assert (zigzag.stop, gone.stop) == ("converged", "diverged")
    assert [each.history["accuracy"].iloc[-1].round(1) > 0.7 for each in fits("xor")] == [
        False,
        True,
    ]
    assert [each.stop for each in fits("separation")] == ["separated", "converged"]


def test_a_lessons_link_means_what_it_did():
    """Its text and its button speak of these very settings."""
    kept = ("alpha", "iterations", "strength", "tolerance")
    figures = {
        name: [
            {key: each[key] for key in kept if key in each}
            for each in (lesson.settings.options, lesson.then.changes)
        ]
        for name, lesson in LESSONS.items()
    }
    assert figures == {
        "newton": [{}, {}],
        "alpha": [{"alpha": 5, "iterations": 200}, {"alpha": 20}],
        "ridge": [{"alpha": 1}, {"strength": 100}],
        "xor": [{}, {}],
        "separation": [{}, {"strength": 1}],
        "softmax": [{"strength": 1, "tolerance": 1e-10}, {"tolerance": 1e-10}],
    }


def test_only_a_change_of_solver_keeps_the_choice_of_penalty():
    def objective():
        return app.workspace.latest_job("fit").result().fit.trained.objective

    app = train(customers())
    first, contours = objective(), app.charts["surface"].traces[0]
    app.set("Iterations", 1)
    assert objective() is first
    assert np.array_equal(app.charts["surface"].traces[0]["z"], contours["z"])
    assert "Newton (1)" in [trace.get("name") for trace in app.charts["surface"].traces]
    app.set("Penalty", "ridge")
    assert objective().penalty.name == "ridge"
    assert not np.array_equal(app.charts["surface"].traces[0]["z"], contours["z"])


def test_the_menu_opens_a_lesson():
    app = start().go("train")
    assert "XOR needs its cross." in app.widget("Lessons").click("xor").run().text
