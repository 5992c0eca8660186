"""The numbers on the Evaluate page, against statsmodels' fits and scikit-learn's metrics."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss

import lrcore
from lrcore.codebook import Codebook
from tests import checks
from tests.oracle import MAIN_EFFECTS, Oracle, held_out, metrics_table
from tests.pages.driver import start
from tests.support import customers

NAMES = {"log_loss": "Log-loss", "auc": "AUC", "accuracy": "Accuracy", "brier": "Brier score"}


def cross_validated(frame, terms=MAIN_EFFECTS, **scheme):
    return held_out(frame, lrcore.evaluate(frame, "y", **scheme).folds, terms)


def check_headline(app, expected):
    for name, row in expected.iterrows():
        value, low, high, baseline = (f"{x:{'.1%' if name == 'accuracy' else '#.3g'}}" for x in row)
        assert app.metrics[NAMES[name]] == value
        assert f"95%: {low} to {high}  \nGuessing: {baseline}" in app.text
    right = expected.loc["accuracy"]
    assert f"right for {right['value']:.0%} of them" in app.text
    assert f"and the largest class for {right['baseline']:.0%}." in app.text


def test_the_headline_the_confusion_matrix_and_the_curves(frame):
    app, (shares, guesses) = start(frame).go("evaluate"), cross_validated(frame)
    check_headline(app, metrics_table(frame.y, shares, guesses))
    assert "the model beats guessing" in app.text
    assert "measured by 5-fold cross-validation." in app.text
    checks.check_confusion(app.charts["confusion"], frame.y, shares.idxmax(axis=1))
    checks.check_curves(app.open("Curves").charts, frame.y, shares)


def test_costs_and_the_threshold():
    frame = customers(4000)
    app, shares = start(frame).go("evaluate"), cross_validated(frame)[0]["yes"]
    actual, shares = (frame.y == "yes").to_numpy(), shares.to_numpy()

    def cost(threshold, alarm=2, miss=5):
        return (
            alarm * (~actual & (shares >= threshold)) + miss * (actual & (shares < threshold))
        ).mean()

    assert app.charts["costs"].named("Your threshold")["y"] == [pytest.approx(cost(0.5, 1, 1))]
    app.set("Cost of a false alarm", 2).set("Cost of a miss", 5).set("Threshold", 0.3)
    curve, chosen = app.charts["costs"].traces
    assert set(np.arange(101) / 100) < set(curve["x"])
    assert_allclose(curve["y"], [cost(threshold) for threshold in curve["x"]])
    assert (chosen["x"], chosen["y"]) == ([0.3], [pytest.approx(cost(0.3))])
    checks.check_confusion(app.charts["confusion"], frame.y, np.where(shares >= 0.3, "yes", "no"))
    best = curve["x"][curve["y"].argmin()]
    assert (
        f"At 0.3 the model finds {(shares[actual] >= 0.3).mean():.0%} of the rows with y = yes, "
        f"and raises {(shares[~actual] >= 0.3).sum():,} false alarms. For these costs, the "
        f"cheapest threshold is {best:g}."
    ) in app.text
    assert curve["y"].min() == pytest.approx(min(map(cost, shares)))
    assert app.metrics["Accuracy"] == f"{((shares >= 0.3) == actual).mean():.1%}"
    assert app.press("Use the cheapest").widget("Threshold").value == best


def test_use_takes_a_cost_that_was_typed_just_before_the_click():
    frame = customers()
    app = start(frame).go("evaluate")
    app.widget("Cost of a miss").set_value(9)
    best = lrcore.evaluate(frame, "y").curves.best_threshold(1, 9)
    assert app.press("Use the cheapest").widget("Threshold").value == best < 0.3


def test_a_repeated_subject_is_one_click_from_being_held_out():
    frame = customers().assign(patient=[f"P{row // 6}" for row in range(600)])
    app = start(frame).configure(target="y").go("evaluate").press("Hold out by patient")
    assert "keeping each patient whole" in app.text
    assert "looks like an ID" not in app.text


def test_a_test_file_of_one_class_has_no_auc_and_lacks_an_earlier_runs_column():
    frame = customers()
    app = start(frame).go("train").configure(features=["age"]).go("evaluate")
    app.set("Hold rows out", "test").upload("Test file", frame[frame.y == "no"][["age", "y"]])
    assert app.metrics["AUC"] == "n/a"
    assert "all of one class" in app.text
    table = app.open("Compare runs").table("Run")
    assert table["Log-loss"].notna().tolist() == [True, False]
    assert "“spend”" in table["Note"][1]


def test_the_loss_by_iteration_is_that_of_the_first_fold(frame):
    chart = start(frame).go("evaluate", "Loss by iteration").charts["held-out loss"]
    first = lrcore.evaluate(frame, "y").folds == 0
    oracle = Oracle(frame[~first])
    for name, rows in {"Training rows": frame[~first], "Held-out rows": frame[first]}.items():
        trace = chart.named(name)
        ends = [np.log(len(oracle.classes)), log_loss(rows.y, oracle.probabilities(rows))]
        assert_allclose(trace["y"][[0, -1]], ends, rtol=1e-6)
        assert list(trace["x"]) == list(range(len(trace["y"])))


def test_runs_are_compared_on_the_same_folds(frame):
    app = start(frame).go("train")
    app.configure(features=["age"]).go("train")
    app.configure(crosses=[("age", "plan")], binned=["age"], penalty="ridge", strength=2).go(
        "train"
    )
    app.configure(crosses=[], binned=[], solver="gd", penalty="none")
    table = app.go("evaluate", "Compare runs").table("Run").set_index("Run")
    assert table[["Terms", "Method", "Rows"]].to_numpy().tolist() == [
        ["1 column", "Gradient descent, alpha 0.5, no penalty", len(frame)],
        ["1 column, 1 cross, 1 binned", "Newton, ridge 2", len(frame)],
        ["1 column", "Newton, no penalty", len(frame)],
        ["4 columns", "Newton, no penalty", len(frame)],
    ]
    for run, terms in {1: MAIN_EFFECTS, 2: ["age"], 4: ["age"]}.items():
        expected = metrics_table(frame.y, *cross_validated(frame, terms))["value"].rename(NAMES)
        assert_allclose(table.loc[run, expected.index].astype(float), expected, rtol=1e-5)
    restorable = [button.label for button in app.button if button.label.startswith("Restore")]
    assert restorable == [f"Restore run {number}" for number in (3, 2, 1)]


def test_holding_out_by_group(frame):
    shops = pd.qcut(frame.age, 40, labels=False).astype(str).radd("shop ")
    app = start(frame.assign(shop=shops)).configure(features=["age", "spend", "plan", "region"])
    assert "Choose the column" in app.go("evaluate").set("Hold rows out", "group").text
    assert "y" not in app.widget("Column").options
    folds = lrcore.evaluate(frame.assign(shop=shops), "y", features=["age"], group="shop").folds
    check_headline(
        app.set("Column", "shop"), metrics_table(frame.y, *held_out(frame, folds), shops)
    )
    assert "5-fold cross-validation, keeping each shop whole." in app.text


def test_holding_out_by_time(frame):
    app = start(frame.assign(turn=frame.index)).configure(
        features=["age", "spend", "plan", "region"]
    )
    app.go("evaluate").set("Hold rows out", "order")
    assert app.widget("Column").options == ["age", "spend", "turn"]
    shares, guesses = [], []
    for first in range(600, 1200, 120):
        earlier, rows = frame[:first], frame[first : first + 120]
        shares.append(Oracle(earlier).probabilities(rows))
        guesses.append(pd.DataFrame(dict(earlier.y.value_counts(normalize=True)), rows.index))
    expected = metrics_table(frame.y[600:], pd.concat(shares), pd.concat(guesses))
    check_headline(app.set("Column", "turn"), expected)
    assert "5 later periods of turn, predicted from earlier rows." in app.text


def test_a_second_file(frame, oracle):
    test = customers(500, len(oracle.classes), seed=1)
    app = start(frame).go("evaluate").set("Hold rows out", "test")
    app.upload("Test file", test.assign(y=test.y.mask(test.index == 3)))
    test = test.drop(3)
    guesses = pd.DataFrame(dict(frame.y.value_counts(normalize=True)), test.index)
    check_headline(app, metrics_table(test.y, oracle.probabilities(test), guesses))
    assert "Test rows with no target were left out: line 5." in app.text
    app.upload("Test file", test.drop(columns="y"))
    assert "The test file needs the target" in app.warning[0].value


@pytest.mark.parametrize(
    ("features", "standing"),
    [(["region"], "is not clearly better than guessing"), (["age"], "does worse than guessing")],
)
def test_the_verdict_of_a_poor_model(features, standing):
    frame = customers()
    app = start(frame).configure(features=features).go("evaluate")
    app.set("Hold rows out", "test").upload("Test file", frame.assign(age=90 - frame.age))
    assert f"the model {standing}." in app.text


def test_labels_name_the_classes():
    app = start(customers(200))
    app.workspace.relabel(Codebook(labels={"y": "Left", "y=yes": "for good"}))
    assert "of the rows with Left = for good" in app.go("evaluate").text
    assert app.charts["confusion"].labels("x", [0, 1]) == ["no", "for good"]
    assert "most likely to have Left = for good down" in app.open("Lift").text


def test_a_run_with_another_cut_is_not_compared():
    app = start(customers(200)).configure(target="age", cut=40).go("train")
    app.configure(cut=50).run().configure(positive="< 50").go("evaluate", "Compare runs")
    assert app.table("Run")["Run"].tolist() == [3, 2]
