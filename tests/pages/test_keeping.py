"""Undo, and saving and opening a project, on the pages."""

import pytest

from lrcore.dashboard import ledger, project_file
from lrcore.dashboard.history import MOST_STEPS
from lrcore.dashboard.launch import FILE_SETTING
from lrcore.limits import SETTING, budget
from tests.pages.driver import start
from tests.support import DATA, customers

FRAME = customers(120)
PROJECT = DATA / "project-1" / "customers.lrcore"


def labels(app):
    return [button.label for button in app.sidebar.button]


def test_every_action_is_one_step_back_and_forward():
    app = start()
    actions = [
        lambda: app.upload("Upload your table", FRAME),
        lambda: app.set("Positive class", "no"),
        lambda: app.set("Decimal mark", "point: 1,234.5"),
        lambda: app.set("Title", "Mine"),
        lambda: app.go("evaluate").set("Threshold", 0.3),
        lambda: app.set("Cost of a miss", 3),
        lambda: app.go("data").upload("Open a project", PROJECT.read_bytes()),
        lambda: app.set("Or try a sample", "xor"),
    ]
    assert "Undo" not in labels(app)
    states = [app.workspace.project, *(action().workspace.project for action in actions)]
    assert [app.press("Undo").workspace.project for _ in actions] == states[-2::-1]
    assert "Undo" not in labels(app)
    assert [app.press("Redo").workspace.project for _ in actions] == states[1:]
    assert "Redo" not in labels(app)


def test_undo_says_what_it_undid_and_a_new_change_ends_redo():
    app = start(FRAME).set("Positive class", "no").press("Undo")
    assert "Undone: the change of positive." in app.text
    assert "Undone: opening mine.csv in place of churn.csv." in app.press("Undo").text
    assert "Redo" not in labels(app.press("Redo").set("Target", "plan"))
    assert app.press("Undo").widget("Positive class").value == "yes"


def test_the_history_is_bounded_in_steps_and_in_bytes(monkeypatch):
    visit = start(FRAME).session_state["visit"]
    for step in range(MOST_STEPS + 5):
        visit.workspace.set_threshold(step / 1000)
        visit.record()
    assert visit.history.neighbour(-MOST_STEPS).threshold == 0.004
    assert not visit.history.neighbour(-MOST_STEPS - 1)
    monkeypatch.setenv(SETTING, "8")
    app = start()
    for name in "abcd":
        app.upload("Upload your table", customers(15_000), name)  # two come to nearly 1 MB
    assert app.press("Undo").press("Undo").workspace.upload.name == "b"
    assert "The server no longer has a:" in app.press("Undo").text


def test_a_replaced_file_gives_way_to_other_work_but_its_settings_stay(monkeypatch):
    monkeypatch.setattr(ledger, "shared", ledger.Ledger())
    app = start(FRAME).set("Positive class", "no")
    work = app.workspace.project
    app.upload("Upload your table", customers(), "other.csv")
    ledger.shared.make_room(budget())
    assert "The server no longer has mine.csv" in app.press("Undo").text
    assert app.upload("Upload your table", FRAME).workspace.project == work
    assert app.press("Undo").workspace.upload.name == "other.csv"


def test_a_saved_project_opens_in_another_visit():
    app = start(FRAME).set("Positive class", "no").set("Title", "*Mine*")
    app.set("Notes", "# a\n![b](c)")
    saved = app.go("evaluate").set("Threshold", 0.3).download("Save project")
    other = start(saved)
    assert other.workspace.project == app.workspace.project
    assert other.subheader[0].value == "`*Mine*`"
    assert other.get("text")[0].value == "# a\n![b](c)"
    assert other.go("train").download("Model") == app.go("train").download("Model")


def test_a_projects_settings_apply_to_another_table_as_far_as_they_fit():
    app = start(FRAME.drop(columns="spend").replace({"plus": "gold", "pro": "gold"}))
    app.set("Title", "Next year").upload("Model file", PROJECT.read_bytes())
    assert "don't fit this table: features spend" in app.go("train").text
    assert "Converged" in app.text
    assert (app.workspace.settings.crosses, app.workspace.threshold) == ((("age", "plan"),), 0.3)
    assert "don't fit" not in app.press("Dismiss").text


def test_the_app_opens_the_file_that_it_was_given(monkeypatch, tmp_path):
    monkeypatch.setenv(FILE_SETTING, str(PROJECT))
    assert start().workspace.project.title == "Who stays?"
    assert start(sample="xor").workspace.upload.sample == "xor"
    monkeypatch.setenv(FILE_SETTING, str(path := tmp_path / "plain.csv"))
    assert "Can't open" in start(expected=["plain.csv", "Can't open"]).errors[0]
    FRAME.to_csv(path, index=False)
    assert "120 rows" in start().text
    path.write_text("a,b\n1,2\n3,4,5\n" + "6,7\n8,9\n" * 20)
    assert "40 rows" in start(expected=["was not loaded"]).set("Lines to skip", 3).text


def test_a_download_that_fails_is_explained_and_leaves_no_data_in_the_log(monkeypatch, caplog):
    app = start(FRAME.rename(columns={"y": "secret"}))
    monkeypatch.setattr(project_file, "write", lambda _, project: {}[project.settings.target])
    with pytest.raises(RuntimeError) as raised:
        app.download("Save project")
    assert raised.value.__context__ is None
    assert "KeyError" in caplog.text
    assert "secret" not in caplog.text + str(raised.value)
    with app.expecting("This file could not be made"):
        app.run()
    assert not app.run().errors
