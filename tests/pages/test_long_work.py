"""Work that takes a while: its progress, stopping it, and keeping what it gave."""

from functools import partial
from unittest import mock

import pytest
from streamlit.delta_generator import DeltaGenerator

import lrcore
from lrcore.dashboard import ledger, waiting
from lrcore.dashboard.jobs import MOST_SHELVED
from lrcore.dashboard.visit import Visit
from lrcore.errors import InputError
from lrcore.limits import budget
from lrcore.solvers.solve import Monitor
from tests.pages.driver import start
from tests.support import customers


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(waiting, "_PATIENCE", 0.1)
    monkeypatch.setattr(waiting, "_REFRESH", 0.05)


@pytest.fixture
def stopped():
    """Endless training, stopped at its first report of an iteration, and what that said."""
    app = start(customers()).configure(solver="gd", alpha=1e-6, iterations=10**6, tolerance=0)
    reports = []

    def report(_, share, text):
        if "iteration" in text:
            reports.append((share, text))
            app.workspace.actions["Stop"]()  # AppTest can't press a button while a page runs

    with mock.patch.object(DeltaGenerator, "progress", report):
        return app.go("train"), reports


def test_progress_is_reported_and_stop_keeps_it(stopped):
    app, reports = stopped
    share, text = reports[0]
    reached = int(text.removeprefix("Fitting: iteration ").replace(",", ""))
    assert share == pytest.approx(reached / 10**6)
    steps = len(app.open("History").table("loss")) - 1
    assert steps >= reached
    assert f"Stopped by you after {steps:,} iterations" in app.text
    assert "short of the optimum: raise alpha to 2" in app.text
    assert app.widget("Continue")
    assert b"training stopped, so not an optimum" in app.download("Weights (CSV)")
    assert f"results of iteration {steps:,}." in app.go("evaluate", "Loss by iteration").text
    assert app.charts["held-out loss"].traces[0]["x"][-1] == steps
    assert b"stopped early" in app.go("predict", "Export the model").download("Report")


def test_continue_takes_a_stopped_run_up_and_never_loses_it(stopped):
    app, _ = stopped
    before = app.open("History").table("loss")
    other = lrcore.fit(customers(), "y", solver="gd", iterations=1, penalty="ridge")
    other.trained.solution.stop = "stopped"  # as if before the penalty had been chosen again
    with mock.patch("lrcore.dashboard.results.fit_selection", return_value=other):
        assert app.press("Continue").table("loss").equals(before)

    def press_stop(_, share, text):
        if "iteration" in text and share * 10**6 > len(before):
            app.workspace.actions["Stop"]()

    with mock.patch.object(DeltaGenerator, "progress", press_stop):
        after = app.press("Continue").table("loss")
    assert len(after) > len(before)
    assert after[: len(before) - 1].equals(before[:-1])


@pytest.mark.parametrize(
    ("page", "view", "work", "answer"),
    [
        ("evaluate", None, "results.cross_validate", "Guessing"),
        ("explain", "Tests", "panels.term_tests.term_tests", "Each whole term"),
        ("predict", "Score a file", "panels.scoring._survey", "Scored 600 rows"),
    ],
)
def test_stop_leaves_no_partial_result_and_the_work_can_start_again(page, view, work, answer):
    app = start(customers()).configure(penalty="none").go("train")

    def until_stopped(*arguments):
        assert arguments[-1].interrupt.wait(30)
        return "half of it"

    def press_stop(*_):
        app.workspace.actions["Stop"]()

    with (
        mock.patch(f"lrcore.dashboard.{work}", until_stopped),
        mock.patch.object(DeltaGenerator, "progress", press_stop),
    ):
        app.go(page, view)
    for text in (app.text, app.run().text):
        assert "You stopped this" in text
        assert answer not in text
    if page == "evaluate":  # a report needs it, and so has its own
        assert b"was stopped" not in app.go("predict", "Export the model").download("Report")
    assert answer in app.go(page).press("Start again").text


def test_a_monitor_counts_the_steps_and_ends_them_once_stopped():
    monitor = Monitor()
    steps = monitor.over("abcd", "Spelling")
    assert (next(steps), next(steps), monitor.fraction, monitor.stage) == (*"ab", 0.25, "Spelling")
    monitor.interrupt.set()
    with pytest.raises(InputError, match="stopped"):
        next(steps)


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr("lrcore.dashboard.workspace._LARGE_VALUES", 0)
    monkeypatch.setattr(ledger, "shared", ledger.Ledger())
    return start(customers(200)).configure(penalty="ridge", strength=1).go("train").press("Train")


def is_trained(app, strength):
    return "Nothing is trained" not in app.configure(strength=strength).go("train").text


def test_moving_back_finds_a_large_model_and_its_evaluation_again(large):
    weights, verdict = large.download("Weights"), large.go("evaluate").text
    assert not is_trained(large, 2)
    assert large.press("Train").download("Weights") != weights
    large.go("evaluate")
    with mock.patch("lrcore.dashboard.jobs.Job._run", side_effect=AssertionError):
        assert is_trained(large, 1)
        assert (large.download("Weights"), large.go("evaluate").text) == (weights, verdict)
        assert is_trained(large, 2)


def test_earlier_models_are_few_and_give_way_to_work_that_needs_the_room(large):
    for strength in range(2, MOST_SHELVED + 3):
        large.configure(strength=strength).run().press("Train")
    assert [is_trained(large, strength) for strength in (2, 1)] == [True, False]
    ledger.shared.make_room(budget())
    assert not is_trained(large, 2)


def test_work_stops_when_its_table_is_replaced_or_released():
    visit = Visit()
    visit.open_sample("xor")
    for end in (partial(visit.open_sample, "wine"), visit.release):
        current = visit.workspace
        job = current.start("wait", None, lambda monitor: monitor.interrupt.wait(30))
        end()
        assert job.result() is True


def test_a_large_model_that_was_stopped_is_not_solved_again_for_its_charts(large):
    fit = lrcore.fit(customers(200), "y", penalty="ridge", strength=2, iterations=0)
    fit.trained.solution.stop = "stopped"
    with mock.patch("lrcore.dashboard.results.fit_selection", return_value=fit):
        large.configure(strength=2).run().press("Train")
    assert "which training was stopped before finding" in large.text
    assert "surface" not in large.charts
    assert "results of iteration 0." in large.go("evaluate").text
