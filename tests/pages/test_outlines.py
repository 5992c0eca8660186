"""The layout of the pages in the states that `test_look`'s walk through them doesn't reach."""

import io
import threading

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from streamlit.delta_generator import DeltaGenerator

import lrcore
from lrcore.cli import main
from lrcore.dashboard import waiting
from lrcore.dashboard.workspace import Workspace
from lrcore.publishing import folder
from tests.pages.driver import App
from tests.pages.outline import Outline
from tests.support import customers

NOT_LOADED = "was not loaded"


@pytest.fixture
def begin(request):
    """Starts a visit and its outline, which is checked against the file of the test's name."""

    def begin(data=None, **query):
        app = App(query.pop("expected", ()), query)
        outline = Outline(request.node.name.removeprefix("test_"), app)
        app.run()
        return (app if data is None else app.upload("Upload your table", data)), outline

    return begin


def mixed(rows=300):
    """With a date, a list, a flag, blanks and a column of whole numbers."""
    frame = customers(rows)
    frame["day"] = [f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}" for n in range(rows)]
    frame["contact"] = np.resize(["mail", "mail;phone", "phone;post", "post", "phone"], rows)
    frame["visits"] = frame.index % 7
    frame.loc[::9, "spend"] = None
    return frame[[*frame.columns.drop("y"), "y"]]


def test_samples_and_projects(begin):
    app, outline = begin(sample="wine")
    outline.add("A sample with a one-hot target")
    app.set("Title", "Wines").set("Notes", "From Piedmont").press("Undo")
    outline.add("A title, and a step to redo", "sidebar", "subheader", "toast", "distribute")
    app.open("Study design")
    outline.add("A one-hot target has no trials", '"Trials"')
    app.set("Or try a sample", "gender-interest").go("features")
    outline.add("A small matrix of crosses only", "main")
    app.go("train", "Formulas")
    outline.add("Two categories, separated on purpose", '"ending"', '"decision"', "Formulas")
    outline.check()


def test_reading_files(begin):
    app, outline = begin(expected=[NOT_LOADED, "can't be scored"])
    app.upload("Upload your table", b"a,b\n1,2\n3,4,5\n6,7\n")
    outline.add("A refused file", "error", "Say how", "Keep the open")
    app.set("Lines to skip", 1)
    outline.add("Read another way", "Say how")
    with pd.ExcelWriter(workbook := io.BytesIO()) as sheets:
        for name in ("Old", "New"):
            customers(60).to_excel(sheets, sheet_name=name, index=False)
    app.upload("Upload your table", workbook.getvalue())
    outline.add("A workbook", "How the file")
    app.upload("Upload your table", customers(60).to_parquet())
    outline.add("A file with its own types", "How the file")
    text = "A title\n\n" + customers(60).to_csv(sep=";", decimal=",", index=False)
    app.upload("Upload your table", text.encode())
    outline.add("Decimal commas under a title", "How the file")
    app.go("predict").upload("File to score", customers(20).assign(plan="new"))
    app.set("Give reasons", True)
    outline.add("A file to score, with notes and reasons", "tabs")
    app.upload("File to score", b"a,b\n1,2\n")
    outline.add("One that can't be scored", "tabs")
    outline.check()


def test_preparing(begin):
    app, outline = begin(mixed(), expected=["continuous"])
    outline.add("Columns of each kind", "data_editor")
    app.open("Prepare")
    for name in ("plan", "age", "day"):
        app.set("In the column", name)
        outline.add(f"Keeping rows by {name}", "tabs")
    app.set("What to do", "merge").set("In the column", "plan")
    outline.add("Merging", "tabs")
    app.set("Levels to merge", ["plus", "pro"])
    outline.add("Ready to merge", "tabs")
    app.press("Merge").set("What to do", "missing_codes").set("In the column", "age")
    outline.add("Codes for missing, and a step to undo", "tabs")
    app.configure(where={"region": ["north"]}).set("Target", "age")
    outline.add("A target that needs a cut", "border=True", '"in-view"')
    app.set("Cut in two at", 45.0)
    outline.add("Cut", "border=True", "**Target**")
    app.configure(cut=None, target="age").go("train")
    outline.add("Another page, without the cut", "main")
    outline.check()


def test_shapes_and_crosses(begin):
    app, outline = begin(mixed())
    app.configure(kinds={"day": "days"}, binned={"age": [30, 50]}, smooth=["spend", "day"])
    app.go("features", "Curves and ranges").set("Number", "age")
    outline.add("Ranges and curves", "border=True", "tabs")
    app.configure(crosses=[("visits", "age"), ("plan", "region", "visits")]).open("Crosses")
    outline.add("Wide crosses", "tabs")
    app.configure(crosses=[], kinds={"contact": "list"}, monotone={"spend": "decreasing"})
    app.go("explain", "Curves")
    outline.add("Curves side by side", "tabs")
    app.open("What if")
    outline.add("A date, a list and ranges to set", "what-if")
    app.go("train", "Formulas").set("First feature", "day").set("Second feature", "visits")
    outline.add("A date against a few values, and a direction", '"decision"', "Formulas")
    outline.check()


def test_suggestions(begin):
    frame, random = customers(500).drop(columns="spend"), np.random.default_rng(3)
    score = np.abs(frame.age - 45) / 4 - 4 + 4 * ((frame.plan == "pro") ^ (frame.region == "south"))
    app, outline = begin(frame.assign(y=np.where(score > random.logistic(size=500), "yes", "no")))
    app.go("features").press("Suggest").open("Picture")
    outline.add("Found", "main")
    app.press("Accept all")
    outline.add("All accepted", "success")
    app.go("explain", "One column").set("Column", "plan")
    outline.add("A category, split by its partner", "tabs")
    outline.check()


def test_training(begin):
    app, outline = begin(customers(300), expected=["Diverged"])
    app.go("train", "Formulas").set("Solver", "gd").set("Iterations", 5)
    outline.add("Gradient descent, cut short", "main")
    app.go("predict", "Export the model")
    outline.add("Its exports say so", "tabs")
    app.go("train").set("Iterations", 200).set("Earlier runs", True).set("Surface over", "age")
    outline.add("Earlier runs, and two weights", '"stage"')
    app.workspace.show(replay=2, overlay=False, against="seconds")
    app.run()
    outline.add("Against seconds, and a step of many weights", '"history"', "dialog")
    app.workspace.show(against="iteration")
    app.set("Penalty", "ridge").set("Strength", 1e4).set("Alpha", 100.0)
    outline.add("Diverged under ridge", '"ending"', "Strength", '"history"', "Formulas")
    app.configure(solver="newton", penalty="lasso", strength=None, max_weights=2).run()
    outline.add("The lasso", "main")
    app.configure(penalty="none").workspace.show(replay=0)
    app.run()
    outline.add("Newton's step of many weights", "dialog")
    app.configure(penalty="lasso").go("explain", "Tests")
    outline.add("No intervals", "columns [3, 2]", "tabs")
    outline.check()


def test_a_lesson(begin):
    app, outline = begin(lesson="newton")
    app.go("train")
    outline.add("Open", '"lesson"')
    app.workspace.show(replay=0)
    app.run()
    outline.add("A step of gradient descent", "dialog")
    app.press("Use Newton").workspace.show(replay=0)
    app.run()
    outline.add("Done, and a step of Newton's", '"lesson"', "dialog")
    outline.check()


def test_evaluating(begin):
    frame = customers(300).assign(patient=lambda frame: "p" + (frame.index // 3).astype(str))
    app, outline = begin(frame)
    app.configure(target="y", features=["age", "plan"]).go("evaluate")
    for way in ("group", "order", "test"):
        app.set("Hold rows out", way)
        outline.add(f"Held out by {way}", "main")
    app.upload("Test file", customers(40).query("y == 'no'")).open("Lift")
    outline.add("A test file of one class", "main")
    app.set("Hold rows out", "random").configure(cluster="patient", prevalence=0.07)
    app.open("Compare runs")
    outline.add("Two runs", "tabs")
    app.go("explain", "Tests")
    outline.add("Tests under a design", "tabs")
    app.go("data", "Study design")
    outline.add("The design", "By the study", "tabs")
    app.upload(
        "Upload your table", customers(300).assign(patient=[f"P{n // 6}" for n in range(300)])
    )
    app.configure(target="y").go("evaluate")
    outline.add("A column that looks like an ID", ":material/group:", "Hold out by/..")
    outline.check()


def test_a_large_model(begin, monkeypatch):
    monkeypatch.setattr(Workspace, "is_large", True)
    monkeypatch.setattr("lrcore.dashboard.panels.exports.is_too_wide_to_list", lambda _: True)
    frame = customers(300).assign(shop=lambda frame: "s" + (frame.index % 45).astype(str))
    app, outline = begin(frame)
    app.configure(target="y", penalty="ridge", strength=1).go("explain")
    outline.add("Waiting", "main")
    app.press("Train")
    outline.add("A table to ask for", "Build the table")
    app.press("Build the table")
    outline.add("A long table", "border=False")
    app.open("Coefficients")
    outline.add("Many weights", "tabs")
    app.go("predict", "Export the model")
    outline.add("A query that joins them", "tabs")
    app.configure(strength=2).go("train").press("Train").go("evaluate", "Compare runs")
    outline.add("Another run to score", "Score the other")
    outline.check()


def test_a_saved_model(begin):
    saved = lrcore.fit(customers(100), "y").model.to_json().encode()
    app, outline = begin(customers(100).drop(columns="spend"))
    app.upload("Model file", saved, "old.json")
    outline.add("Settings that don't all fit", 'vertical_alignment="center"', "toast")
    app.press("Dismiss").go("predict").upload("Saved model", saved, "old.json")
    outline.add("In place of the current one", "main")
    app.open("Export the model")
    outline.add("Its exports", "tabs")
    app.open("Publish")
    outline.add("It can't be published", "tabs")
    app.set("What to publish", "With the data")
    outline.add("The table can", "tabs")
    outline.check()


def test_a_published_model(tmp_path):
    customers(400).to_csv(table := tmp_path / "mine.csv", index=False)
    command = [
        "publish",
        str(table),
        str(tmp_path / "app"),
        "--target",
        "y",
        "--title",
        "Who stays",
    ]
    assert CliRunner().invoke(main, command).exit_code == 0
    app = App((), {}, tmp_path / "app" / folder.ENTRY)
    outline = Outline("a_published_model", app)
    app.run()
    outline.add("Explain")
    app.open("One column")
    outline.add("One column", '"Column"')
    for page in ("evaluate", "predict"):
        app.go_to(page)
        outline.add(page.title(), "main")
    outline.check()


def test_waiting(begin, monkeypatch):
    fit, drawn = lrcore.fit(customers(100), "y", iterations=2), threading.Event()

    def train(selection, monitor, like):
        monitor.solution = fit.trained.solution
        assert drawn.wait(30)
        return fit

    def draw(*arguments, **options):
        drawn.set()

    monkeypatch.setattr(waiting, "_PATIENCE", 0)
    monkeypatch.setattr(DeltaGenerator, "vega_lite_chart", draw)
    monkeypatch.setattr("lrcore.dashboard.results.fit_selection", train)
    app, outline = begin(customers(100))
    app.go("train")
    outline.add("Training", '"Stop"', "height=380", with_progress=True)
    outline.check()
