"""Publishing from the page, and the published apps' pages, without a browser."""

import io
import json
import zipfile
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest

import lrcore
from lrcore.codebook import Codebook
from lrcore.publishing import folder
from tests.pages.driver import App, start
from tests.support import customers


def link_of(app):
    return dict(parse_qsl(urlsplit(app.sidebar.code[0].value).query))


def visit(published, page=None, expected=(), **query):
    app = App(expected, query, published / folder.ENTRY).run()
    return app.go_to(page) if page else app


def test_the_download_is_the_commands_folder(publish):
    app = start(frame := customers(200)).go("predict", "Publish")
    assert "Nothing else: no row" in app.text
    archive = zipfile.ZipFile(io.BytesIO(app.download("App to publish")))
    published, _ = publish(frame)
    files = {p.relative_to(published).as_posix(): p for p in published.rglob("*") if p.is_file()}
    assert set(archive.namelist()) == set(files)
    assert archive.read(folder.MODEL) == files[folder.MODEL].read_bytes()
    assert json.loads(archive.read(folder.SHOWCASE)) == json.loads(
        files[folder.SHOWCASE].read_bytes()
    )

    app.set("What to publish", "With the data")
    assert "The whole of mine.csv" in app.text
    assert folder.PROJECT in zipfile.ZipFile(io.BytesIO(app.download("App to publish"))).namelist()
    app.go("data").upload("Upload your table", customers(100)).go("predict", "Publish")
    assert app.widget("What to publish").value == "Model only"


def test_a_refusal_takes_the_place_of_the_download():
    app = start(customers(9), expected=["Separation"]).go("predict", "Publish")
    assert "would give them away" in app.text
    assert not app.main.download_button


@pytest.mark.parametrize("classes", [2, 3])
def test_a_model_only_app_gives_the_authors_numbers(publish, classes):
    frame = customers(400, classes)
    published, _ = publish(frame, "--target", "y", "--title", "Who stays", "--notes", "*Read* me")
    model = lrcore.fit(frame, "y").model
    app = visit(published)
    assert "Who stays" in app.text
    assert app.get("text")[0].value == "*Read* me"
    assert {"importance", "forest"} == app.charts.keys()
    assert "profile" in app.open("One column").charts

    auc = lrcore.evaluate(frame, "y").metrics.loc["auc", "value"]
    assert app.go_to("evaluate").metrics["AUC"] == f"{auc:.3f}"

    app.go_to("what-if").set("age", 70.0).set("spend", 10.0).set("plan", "pro")
    row = pd.DataFrame([{"age": 70, "spend": 10, "plan": "pro", "region": "north"}])
    ((title, value),) = app.metrics.items()
    assert value == f"{model.predict_proba(row)[title.split(' = ')[1]][0]:.1%}"
    assert visit(published, "what-if", **link_of(app)).metrics == app.metrics
    assert visit(published, "what-if").metrics != app.metrics

    app.go_to("predict").upload("File to score", rows := customers(30, seed=5))
    if classes == 2:
        app.set("Threshold", 0.2)
        model = model.with_threshold(0.2)
        assert visit(published, "predict", **link_of(app)).widget("Threshold").value == 0.2
    scored = pd.read_csv(io.BytesIO(app.download("Scored file")))
    assert list(scored["prediction"]) == list(model.predict(rows))


def test_the_authors_labels_go_along_but_not_those_of_what_is_withheld(publish, tmp_path):
    frame = customers(300).assign(member=lambda rows: rows.index % 2, unused=1)
    frame.loc[0, "plan"] = "rare"
    labels = {"age": "Age, years", "plan=basic": "Starter", "y=yes": "Stayed", "member=0": "Guest"}
    labels |= {"plan=rare": "secret level", "unused": "secret column"}
    author = start(frame)
    author.workspace.relabel(Codebook(labels=labels, per={"age": 5}))
    (tmp_path / "mine.lrcore").write_bytes(author.run().download("Save project"))
    published, _ = publish(tmp_path / "mine.lrcore")
    assert "secret" not in (published / folder.SHOWCASE).read_text("utf-8")
    app = visit(published)
    assert "Each extra 5 years of Age multiplies the odds of y = Stayed" in app.text
    assert "Starter" in app.go_to("what-if").widget("plan").options
    assert app.widget("Age, years").value == frame["age"].quantile(0.5, "lower")
    assert "member = Guest" in str(app.get("plotly_chart")[0].proto.spec)


def test_a_damaged_link_to_a_model_only_app(publish):
    published, _ = publish(customers(100), "--target", "y")
    usual = visit(published, "what-if").metrics
    for query in ({"view": "{"}, {"threshold": "2"}):
        app = visit(published, expected=["damaged"], **query)
        assert len(app.errors) == 1
        assert app.go_to("what-if").metrics == usual
    assert visit(published, "what-if", view='{"what_if": {"number:age": "old"}}').metrics == usual


def test_links_to_an_app_with_its_data_carry_the_reading_too(publish, monkeypatch):
    frame = customers(200)
    flags = ["--target", "y", "--decimal", ".", "--title", "Who stays", "--with-data"]
    monkeypatch.setattr(folder, "APP", publish(frame, *flags)[0])
    app = start()
    assert (app.workspace.project.title, len(app.workspace.table)) == ("Who stays", 200)
    app.set("Decimal mark", "Automatic (point: 1,234.5)").set("Dates", "day first")
    query = link_of(app.configure(penalty="ridge").run())
    assert "sample" not in query
    again = start(**query).workspace
    assert (again.project.reading, again.settings) == (
        app.workspace.project.reading,
        app.workspace.settings,
    )
    assert (again.project.reading.decimal, again.project.title) == (None, "Who stays")
    assert start().workspace.settings.penalty == "auto"
    assert not app.upload("Upload your table", customers(50)).sidebar.code


def test_a_link_to_a_sample_carries_the_reading():
    app = start(sample="xor").set("Lines to skip", 1)
    again = start(**link_of(app)).workspace
    assert again.project.reading.skip_rows == 1
    assert again.settings == app.workspace.settings
    assert start(sample="xor", reading='{"delimiter": "ab"}', expected=["damaged"]).errors
