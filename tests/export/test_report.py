"""The numbers in the HTML report, against statsmodels, scikit-learn and pandas."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from numpy.testing import assert_allclose

import lrcore
from tests import checks
from tests.figures import Chart
from tests.oracle import Oracle, held_out, metrics_table
from tests.pages.driver import start
from tests.support import customers


class Report:
    def __init__(self, app):
        html = app.go("predict", "Export the model").download("Report (HTML)").decode()
        self.page = BeautifulSoup(html[html.rindex("</head>") :], "html.parser")
        self.text = " ".join(self.page.get_text().split())

    def charts(self, heading):
        """Those between this heading and the next of its rank."""
        first = self.page.find(["h2", "h3"], string=heading)
        scripts = first.find_all_next("script", string=re.compile("newPlot"))
        return [_chart(each.string) for each in scripts if each.find_previous(first.name) is first]

    def table(self, heading):
        table = self.page.find("h2", string=heading).find_next("table")
        names, *rows = ([cell.text for cell in row(["th", "td"])] for row in table("tr"))
        return pd.read_csv(io.StringIO(pd.DataFrame(rows, columns=names).to_csv(index=False)))


def _chart(script):
    decoder = json.JSONDecoder()
    data, end = decoder.raw_decode(script, script.index("[", script.index("newPlot")))
    return Chart({"data": data, "layout": decoder.raw_decode(script, script.index("{", end))[0]})


@pytest.fixture(scope="module", params=[2, 3])
def frame(request):
    return customers(1200, request.param)


@pytest.fixture(scope="module")
def report(frame):
    return Report(start(frame))


def test_what_the_model_says(frame, report):
    oracle, is_binary = Oracle(frame), frame.y.nunique() == 2
    assert report.page.h1.text == ("Predicting y = yes" if is_binary else "Predicting y")
    assert "on 1,200 rows of mine.csv, fitted by lrcore with no penalty. Converged" in report.text
    *forests, importance = report.charts("What the model says")
    for label, forest in zip(oracle.others, forests, strict=True):
        checks.check_sentences(report.text, oracle, label)
        checks.check_forest(forest, oracle, label)
    checks.check_importance(importance, oracle)
    names = ["class", "term", *oracle.coefficients.columns, "note"]
    checks.check_coefficients(report.table("Coefficients").set_axis(names, axis=1), oracle, 5e-4)
    assert "cover most rows" not in report.text


def test_the_held_out_results(frame, report):
    shares, guesses = held_out(frame, lrcore.evaluate(frame, "y").folds)
    expected, table = metrics_table(frame.y, shares, guesses), report.table("Held-out results")
    assert table.iloc[:, 0].tolist() == ["Log-loss", "AUC", "Accuracy", "Brier score"]
    limits = table["95% interval"].str.split(" to ", expand=True).astype(float)
    shown = np.column_stack([table["Model"], limits, table["Guessing the class shares"]])
    assert_allclose(shown, expected, rtol=5e-4)
    assert f"right for {expected['value']['accuracy']:.0%} of them" in report.text
    names = ["ROC", "Precision and recall", "Calibration", "Gains"]
    checks.check_curves({name: report.charts(name)[0] for name in names}, frame.y, shares)
    heading = "Right and wrong" + (" at a threshold of 0.5" if "yes" in shares else "")
    checks.check_confusion(report.charts(heading)[0], frame.y, shares.idxmax(axis=1))


def test_the_data_the_findings_and_the_threshold():
    frame = customers().assign(twice=lambda frame: 2 * frame.age)
    frame.loc[::7, "spend"] = None
    report = Report(start(frame).go("evaluate").set("Threshold", 0.3).set("Cost of a miss", 4))
    table = report.table("Data").set_index("Column")
    assert table["Distinct values"].to_dict() == frame.drop(columns="y").nunique().to_dict()
    assert table["Blanks"].to_dict() == frame.drop(columns="y").isna().sum().to_dict()
    checks.check_balance(report.charts("Data")[0], frame.y)
    assert "“twice” is fixed by “age”" in report.text
    predicted = np.where(lrcore.evaluate(frame, "y").probabilities["yes"] >= 0.3, "yes", "no")
    right = np.mean(predicted == frame.y)
    assert f"At a threshold of 0.3 it is right for {right:.0%}" in report.text
    assert report.table("Held-out results")["Model"][2] == pytest.approx(right, abs=5e-5)
    cost = np.mean((predicted != frame.y) * np.where(frame.y == "yes", 4, 1))
    assert f"costs 1 and a miss 4, the threshold of 0.3 costs {cost:.3g} a row" in report.text
    assert report.charts("Cost by threshold")[0].named("Your threshold")["y"] == pytest.approx(cost)
    checks.check_confusion(
        report.charts("Right and wrong at a threshold of 0.3")[0], frame.y, predicted
    )


def test_a_table_too_small_to_hold_rows_out_still_has_a_report():
    report = Report(start(sample="gender-interest", expected=["Separation"]))
    assert "too small to hold rows out. It has 5 rows, and needs at least 10" in report.text
    assert report.text.index("Findings") < report.text.index("There are none. This table is too")


def test_a_large_model_is_cut_to_its_leading_parts():
    frame = customers(1500, classes=6)
    frame["shop"] = "s" + (frame.index**0.6).astype(int).astype(str)
    noise = np.random.default_rng(0).normal(size=(len(frame), 4))
    frame = frame.join(pd.DataFrame(noise).add_prefix("x"))
    app = start(frame).configure(penalty="ridge", strength=5)
    report, weights = Report(app), pd.read_csv(io.BytesIO(app.download("Weights (CSV)")))
    *forests, _ = report.charts("What the model says")
    assert [len(forest.traces[1]["x"]) for forest in forests] == [20] * 4
    assert report.text.count("multiplies the odds") == 4 * 8
    assert f"These are the 500 of {len(weights)} that cover most rows" in report.text
    listed = report.table("Coefficients").set_index(["Class", "Term"]).index
    is_listed = weights.set_index(["class", "term"]).index.isin(listed)
    assert weights["rows"][is_listed].min() >= weights["rows"][~is_listed].max()
