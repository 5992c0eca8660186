"""Suggest, on the Features page."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest

import lrcore
from lrcore.analysis.search import _Search
from lrcore.analysis.suggestion import Losses, Suggestions
from tests.pages.driver import start
from tests.support import customers, in_range


def planted():
    frame, random = customers(1000).drop(columns="spend"), np.random.default_rng(3)
    score = np.abs(frame.age - 45) / 6 - 2 + 3 * ((frame.plan == "pro") ^ (frame.region == "south"))
    return frame.assign(y=np.where(score + random.logistic(size=len(frame)) > 1, "yes", "no"))


def suggested(frame):
    return start(frame).go("features").press("Suggest")


@pytest.mark.journey
def test_suggestions_are_stated_pictured_and_accepted():
    frame = planted()
    app, found = suggested(frame), lrcore.suggest(frame, "y")
    change = f"the log-loss from {found.loss_before:.4f} to {found.loss_after:.4f}."
    assert change in app.text
    assert "confirm" not in app.text
    assert "turns on ridge" in app.text
    assert [item.name for item in found.items] == ["plan × region", "age"]
    assert app.text.index("Cross plan × region") < app.text.index("Let age bend")

    assert "Cross plan × region" not in app.press("Accept").text
    assert app.workspace.settings.penalty == "auto"
    assert app.workspace.settings.searched == (("age",), ("plan", "region"))
    (line,) = (chart := app.open("Picture").charts["suggestion"]).traces
    for ages, rate in zip(chart.labels("x", line["x"]), line["y"], strict=True):
        assert rate == pytest.approx((frame.y[in_range(frame.age, ages)] == "yes").mean())
    assert change in app.press("Accept all").text
    assert "All suggestions are in use" in app.success[0].value
    settings = app.workspace.settings
    assert (settings.crosses, settings.smooth) == ((("plan", "region"),), ("age",))
    assert settings.penalty == "ridge"
    assert f"{found.loss_after:.3f}" in str(app.go("evaluate").metrics)
    assert "optimistic" in app.go("explain").text
    assert "optimistic" not in app.configure(crosses=[], smooth=[]).go("explain").text
    assert "Let age bend" in app.go("features").text


def test_a_result_goes_when_the_model_that_it_was_for_changes():
    app = suggested(customers())
    assert "best left as it is" in app.text
    for change in ({"crosses": [("age", "plan")]}, {"smooth": ["age"]}, {"binned": ["age"]}):
        assert "best left as it is" not in app.configure(**change).run().text
        app.configure(**dict.fromkeys(change, ()))


@pytest.mark.parametrize(
    ("step", "sentence"),
    [("add_curves", "before it found anything"), ("add_crosses", "You stopped the search early")],
)
def test_a_stopped_search_says_so_and_gives_no_figure(step, sentence):
    def stop(search, *_):
        search.monitor.interrupt.set()

    with mock.patch.object(_Search, step, stop):
        text = suggested(planted()).text
    assert sentence in text
    assert "best left" not in text
    assert "log-loss from" not in text


@pytest.mark.parametrize(
    ("after", "sentence"), [(0.49, "too little for these rows to confirm"), (0.5, "no better")]
)
def test_a_gain_that_held_out_rows_do_not_bear_out_is_called_so(after, sentence):
    with mock.patch.object(Suggestions, "measured", return_value=Losses(0.5, after, 0.006)):
        assert sentence in suggested(planted()).text


def test_the_weaker_of_many_suggestions_are_folded_away():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(1000, 7)), columns=list("abcdefg"))
    frame["y"] = 1.5 * frame.abs().sum(axis=1) + random.logistic(size=1000) > 8.4
    with mock.patch.object(Suggestions, "measured", side_effect=lrcore.InputError("No room.")):
        app = suggested(frame)
    assert "They are untested" in app.text
    assert "2 weaker suggestions" in [each.label for each in app.expander]
    assert len(app.press("Accept all").workspace.settings.smooth) == 7


@pytest.mark.parametrize(
    ("sample", "cross"), [("churn", "support_calls × contract"), ("xor", "x × y")]
)
def test_a_first_visitor_can_watch_it_find_the_samples_cross(sample, cross):
    assert f"Cross {cross}" in start(sample=sample).go("features").press("Suggest").text
