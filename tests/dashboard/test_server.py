"""What is asked of Streamlit's server, and when. The browser tests see it done."""

from unittest import mock

import pytest

from lrcore.dashboard import ledger, retention, server
from lrcore.dashboard.upload import Upload
from lrcore.dashboard.visit import Visit
from lrcore.limits import KEEP_SETTING, SETTING
from tests.support import customers


@pytest.fixture
def runtime(monkeypatch):
    runtime = mock.Mock()
    runtime.stopped.get_loop().call_soon_threadsafe = lambda call: call()
    runtime.is_active_session = lambda session: session == "here"
    monkeypatch.setattr(server.runtime, "get_instance", lambda: runtime)
    return runtime


def test_a_session_that_has_come_back_is_not_closed(runtime):
    for session in ("here", "gone"):
        server.close(session)
    runtime.close_session.assert_called_once_with("gone")


@pytest.mark.parametrize(("keep", "pause"), [("", 10), ("5", 2.5)])
def test_downloads_age_at_every_sweep(runtime, monkeypatch, keep, pause):
    monkeypatch.setenv(KEEP_SETTING, keep)
    clock = mock.Mock(**{"sleep.side_effect": [None, None, SystemExit]})
    monkeypatch.setattr(retention, "time", clock)
    with pytest.raises(SystemExit):
        retention.Register()._sweep_forever()
    clock.sleep.assert_called_with(pause)
    assert runtime.media_file_mgr.remove_orphaned_files.call_count == 2


def test_small_visits_add_up_and_those_without_files_go_first(runtime, monkeypatch):
    monkeypatch.setenv(SETTING, "7")
    monkeypatch.setattr(ledger, "shared", ledger.Ledger())
    monkeypatch.setattr(retention.Register, "_sweep_forever", lambda _: None)
    register, visits = retention.Register(), [Visit() for _ in range(4)]
    visits[0].open_file(Upload("mine.csv", customers(30).to_csv().encode()))
    for visit, session in zip(visits, ("gone", "here", "gone", "gone"), strict=True):
        register.admit(visit, session)
    for now in (0, 10):
        register.sweep(now)
    assert [visit.is_released for visit in visits] == [False, False, True, False]
