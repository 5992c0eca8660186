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
from lrcore.export.report import report as make_report
from tests import checks
from tests.figures import Chart
from tests.oracle import Oracle, held_out, metrics_table
from tests.pages.driver import start
from tests.paper import FEATURES, PATIENTS, R, check_printed, study
from tests.support import customers


class Report:
    def __init__(self, html):
        self.page = BeautifulSoup(html[html.rindex("</head>") :], "html.parser")
        self.text = " ".join(self.page.get_text().split())

    def charts(self, heading):
        """Those between this heading and the next of its rank."""
        first = self.page.find(["h2", "h3"], string=heading)
        scripts = first.find_all_next("script", string=re.compile("newPlot"))
        return [_chart(each.string) for each in scripts if each.find_previous(first.name) is first]

    def rows(self, heading):
        table = self.page.find(["h2", "h3"], string=heading).find_next("table")
        return [[cell.text for cell in row(["th", "td"])] for row in table("tr")]

    def table(self, heading):
        names, *rows = self.rows(heading)
        return pd.read_csv(io.StringIO(pd.DataFrame(rows, columns=names).to_csv(index=False)))


def downloaded(app):
    return Report(app.go("predict", "Export the model").download("Report (HTML)").decode())


def _chart(script):
    decoder = json.JSONDecoder()
    data, end = decoder.raw_decode(script, script.index("[", script.index("newPlot")))
    return Chart({"data": data, "layout": decoder.raw_decode(script, script.index("{", end))[0]})


@pytest.fixture(scope="module", params=[2, 3])
def frame(request):
    return customers(1200, request.param)


@pytest.fixture(scope="module")
def report(frame):
    return downloaded(start(frame))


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


def test_the_table_the_margins_the_checks_and_the_methods():
    fit = study().labelled(labels={"y": "Died"})
    evaluation = lrcore.evaluate(PATIENTS, "y", features=FEATURES)
    report = Report(make_report(fit, evaluation, "mine.csv", title="<b>A trial"))
    assert report.page.h1.text == "<b>A trial"
    check_printed(report.rows("Odds ratios"), R["plain"])
    margins = report.table("Average marginal effects").set_index("Change in P(Died = 1)")
    expected = 100 * fit.margins.set_index("term").loc[["age", "arm=c"], ["effect", "ci_high"]]
    shown = margins.loc[["age, per unit", "arm: c vs b"], ["Percentage points", "to"]]
    assert_allclose(shown, expected, rtol=5e-3)
    assert all(check.message in report.text for check in fit.checks.values())
    assert report.table("Influential rows")["Line"].tolist() == R["cooks"]["rows"]
    assert_allclose(report.table("Overlap between columns").iloc[:, [2, 1, 3]], R["gvif"], 5e-3)
    assert f"AIC {fit.statistics['aic']:.4g};" in report.text
    assert lrcore.methods(fit) in report.text
    predicted = evaluation.probabilities["1"] >= 0.5
    decisions = report.table("Decisions at a threshold of 0.5").set_index("Figure")["Value"]
    assert decisions["Sensitivity"] == f"{predicted[PATIENTS.y == 1].mean():.1%}"
    assert "Calibration slope" in report.table("Ranking and calibration")["Figure"].tolist()
    assert report.table("Lift by tenths, for Died = 1")["In the class"].sum() == PATIENTS.y.sum()


def test_each_curve_is_one_chart_in_order_of_importance():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(1000, 9))).add_prefix("x")
    frame["y"] = 1 * (np.abs(frame) @ np.arange(9) / 4 + random.logistic(size=1000) > 7)
    fit = lrcore.fit(frame, "y", smooth=list(frame)[1:-1], penalty="ridge")
    report = Report(make_report(fit, "", "mine.csv"))
    ranking = report.charts("What the model says")[-1].labels("y", range(9))
    curves = report.charts("Effects on the probability")
    assert [chart.title("x") for chart in curves] == [name for name in ranking if name != "x0"]
    assert len(report.table("Coefficients")) == 10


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
    report = downloaded(start(frame).go("evaluate").set("Threshold", 0.3).set("Cost of a miss", 4))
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
    report = downloaded(start(sample="gender-interest", expected=["Separation"]))
    assert "too small to hold rows out. It has 5 rows, and needs at least 10" in report.text
    assert report.text.index("Findings") < report.text.index("There are none. This table is too")


def test_a_large_model_is_cut_to_its_leading_parts():
    frame = customers(1500, classes=6)
    frame["shop"] = "s" + (frame.index**0.65).astype(int).astype(str)
    noise = np.random.default_rng(0).normal(size=(len(frame), 4))
    frame = frame.join(pd.DataFrame(noise).add_prefix("x"))
    app = start(frame).configure(penalty="ridge", strength=5)
    report, weights = downloaded(app), pd.read_csv(io.BytesIO(app.download("Weights (CSV)")))
    weights = weights[weights["class"] != frame.y.mode()[0]]
    *forests, _ = report.charts("What the model says")
    assert [len(forest.traces[1]["x"]) for forest in forests] == [25] * 4
    assert report.text.count("multiplies the odds") == 4 * 8
    assert f"These are the 500 of {len(weights)} that cover most rows" in report.text
    listed = report.table("Coefficients").set_index(["Class", "Term"]).index
    is_listed = weights.set_index(["class", "term"]).index.isin(listed)
    assert weights["rows"][is_listed].min() >= weights["rows"][~is_listed].max()


def test_a_report_has_six_curves_fifty_margins_and_one_copy_of_plotly(monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(600, 6))).add_prefix("x")
    frame = frame.assign(g=[f"v{n // 10}" for n in range(600)], y=[0, 1] * 300)
    options = {"kinds": {"g": "category"}, "penalty": "ridge", "strength": 1}
    monkeypatch.setattr("lrcore.export.report.get_plotlyjs", lambda: "the library")
    html = make_report(
        lrcore.fit(frame, "y", **options), lrcore.evaluate(frame, "y", **options), ""
    )
    report = Report(html)
    assert len(report.charts("Effects on the probability")) == 6
    assert len(report.table("Average marginal effects")) == 50
    assert "If a false alarm costs 1 and a miss 1, the threshold of 0.5 costs" in report.text
    assert (html.count("<html"), html.count("the library"), len(html) < 1e6) == (1, 1, True)
    assert html.count('{"displayModeBar": false, "responsive": true}') == html.count("newPlot")
