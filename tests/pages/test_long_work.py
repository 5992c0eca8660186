"""Work that takes a while: its progress, stopping it, and letting go of a departed visitor."""

import threading
from itertools import count
from types import SimpleNamespace
from unittest import mock

import pytest
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lrcore.dashboard import expiry
from tests.pages.driver import start
from tests.support import customers


@pytest.fixture
def stopped():
    """Endless training, stopped at its second report of progress, and what those reports said."""
    app = start(customers()).configure(solver="gd", alpha=1e-6, iterations=10**6, tolerance=0)
    reports = []

    def report(_, share, text):
        reports.append((share, text))
        if len(reports) == 2:
            app.workspace.actions["Stop"]()  # AppTest can't press a button while a page runs

    with mock.patch.object(DeltaGenerator, "progress", report):
        return app.go("train"), reports


def test_progress_is_reported_and_stop_keeps_it(stopped):
    app, reports = stopped
    share, text = reports[1]
    reached = int(text.removeprefix("Fitting: iteration ").replace(",", ""))
    assert share == pytest.approx((reached + 1) / 10**6)
    steps = len(app.open("History").table("loss")) - 1
    assert steps >= reached
    assert f"Stopped by you after {steps:,} iterations" in app.text
    assert app.widget("Train again")
    assert "Training was stopped early" in app.go("evaluate").text
    assert b"stopped early" in app.go("predict", "Export the model").download("Report")


def test_a_visitors_data_is_released_once_they_have_been_gone_for_the_whole_wait(monkeypatch):
    patience, waits, released = (
        st.get_option("server.disconnectedSessionTTL"),
        [],
        threading.Event(),
    )
    checks = count(1)
    server = SimpleNamespace(is_active_session=lambda _: next(checks) in (1, 4))
    monkeypatch.setattr(expiry, "get_script_run_ctx", lambda: SimpleNamespace(session_id="a"))
    monkeypatch.setattr(expiry, "runtime", mock.Mock(get_instance=lambda: server))
    monkeypatch.setattr(expiry, "time", SimpleNamespace(sleep=waits.append))
    expiry.on_expiry(released.set)
    assert released.wait(10)
    assert patience < sum(waits[4:]) <= 1.25 * patience
