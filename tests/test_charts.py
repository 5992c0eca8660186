"""Where a chart changes its form, from both sides."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from lrcore.charts import evaluation, film, grids, theme, training
from lrcore.charts.path import path_chart
from lrcore.charts.ratios import log_axis
from tests.figures import unpacked
from tests.support import customers


@pytest.fixture(scope="module")
def fit():
    return lrcore.fit(customers(801), "y", penalty="none")


def history(*losses):
    return training.thinned([(loss, 0.5, 0.1 * index) for index, loss in enumerate(losses)])


@pytest.mark.parametrize(("best", "is_log"), [(0, False), (0.029, True), (0.03, False)])
def test_a_small_threshold_has_a_log_scale(fit, best, is_log):
    curves = SimpleNamespace(
        best_threshold=lambda *_: best, thresholds=[0, 1], costs=lambda _, __, each: each
    )
    axis = evaluation.costs(curves, 1, 1, 0.5, fit.model.target).layout.xaxis
    assert (axis.type, axis.dtick) == (("log", 1) if is_log else (None, None))


def test_each_kind_of_error_costs_one_unless_said():
    charts = lrcore.evaluate(customers(100), "y").charts
    assert_allclose(charts.costs().data[0].y, charts.costs(1, 1).data[0].y)


@pytest.mark.parametrize(("most", "step"), [(7, 1), (8, None)])
def test_a_short_path_has_whole_ticks(most, step):
    path = pd.DataFrame({"strength": [2, 1], "nonzero": [1, most], "loss": 0.5, "std_error": 0.1})
    assert path_chart(path).layout.xaxis.dtick == step
    assert list(path_chart(path.assign(nonzero=[1, 99])).data[1].x) == [1, 99]


@pytest.mark.parametrize(
    ("points", "step", "mode"),
    [(6, 1, "+markers"), (7, None, "+markers"), (30, None, "+markers"), (31, None, "")],
)
def test_a_short_run_has_whole_ticks_and_markers(points, step, mode):
    chart = training.history_chart([(1, "Run", history(*[0.5] * points))])
    assert (chart.layout.xaxis.dtick, chart.data[0].mode) == (step, f"lines{mode}")


@pytest.mark.parametrize(
    ("losses", "step"),
    [((100, 1), None), ((101, 1), 1), ((1, 0), None), ((9e5, 1), 1), ((2e6, 1), 2)],
)
def test_a_loss_that_spans_decades_has_a_log_scale_with_few_ticks(losses, step):
    assert training.history_chart([(1, "Run", history(*losses))]).layout.yaxis.dtick == step


def test_seconds_on_a_log_scale_are_not_shifted_and_a_run_of_no_steps_has_none():
    long, short = (1, "Long", history(*[0.5] * 50)), (2, "Short", history(0.5, 0.5))
    chart = training.history_chart([long, short], "seconds")
    assert (chart.layout.xaxis.title.text, chart.data[0].x[0]) == ("Seconds (log scale)", 0)
    assert training.history_chart([long, (2, "None", history(0.5))]).layout.xaxis.type is None


def test_a_long_run_keeps_pairs_of_iterations_and_more_of_the_first():
    kept = training.spaced(100_001)
    assert (len(kept), *kept[:6], kept[-1]) == (299, 0, 1, 5, 6, 18, 19, 100_000)


def test_the_race_counts_iterations_from_one_and_seconds_from_none(fit):
    assert [trace.x[0] for trace in fit.charts.race().data] == [1, 1]
    assert all(trace.x[0] < 1 for trace in fit.charts.race("seconds").data)


def test_a_surface_for_a_notebook_carries_its_caption_above_its_legend(fit):
    layout = fit.charts.surface().layout
    assert layout.title.to_plotly_json() | {"text": ""} == {
        "text": "",
        "font": {"size": 12},
        "x": 0,
        "y": 0.96,
        "yanchor": "top",
    }
    assert (layout.margin.t, layout.height) == (110, 520)
    assert 80 < max(map(len, layout.title.text.split("<br>"))) <= 90


def test_a_fit_on_its_own_has_the_first_colour_and_no_path(fit):
    assert fit.charts.training().data[0].line.color == theme.ACCENT
    with pytest.raises(lrcore.InputError, match="Only the lasso has a path"):
        fit.charts.path()
    lasso = lrcore.fit(customers(100), "y", penalty="lasso", max_weights=1)
    assert list(lasso.charts.path().data[2].x) == [1, 1]


def test_eight_hundred_rows_are_drawn(fit):
    *_, no, yes, _ = fit.charts.decision("age", "spend").data
    assert len(no.x) + len(yes.x) == 800


@pytest.mark.parametrize(("values", "is_spread"), [(12, True), (13, False)])
def test_up_to_a_dozen_values_are_spread_by_an_eighth_of_their_gap(values, is_spread):
    frame = customers(300).assign(n=lambda frame: 10 * (frame.index % values))
    *_, no, _, _ = lrcore.fit(frame, "y").charts.decision("n", "age").data
    offsets = (no.x + 5) % 10 - 5
    assert_allclose([offsets.min(), offsets.max()], [-1.2, 1.2] if is_spread else 0, atol=0.1)


@pytest.mark.parametrize(
    ("across", "down", "shape"), [(4, 3, (4, 3)), (5, 3, (3, 5)), (5, 5, (4, 5)), (5, 9, (4, 8))]
)
def test_a_decision_grid_has_four_levels_across_and_eight_down(across, down, shape):
    index = np.arange(200)
    frame = customers(200).assign(a=(index % across).astype(str), b=(index % down).astype(str))
    options = {"features": ["a", "b"], "kinds": dict.fromkeys("ab", "category"), "strength": 1}
    layout = lrcore.fit(frame, "y", penalty="ridge", **options).charts.decision("a", "b").layout
    assert (len(layout.xaxis.tickvals), len(layout.yaxis.tickvals)) == shape


def test_of_several_classes_three_levels_get_curves_in_the_classes_colours():
    frame = customers(300, 3).assign(shop=np.resize(list("abcd"), 300))
    chart = lrcore.fit(frame, "y", features=["age", "shop"]).charts.decision("age", "shop")
    assert [(each.name, each.line.color, each.line.dash) for each in chart.data[::2]] == [
        (f"class {k}, shop = {shop}", colour, dash)
        for k, colour in enumerate(["#2E86C1", "#E69F00", "#009E73"])
        for shop, dash in zip("abc", ["solid", "dash", "dot"], strict=True)
    ]


@pytest.mark.parametrize(("across", "down", "height"), [(4, 9, 528), (5, 9, 528), (11, 9, 348)])
def test_a_grids_rows_are_taller_where_they_are_written_in(fit, across, down, height):
    names = [["one two three four five six"] * across, ["one two three four five sixteen"] * down]
    shares, cases = np.full((2, down, across), 0.5), np.ones((down, across))
    layout = grids.level_grid(shares, cases, ["a", "b"], names, fit.model.target, "").layout
    assert layout.height == height
    wrapped = "one two<br>three four<br>five six", "one two<br>three four<br>…sixteen"
    ticks = layout.xaxis.ticktext[0], layout.yaxis.ticktext[0]
    assert ticks == (wrapped if across == 4 else (names[0][0], names[1][0]))


def test_colours_and_symbols_come_round_again():
    assert theme.class_colour(9) == theme.class_colour(1) != theme.class_colour(7)
    assert theme.other_colour(7) == theme.other_colour(1) != theme.other_colour(5)
    assert theme.class_symbol(8) == theme.class_symbol(1) != theme.class_symbol(6)


def test_a_ratio_axis_shows_five_times_past_the_ratios_and_is_never_a_point():
    one = np.ones(1)
    assert_allclose(np.log10(log_axis(one, one / 99, one * 99)[0]), [-0.756, 0.756])
    assert_allclose(np.log10(log_axis(one, one, one)[0]), [-0.002, 0.002])
    far = np.array([1e-30, 1e30])
    assert_allclose(np.log10(log_axis(far, far, far)[0]), [-22.356, 22.356])


@pytest.mark.parametrize(
    ("values", "sent"),
    [
        ([0.0, 3.2, np.nan, 0.0001], [0, 3.2, np.nan, 0.0001]),
        ([2.0, 2.0], [2, 2]),
        ([np.nan], [np.nan]),
        (np.array(["1970-01-02", "NaT"], "M8[D]"), [86_400_000, np.nan]),
    ],
)
def test_a_frame_reaches_the_browser_as_it_was(values, sent):
    figure = theme.figure([theme.dots(values, values, {}, meta="dots")], {}, {})
    (track,) = film.packed(figure, {("dots", "x"): [values], ("absent", "x"): [values]})
    assert_allclose(unpacked(track["frames"][0]), sent, atol=1e-12)
