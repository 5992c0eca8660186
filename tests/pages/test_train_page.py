"""The numbers on the Train page, against statsmodels and gradient descent by hand."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from sklearn.metrics import log_loss

import lrcore
from tests import checks
from tests.oracle import Oracle, quantile
from tests.pages.driver import start
from tests.support import customers


def decision(frame, first, second):
    app = start(frame).go("train").set("First feature", first).set("Second feature", second)
    return app.charts["decision"]


def check_shading(chart, shares, shape):
    """Two classes show the positive one's probability, and more show the leader's."""
    leaders = shares.where(shares.eq(shares.max(axis=1), axis=0)).dropna(axis=1, how="all")
    expected = {"P(y = yes)": shares["yes"]} if "yes" in shares else dict(leaders)
    drawn = {trace["name"]: trace for trace in chart.of_type("heatmap")}
    assert list(drawn) == list(expected)
    for name, trace in drawn.items():
        assert_allclose(trace["z"], expected[name].to_numpy().reshape(shape), atol=6e-5)
        assert (trace["zmin"], trace["zmax"]) == (0 if "yes" in shares else 1 / 3, 1)


def test_the_ending_the_history_and_the_weights(frame, oracle):
    app = start(frame).go("train", "History").open("Weights")
    shares, history = oracle.probabilities(frame), app.table("loss")
    loss, accuracy = log_loss(frame.y, shares), (shares.idxmax(axis=1) == frame.y).mean()
    assert (
        f"Converged in {len(history) - 1} iterations. Loss {loss:.5g}, accuracy {accuracy:.1%} on "
        "its own rows, no penalty."
    ) in app.text
    assert_allclose(history["loss"].iloc[[0, -1]], [np.log(len(oracle.classes)), loss])
    assert history["accuracy"].iloc[-1] == pytest.approx(accuracy)
    assert_allclose(pd.read_csv(io.BytesIO(app.download("History (CSV)"))), history)
    for against in ("iteration", "seconds"):
        chart = app.set("Draw the loss against", against).charts["history"]
        assert chart.title("x") == against.capitalize()
        for trace, name in zip(chart.traces[:2], ["loss", "accuracy"], strict=True):
            assert_allclose([trace["x"], trace["y"]], history[[against, name]].T)
    checks.check_coefficients(pd.DataFrame({"class": "yes", **app.table("term")}), oracle)
    checks.check_coefficients(pd.read_csv(io.BytesIO(app.download("Weights (CSV)"))), oracle)
    model = lrcore.load(io.BytesIO(app.download("Model (JSON)")))
    assert_allclose(model.predict_proba(frame), shares, atol=1e-6)


def test_gradient_descent_is_drawn_and_replayed_step_by_step():
    frame = customers()
    app = start(frame).configure(features=["age"]).go("train")
    app.set("Solver", "gd").set("Alpha", 0.2).set("Iterations", 7)

    def design(ages):
        return np.column_stack(
            [np.ones(len(ages)), (ages - frame.age.mean()) / frame.age.std(ddof=0)]
        )

    matrix, actual, steps = design(frame.age), frame.y == "yes", [np.zeros(2)]
    for _ in range(7):
        steps.append(steps[-1] - 0.2 * matrix.T @ (expit(matrix @ steps[-1]) - actual) / len(frame))
    losses, accuracies = app.charts["history"].traces[:2]
    assert_allclose(losses["y"], [log_loss(actual, expit(matrix @ each)) for each in steps])
    assert_allclose(accuracies["y"][1:], [((matrix @ w > 0) == actual).mean() for w in steps[1:]])
    ages = app.charts["decision"].named("yes")["x"]
    curves = [expit(design(ages) @ each) for each in steps]
    assert_allclose(app.frames("decision", "curve-1-0", "y"), curves, atol=1e-4)
    assert_allclose(app.frames("history", "loss", "y"), losses["y"][:, None])
    assert_allclose(app.frames("history", "accuracy", "x"), np.arange(8)[:, None])
    bars = app.charts["bars"]
    order = [["(Intercept)", "age"].index(name) for name in bars.traces[1]["text"]]
    assert_allclose(app.frames("bars", "weights", "x"), np.array(steps)[:, order], atol=1e-4)
    assert_allclose(bars.traces[0]["x"], steps[-1][order])
    for axis, path in zip("xy", np.transpose(steps), strict=True):
        assert_allclose(app.charts["surface"].named("Gradient descent (7)")[axis], path)
        assert_allclose(app.frames("surface", "head-gd", axis), path[:, None])
        trail = app.frames("surface", "trail-gd", axis)[3]
        assert_allclose(trail, path[[0, 1, 2, 3, 3, 3, 3, 3]], atol=1e-4)
    assert app.film["captions"][3] == f"Iteration 3 of 7 · loss {losses['y'][3]:.5g}"


def test_a_long_run_is_thinned_and_drawn_beside_a_short_one():
    app = start(customers()).go("train", "History")
    short = app.table("loss")
    assert app.widget("Earlier runs").disabled
    app.configure(solver="gd", alpha=0.01, iterations=2000, tolerance=0).run()
    long = app.table("loss")
    assert [each["mode"] for each in app.charts["history"].traces].count("lines") == 2
    chart = app.set("Earlier runs", True).charts["history"]
    assert chart.title("x") == "Iteration + 1 (log scale)"
    first = chart.named("Run 1: Newton, no penalty")
    assert_allclose([first["x"] - 1, first["y"]], short[["iteration", "loss"]].T)
    second = chart.named("Run 2: Gradient descent, alpha 0.01, no penalty")
    kept = second["x"] - 1
    assert (*kept[:5], kept[-1]) == (0, 1, 2, 3, 4, 2000)
    assert 250 < len(kept) <= 300
    assert np.diff(kept).max() < 30
    assert_allclose(second["y"], long["loss"][kept])


def test_the_loss_gets_a_log_scale_only_when_it_spans_two_decades():
    assert start().go("train").charts["history"].title("y") == "Loss per row"
    chart = start(sample="wine").go("train").charts["history"]
    assert (chart.title("y"), chart.layout["yaxis"]["type"]) == ("Loss per row (log scale)", "log")


def test_the_regions_of_two_numbers(frame, oracle):
    chart = decision(frame, "age", "spend")
    assert (chart.title("x"), chart.title("y")) == ("age", "spend")
    across, up = (chart.of_type("heatmap")[0][axis] for axis in "xy")
    assert [chart.layout[f"{axis}axis"]["range"] for axis in "xy"] == [
        [across[0], across[-1]],
        [up[0], up[-1]],
    ]
    ages, spends = np.meshgrid(across, up)
    shares = oracle.probabilities(oracle.rows(age=ages.ravel(), spend=spends.ravel()))
    check_shading(chart, shares, ages.shape)
    leaders = shares.idxmax(axis=1)
    bounded = ["yes"] if "yes" in shares else sorted(set(leaders))
    for label, boundary in zip(bounded, chart.of_type("contour"), strict=True):
        assert boundary["contours"]["start"] == boundary["contours"]["end"] == 0
        clear = boundary["z"].ravel() != 0
        assert ((boundary["z"].ravel() > 0) == (leaders == label))[clear].all()
    points = [
        (*point, dots["name"])
        for dots in chart.of_type("scatter")[:-1]
        for point in zip(dots["x"], dots["y"], strict=True)
    ]
    assert len(points) == len(set(points)) == 800
    assert set(points) <= set(frame[["age", "spend", "y"]].itertuples(index=False))


def test_the_boundary_follows_the_threshold():
    app = start(customers()).go("evaluate").set("Threshold", 0.3)
    chart = app.go("train").charts["decision"]
    shares = expit(chart.named("boundary")["z"] + logit(0.3))
    assert_allclose(shares, chart.of_type("heatmap")[0]["z"], atol=2e-4)


def test_points_that_share_a_few_values_are_spread_a_little():
    frame = customers().assign(age=lambda frame: frame.age.round(-1))
    dots = decision(frame, "age", "spend").named("yes")
    offsets = dots["x"] - frame.age[frame.y == "yes"]
    assert -2 < offsets.min() < -0.5 < 0.5 < offsets.max() < 2
    assert_allclose(dots["y"], frame.spend[frame.y == "yes"])


def test_the_grid_of_two_categories(frame, oracle):
    chart, sizes = decision(frame, "plan", "region"), frame.groupby(["region", "plan"]).size()
    cells = sizes.index.to_frame(index=False)
    shares = oracle.probabilities(oracle.rows(**cells.to_dict("list")))
    check_shading(chart, shares, (2, 3))
    written = shares["yes"] if "yes" in shares else shares.max(axis=1)
    assert chart.cells() == {
        (plan, region): f"<b>{share:.0%}</b><br>{size} rows"
        for ((region, plan), size), share in zip(sizes.items(), written, strict=True)
    }
    assert chart.layout["xaxis"]["range"] == [-0.5, 2.5]
    assert chart.layout["yaxis"]["range"] == [1.5, -0.5]


@pytest.mark.parametrize("names", [("age", "region"), ("region", "age")])
def test_a_number_and_a_category_give_a_curve_for_each_level(names):
    frame = customers()
    chart, oracle = decision(frame, *names), Oracle(frame)
    assert chart.layout["showlegend"]
    for region in ("north", "south"):
        curve = chart.named(f"region = {region}")
        rows = oracle.rows(age=curve["x"], region=region)
        assert_allclose(curve["y"], oracle.probabilities(rows)["yes"], atol=1e-6)


def test_the_first_cross_is_drawn_first_and_the_other_columns_are_named():
    frame = customers()
    app = start(frame).configure(crosses=[("region", "plan")]).go("train")
    assert [app.widget(f"{each} feature").value for each in ("First", "Second")] == [
        "region",
        "plan",
    ]
    age, spend = quantile(frame.age, 0.5), quantile(frame.spend, 0.5)
    assert f"most frequent value: age = {age:.4g} and spend = {spend:.4g}." in app.text


def test_each_slider_is_offered_where_it_has_an_effect():
    app = start(customers()).go("train")

    def enabled():
        return [each.label.split()[0] for each in app.select_slider if not each.disabled]

    def steps(label):
        options = app.widget(label).options
        return [*options[:4], *options[-2:]]

    assert enabled() == ["Iterations", "Tolerance"]
    assert not any(each.label.startswith("Strength") for each in app.select_slider)
    app.set("Iterations", 2).set("Solver", "gd").set("Penalty", "ridge")
    assert enabled() == ["Alpha", "Iterations", "Tolerance", "Strength"]
    assert [each.value for each in app.select_slider[:4]] == [0.5, 1000, 1e-6, 0]
    assert steps("Alpha") == ["0.0001", "0.0002", "0.0005", "0.001", "50", "100"]
    assert steps("Iterations") == ["1", "2", "3", "4", "50,000", "100,000"]
    assert steps("Tolerance") == ["off", "1e-12", "1e-11", "1e-10", "0.01", "0.1"]
    assert steps("Strength") == ["from the data", "0.001", "0.002", "0.005", "5,000", "10,000"]
    app.set("Strength", 20).set("Tolerance", 0)
    saved = lrcore.load(io.BytesIO(app.download("Model (JSON)"))).settings
    assert (saved.strength, saved.tolerance) == (20, 0)
    assert app.set("Strength", 0).widget("Strength").value == 0


def test_per_class_newton_is_offered_for_more_than_two_classes(frame):
    solvers = start(frame).go("train").widget("Solver").options
    assert ("Per-class Newton" in solvers) == (frame.y.nunique() > 2)


@pytest.mark.parametrize("solver", ["newton", "gd"])
def test_the_formulas_are_those_of_the_model_and_the_solver(frame, solver):
    app = start(frame).configure(solver=solver, penalty="ridge", strength=1).go("train", "Formulas")
    formulas, is_binary = " ".join(each.value for each in app.latex), frame.y.nunique() == 2
    assert (r"\frac{1}{1 + e^" in formulas) == is_binary
    assert (r"\lambda I" in formulas) == (solver == "newton")
    assert ("p(1 - p)" in formulas) == (is_binary and solver == "newton")
    assert ("H_{jk}" in formulas) == (not is_binary and solver == "newton")


def test_a_control_that_is_off_has_no_effect_and_keeps_its_place():
    app = start(sample="penguins").go("train")
    before = app.download("Weights (CSV)")
    app.set("Penalty", "ridge").set("Strength (λ)", 1e4).set("Penalty", "auto")
    assert app.download("Weights (CSV)") == before
    assert app.set("Penalty", "ridge").widget("Strength (λ)").value == 1e4


def test_a_leak_is_shown_once_and_its_remedy_works():
    frame = customers().assign(status=lambda frame: frame.y + " status")
    frame.loc[0, "y"] = {"yes": "no", "no": "yes"}[frame.y[0]]
    app = start(frame[["status", *frame.columns[:-1]]], expected=["Separation"])
    for page in ("evaluate", "explain", "predict", "train"):
        with app.expecting("status gives the target away"):
            app.go(page)
        assert app.text.count("gives the target away") == 1
    assert not app.press("Leave out status").errors
