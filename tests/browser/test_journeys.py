"""Newcomers' ways through the app: on made-up tables, and on the public ones."""

import re
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import lrcore
from tests.support import SHARED, customers

REAL = SHARED / "real"


@pytest.mark.parametrize(
    ("training", "new", "target", "driver"),
    [
        (None, None, "y", "age"),
        pytest.param(
            "Telco-Customer-Churn.csv",
            "Telco-Customer-Churn.csv",
            "Churn",
            "tenure",
            marks=pytest.mark.shared,
        ),
        pytest.param(
            "titanic_train.csv",
            "titanic_test.csv",
            "Survived",
            "Sex = female",
            marks=pytest.mark.shared,
        ),
    ],
)
@pytest.mark.journey
def test_an_analyst(visit, saved, tmp_path, training, new, target, driver):
    training = REAL / training if training else saved(customers())
    new = REAL / new if new else saved(customers(50, seed=1).drop(columns="y"), "new.csv")
    visitor = visit()
    visitor.upload(training)
    expect(visitor.sidebar).to_contain_text(f"{target} = ")
    visitor.go("Explain")
    expect(visitor.main.get_by_role("listitem").filter(has_text=driver).first).to_contain_text(
        "multiplies the odds"
    )

    visitor.go("Evaluate")
    held_out = lrcore.evaluate(training, target)
    visitor.says("the model beats guessing")
    visitor.says(f"{held_out.metrics['value']['auc']:.3f}")
    visitor.type("Cost of a miss", "5")
    threshold = held_out.curves.best_threshold(1, 5)
    visitor.press("Use the cheapest")

    visitor.go("Predict")
    visitor.upload(new, "File to score")
    visitor.open("Give reasons")
    scored = pd.read_csv(visitor.download("Scored file (CSV)"), dtype={"prediction": "str"})
    assert (
        scored["prediction"].tolist()
        == lrcore.fit(training, target).model.with_threshold(threshold).predict(new).tolist()
    )
    assert scored["reason_1"].notna().mean() > 0.5

    visitor.open("Export the model")
    assert lrcore.load(visitor.download("Model (JSON)")).threshold == threshold
    report = tmp_path / "report.html"
    report.write_bytes(visitor.download("Report (HTML)").read_bytes())
    visitor.context.set_offline(True)
    visitor.page.goto(report.as_uri())
    expect(visitor.page.locator("h1")).to_contain_text(f"Predicting {target}")
    charts = report.read_text(encoding="utf-8").count('class="plotly-graph-div"')
    assert charts >= 9
    expect(visitor.page.locator(".js-plotly-plot .main-svg:first-child")).to_have_count(charts)


@pytest.mark.parametrize(("width", "colours"), [(1366, "light"), (390, "dark")])
@pytest.mark.journey
def test_a_student(visit, width, colours):
    screen = {"viewport": {"width": width, "height": 900}, "color_scheme": colours}
    visitor = visit("features?sample=gender-interest", **screen)
    visitor.says("5 × 8 matrix")
    visitor.open("One-hot vectors")
    expect(visitor.main.locator("th", has_text="性别=男")).to_have_count(1)

    visitor = visit("train?sample=xor", **screen)
    visitor.says(re.compile(r"accuracy [45]\d"))
    visitor.go("Features")
    visitor.press("Suggest")
    visitor.press("Accept all")
    visitor.says("1 cross")
    visitor.go("Train")
    visitor.says(re.compile(r"accuracy 9\d"))

    visitor = visit("train", **screen)
    visitor.says("Converged in 6 iterations")
    visitor.press("Gradient descent")
    with visitor.expecting("Diverged"):
        visitor.slide("Alpha (learning rate)", "End")
    visitor.press(re.compile("Set alpha to"))
    expect(visitor.main).not_to_contain_text("Diverged")
    visitor.open("Earlier runs")
    visitor.says("Run 1: Newton")
    visitor.open("Formulas")
    visitor.says("goes downhill by the learning rate")
    assert visitor.main.evaluate("main => main.scrollWidth <= main.clientWidth")


def access_requests(rows=6000):
    """Small integer codes, which look like numbers, and an interaction between two of them."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {name: random.integers(1, 9, rows) for name in ("team", "resource", "site")}
    )
    odds = random.normal(0, 1.5, (9, 9))[frame.team, frame.resource]
    return frame.assign(ACTION=(odds + random.logistic(size=rows) > 0) * 1)


@pytest.mark.parametrize(
    "name", [None, pytest.param("amazon_access_train.csv", marks=pytest.mark.shared)]
)
@pytest.mark.journey
def test_an_engineer(visit, saved, name):
    path, visitor = REAL / name if name else saved(access_requests()), visit()
    visitor.upload(path)
    visitor.press("Change many at once")
    visitor.press("Make categories")
    visitor.page.keyboard.press("Escape")
    visitor.go("Features")
    visitor.press("Suggest")
    visitor.press("Accept all")
    visitor.says("All suggestions are in use")
    visitor.go("Train")
    if name:
        visitor.press("Train")
    visitor.says("Converged")
    visitor.go("Explain")
    visitor.says(re.compile("where .*, and by"))
    visitor.go("Predict")
    visitor.open("Export the model")
    visitor.type("SQL table", "requests", "stTextInput")
    with zipfile.ZipFile(visitor.download("Everything (zip)")) as files:
        query, model = files.read("model.sql").decode(), lrcore.load(files.open("model.json"))
        weights = pd.read_csv(files.open("sql-weights.csv")) if name else None
    assert model.settings.crosses
    assert set(model.kinds.values()) == {"category"}
    rows, database = pd.read_csv(path)[:3000], sqlite3.connect(":memory:")
    rows.to_sql("requests", database, index=False)
    if name:
        weights.to_sql("requests_weights", database, index=False)
    np.testing.assert_allclose(
        pd.read_sql(query, database)["p_1"], model.predict_proba(rows)["1"], rtol=0, atol=1e-9
    )
    database.close()


@pytest.mark.parametrize("name", [None, pytest.param("bank.csv", marks=pytest.mark.shared)])
@pytest.mark.journey
def test_a_small_model_into_sql(visit, saved, name):
    path, visitor = REAL / name if name else saved(customers(1200)), visit()
    visitor.upload(path)
    visitor.go("Train")
    visitor.press("Lasso")
    visitor.slide("The best model with at most this many weights", "Home")
    visitor.slide("The best model with at most this many weights", "ArrowRight")
    visitor.says("This one has 2.")
    visitor.go("Predict")
    visitor.open("Export the model")
    query = visitor.download("SQL query").read_text("utf-8")
    model = lrcore.fit(path, "y", penalty="lasso", max_weights=2).model
    rows = pd.read_csv(path, sep=";" if name else ",")
    with closing(sqlite3.connect(":memory:")) as database:
        rows[list(model.kinds)].to_sql("data", database, index=False)
        scored = pd.read_sql(query, database)
    np.testing.assert_allclose(scored["p_yes"], model.predict_proba(path)["yes"], atol=1e-9)


@pytest.mark.journey
def test_a_lesson_shared_by_link(visit, saved, url):
    teacher = visit()
    teacher.upload(saved(customers()))
    teacher.go("Train")
    teacher.press("Share")
    expect(teacher.page.get_by_text("A link never carries your rows")).to_be_visible()
    teacher.page.keyboard.press("Escape")
    teacher.press("Lessons")
    teacher.page.get_by_text("Too large an alpha").click()
    teacher.says("the path zigzags")
    teacher.slide("Iterations", "ArrowLeft", 2)
    ending = teacher.main.get_by_role("alert").first.inner_text()
    teacher.press("Share")
    link = teacher.page.locator("code", has_text="lesson=").first.inner_text()

    student = visit(link.removeprefix(f"{url}/"))
    student.says("Too large an alpha")
    expect(student.main.get_by_role("alert").first).to_have_text(ending, use_inner_text=True)
    expect(student.widget("stSlider", "Iterations")).to_contain_text("50")
    with student.expecting("Diverged"):
        student.press("Raise alpha to 20")
