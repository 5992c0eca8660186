"""A tab that comes back, with a stand-in for the browser and a clock in the test's hands."""

import gc
import weakref
from dataclasses import dataclass, field

import pytest
import streamlit as st

from lrcore.dashboard import ledger, retention, server, tab
from lrcore.dashboard.launch import FILE_SETTING
from lrcore.errors import InputError
from lrcore.limits import KEEP_SETTING, MB, SETTING, keep_seconds
from tests.pages.driver import start
from tests.pages.outline import Outline
from tests.support import DATA, customers

FRAME = customers(120)
LOST = "The server no longer has mine.csv"


@dataclass
class Browser:
    """Each tab is a dict of what it has stored. The latest page to load is the one in front."""

    storage: dict = field(default_factory=dict)
    sessions: list = field(default_factory=list)
    connected: set = field(default_factory=set)
    closed: set = field(default_factory=set)
    arrival: str = "linked"

    def load(self, storage=None, arrival="returned", **query):
        self.storage, self.arrival = {} if storage is None else storage, arrival
        return start(**query)

    def reload(self, **options):
        self.connected.clear()
        return self.load(self.storage, **options)

    def session_id(self):
        if "id" not in st.session_state:
            st.session_state["id"] = name = f"session {len(self.sessions)}"
            self.sessions.append(name)
            self.connected.add(name)
        return st.session_state["id"]

    def receive(self, pages, keep=None, question=None):
        if question:
            st.session_state[tab._ANSWER] = self.storage | {"arrival": self.arrival}
            st.rerun()
        self.storage["kept"] = keep


def restart(monkeypatch):
    monkeypatch.setattr(retention.Register, "_sweep_forever", lambda _: None)
    monkeypatch.setattr(retention, "shared", retention.Register())
    monkeypatch.setattr(ledger, "shared", ledger.Ledger())


@pytest.fixture
def browser(monkeypatch):
    restart(monkeypatch)
    browser = Browser()
    monkeypatch.setattr(tab, "is_there", lambda: True)
    monkeypatch.setattr(tab, "_send", browser.receive)
    monkeypatch.setattr(server, "session_id", browser.session_id)
    monkeypatch.setattr(server, "is_connected", browser.connected.__contains__)
    monkeypatch.setattr(server, "close", browser.closed.add)
    monkeypatch.setattr(server, "age_downloads", lambda: None)
    return browser


@pytest.fixture
def app(browser):
    app = browser.load().upload("Upload your table", FRAME)
    return app.set("Decimal mark", "point: 1,234.5").set("Positive class", "no")


def leave(browser, seconds):
    browser.connected.clear()
    for now in (1000, 1000 + seconds):
        retention.shared.sweep(now)


def test_a_reload_takes_the_visit_over_and_a_new_tab_sees_nothing_of_it(browser, app):
    again = browser.reload()
    assert again.workspace is app.workspace
    assert browser.closed == {"session 0"}
    assert again.press("Undo").widget("Positive class").value == "yes"
    assert str(FRAME.spend[0]) not in browser.storage["kept"]
    for kept in (None, '{"secret": "guess"}', "{"):
        assert browser.load({"kept": kept}).workspace.upload.sample == "churn"
        assert "guess" not in browser.storage["kept"]


def test_a_tab_whose_project_cannot_be_read_is_told_once(browser):
    browser.storage = {"kept": '{"projects": ["1"]}'}
    assert start(expected=["earlier settings are lost"]).errors
    assert browser.reload().workspace.upload.sample == "churn"


@pytest.mark.journey
def test_no_page_holds_on_to_a_table_that_was_forgotten(app):
    app.configure(crosses=[("age", "plan")], smooth=["spend"]).visit_everything()
    current = app.workspace
    kept = list(map(weakref.ref, [current.upload, current.table, current.selection.cases]))
    del current
    app.session_state["visit"].release()  # and no run follows, as when a visitor has left
    gc.collect()
    assert [each() for each in kept] == [None] * 3


def test_a_duplicate_goes_its_own_way_until_the_data_is_forgotten(browser, app):
    twin, other = (browser.load(dict(browser.storage)) for _ in range(2))
    assert twin.workspace.project == app.workspace.project
    assert twin.press("Undo").widget("Positive class").value == "yes"
    assert app.run().widget("Positive class").value == "no"
    other.upload("Upload your table", customers(), "other.csv")
    kept = [weakref.ref(app.workspace.upload), weakref.ref(app.workspace.table)]
    app.press("Forget my data")
    gc.collect()
    assert [each() for each in kept] == [None, None]
    assert "mine" not in browser.storage["kept"]
    assert not app.sidebar.button
    assert twin.workspace is None
    assert other.run().workspace.upload.name == "other.csv"


def test_a_visit_is_kept_for_its_time_and_no_longer(browser, app):
    retention.shared.sweep(-5000)  # it is there, however long it idles
    leave(browser, 1799)
    assert browser.closed == {"session 0"}
    assert browser.reload().workspace is app.workspace
    table = weakref.ref(app.workspace.table)
    leave(browser, 1800)
    assert table() is None
    assert LOST in browser.reload().text


def test_the_time_can_be_chosen(monkeypatch):
    monkeypatch.setenv(KEEP_SETTING, "60")
    assert "up to 1 minute after" in start(FRAME).text
    for wrong in ("0", "soon"):
        monkeypatch.setenv(KEEP_SETTING, wrong)
        with pytest.raises(InputError, match="whole number of seconds"):
            keep_seconds()


def test_only_a_visitor_who_has_gone_gives_way_to_work_that_needs_it(browser, app, monkeypatch):
    monkeypatch.setenv(SETTING, "100")
    ledger.shared.hold(app.workspace, 60 * MB)
    browser.connected.clear()
    retention.shared.sweep(0)  # it may be reloading
    assert not ledger.shared.has_room(50 * MB)
    retention.shared.sweep(10)
    assert ledger.shared.has_room(50 * MB)
    with ledger.shared.reserve("This", 30 * MB):
        assert browser.reload().workspace is app.workspace
    assert not ledger.shared.has_room(50 * MB)
    leave(browser, 10)
    with ledger.shared.reserve("This", 50 * MB):
        assert LOST in browser.reload().text


def test_after_a_restart_the_same_file_brings_everything_back(browser, app, monkeypatch):
    project = app.set("Title", "Mine").workspace.project
    restart(monkeypatch)
    browser.reload()
    again = browser.reload().go("train")
    assert (LOST in again.text, "churn" in again.text) == (True, False)
    again.upload("Upload your table", customers(), "a slip.csv")
    assert LOST in again.text
    again.go("data").upload("Upload your table", FRAME, "renamed.csv")
    assert again.workspace.project.changed(source=project.source) == project
    assert LOST not in again.text


@pytest.mark.parametrize(("button", "positive"), [("Apply them", "no"), ("Discard them", "yes")])
def test_lost_settings_can_go_onto_another_table(browser, app, monkeypatch, button, positive):
    restart(monkeypatch)
    again = browser.reload().upload("Upload your table", customers())
    assert again.press(button).widget("Positive class").value == positive
    assert LOST not in again.text


@pytest.mark.parametrize("file", ["", str(DATA / "project-1" / "customers.lrcore")])
def test_work_on_a_table_that_the_app_has_itself_needs_no_upload(browser, monkeypatch, file):
    monkeypatch.setenv(FILE_SETTING, file)
    app = browser.load() if file else browser.load().set("Or try a sample", "xor")
    project = app.set("Title", "Mine").workspace.project
    restart(monkeypatch)
    assert browser.reload().workspace.project == project


@pytest.mark.parametrize("restarts", [False, True])
def test_a_link_opens_once_and_a_reload_of_it_keeps_later_work(browser, monkeypatch, restarts):
    def title(**options):
        if restarts:
            restart(monkeypatch)
        again = browser.reload(**options)
        found = again.workspace.project.title
        again.set("Title", "Mine")
        return found

    browser.load(sample="xor").set("Title", "Mine")
    assert [title(sample="xor"), title(), title(sample="xor")] == ["Mine"] * 3
    assert [title(sample="xor", arrival="linked"), title(sample="penguins")] == ["", ""]


def test_a_frame_goes_back_to_its_page(browser, app):
    app.go("features")
    assert browser.reload(arrival="framed").title[0].value == "Features"
    assert browser.reload().title[0].value == "Data"


def test_a_browser_that_stores_nothing_is_told_so(browser):
    app = browser.load({"lasts": False}).upload("Upload your table", FRAME)
    assert "save a project before you reload" in app.text


def test_the_outline_of_lost_work(browser, app, monkeypatch):
    restart(monkeypatch)
    outline = Outline("lost_work", again := browser.reload())
    again.run()
    outline.add("In place of any page", "main")
    again.upload("Upload your table", customers(50))
    outline.add("Above another table", "no longer has/..")
    outline.check()


def test_a_tab_that_sends_nonsense_is_taken_for_a_new_one(browser):
    assert browser.load({"kept": "{"}).workspace.upload.sample == "churn"
