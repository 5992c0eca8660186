"""Checks of the tables and charts that the pages, the report and the command have in common."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

from tests.oracle import quantile

STEPS = {"age": 10, "spend": 100}  # the round amounts nearest below the spreads in `customers`


def check_coefficients(table, oracle, rtol=1e-5):
    expected = oracle.coefficients
    shown = table.dropna(subset="std_error").set_index(["class", "term"])
    assert sorted(shown.index) == sorted(expected.index)
    assert_allclose(shown.loc[expected.index, expected.columns], expected, rtol=rtol)
    assert (table.loc[table["std_error"].isna(), "estimate"] == 0).all()


def stated(ratios):
    """As a sentence writes a ratio and its limits: with more digits where 1.00 would stand."""
    ratio, low, high = (f"{x:.4f}" if abs(np.log(x)) < 0.005 else f"{x:.2f}" for x in ratios)
    return f"{ratio} ({low} to {high})"


def odds_of(oracle, label):
    return f"y = {label}" if len(oracle.classes) == 2 else f"{label} against {oracle.reference}"


def leading_plan(oracle, label, **held):
    """The plan that a sentence is about: far from the reference, and common."""
    sizes = oracle.frame.plan.value_counts()
    log_odds = oracle.log_odds(oracle.rows(plan=list(sizes.index), **held), label)
    return (np.abs(log_odds - log_odds[0]) * np.sqrt(sizes)).idxmax()


def check_sentences(text, oracle, label):
    """Those of `customers` with main effects alone."""
    text, plan = re.sub("[“”]", "", text), leading_plan(oracle, label)
    changes = {
        "Each extra 10 of age": {"age": [0, 10]},
        "Each extra 100 of spend": {"spend": [0, 100]},
        f"plan = {plan} rather than basic": {"plan": ["basic", plan]},
        "region = south rather than north": {"region": ["north", "south"]},
    }
    clear, doubtful = [], []
    for change, values in changes.items():
        _, low, high = ratios = oracle.odds_ratio(label, **values)
        sentence = f"{change} multiplies the odds of {odds_of(oracle, label)} by {stated(ratios)}"
        sentence += ", which could be chance." if low < 1 < high else "."
        assert sentence in text
        (doubtful if low < 1 < high else clear).append(text.index(sentence))
    assert max(clear) < min(doubtful)


def main_ratios(oracle, label, plan="basic"):
    """Of `customers` with main effects alone, against this plan."""
    changes = {"age, per unit": {"age": [0, 1]}, "spend, per 100": {"spend": [0, 100]}}
    for other in sorted({"basic", "plus", "pro"} - {plan}):
        changes[f"plan: {other} vs {plan}"] = {"plan": [plan, other]}
    changes["region: south vs north"] = {"region": ["north", "south"]}
    return {name: oracle.odds_ratio(label, **values) for name, values in changes.items()}


def check_forest(chart, oracle, label, expected=None):
    expected = expected or main_ratios(oracle, label)
    guide, dots = chart.traces
    names, ratios, bars = chart.labels("y", dots["y"]), dots["x"], dots["error_x"]
    assert sorted(names) == sorted(expected)
    drawn = np.transpose([ratios, ratios - bars["arrayminus"], ratios + bars["array"]])
    assert_allclose(drawn, [expected[name] for name in names], rtol=1e-5)
    assert guide["x"] == [1, 1]
    assert min(guide["y"]) < 0 < len(names) - 1 < max(guide["y"])
    assert chart.shows("x", [1, *drawn.flat])
    assert chart.shows("y", dots["y"])
    assert chart.title("x") == f"Odds ratio of {odds_of(oracle, label)}"
    ticks = chart.layout["xaxis"]
    assert [float(text.replace(",", "")) for text in ticks["ticktext"]] == ticks["tickvals"]
    assert ticks["tickvals"] == sorted(set(ticks["tickvals"]))
    assert 3 <= sum(chart.shows("x", tick) for tick in ticks["tickvals"]) <= 12


def check_importance(chart, oracle):
    """Against the mean of many shuffles, so the two agree only to within one shuffle's luck."""
    rows, random = (
        oracle.frame.sample(20_000, replace=True, random_state=0),
        np.random.default_rng(1),
    )
    rows, expected = rows.reset_index(drop=True), {}
    for name in rows.columns.drop("y"):
        shuffled = rows.assign(**{name: random.permutation(rows[name].tolist())})
        moves = oracle.probabilities(shuffled) - oracle.probabilities(rows)
        expected[name] = 100 * moves.clip(lower=0).sum(axis=1).mean()
    (bars,) = chart.traces
    drawn = dict(zip(chart.labels("y", bars["y"]), bars["x"], strict=True))
    assert drawn == pytest.approx(expected, rel=0.08)
    assert list(bars["x"]) == sorted(bars["x"], reverse=True)


def check_balance(chart, actual):
    sizes = actual.value_counts().sort_index()
    assert [(bar["name"], bar["x"], bar["text"]) for bar in chart.traces] == [
        (label, [size], [f"{label}: {size:,} ({size / len(actual):.0%})"])
        for label, size in sizes.items()
    ]
    assert chart.layout["xaxis"]["range"] == [0, len(actual)]


def check_curves(charts, actual, shares):
    """The ROC, precision-recall, gains and calibration charts, by those names."""
    for label in shares.columns[1:] if shares.shape[1] == 2 else shares.columns:
        own, scores = (actual == label).to_numpy(), shares[label].to_numpy()
        roc, precision, gains, calibration = (
            charts[name].named(f"y = {label}")
            for name in ("ROC", "Precision and recall", "Gains", "Calibration")
        )
        # Each point stands for flagging some number of the most probable rows.
        taken = np.round(gains["x"] * len(own)).astype(int)
        found = np.concatenate([[0], np.cumsum(own[np.argsort(-scores)])])[taken]
        assert (taken[0], taken[-1]) == (0, len(own))
        assert 150 < len(taken) <= 200
        for recall in (roc["y"], precision["x"], gains["y"]):
            assert_allclose(recall, found / own.sum())
        assert_allclose(roc["x"], (taken - found) / (~own).sum())
        assert_allclose(precision["y"], [np.nan, *found[1:] / taken[1:]])
        area = metrics.roc_auc_score(own, scores)
        assert metrics.auc(roc["x"], roc["y"]) == pytest.approx(area, abs=0.002)
        rows = pd.DataFrame({"x": scores, "y": own}).sort_values("x", ascending=False)
        variance = rows.x * (1 - rows.x)
        tenths = rows.groupby((variance.cumsum() - variance / 2) * 10 // variance.sum()).mean()
        assert_allclose([calibration["x"], calibration["y"]], tenths.T.astype(float), atol=1e-6)
    top = min(1, 1.15 * max(max(*t["x"], *t["y"]) for t in charts["Calibration"].traces[:-1]))
    for name, guide in {"ROC": "Guessing", "Gains": "Guessing", "Calibration": "Perfect"}.items():
        ends = [0, top if name == "Calibration" else 1]
        assert charts[name].named(guide)["x"] == charts[name].named(guide)["y"] == ends
        assert charts[name].shows("x", ends)
        assert charts[name].shows("y", ends)
    guides = [each for each in charts["Precision and recall"].traces if each["name"] == "Guessing"]
    expected = [([0, 1], pytest.approx([own.mean()] * 2))] if shares.shape[1] == 2 else []
    assert [(guide["x"], guide["y"]) for guide in guides] == expected


def check_confusion(chart, actual, predicted):
    sizes = pd.crosstab(actual, predicted)
    assert (chart.title("x"), chart.title("y")) == ("Predicted y", "Actual y")
    assert chart.cells() == {pair: f"{size:,}" for pair, size in sizes.T.stack().items()}
    (shading,) = chart.of_type("heatmap")
    assert_allclose(shading["z"], metrics.confusion_matrix(actual, predicted, normalize="true"))
    assert (shading["zmin"], shading["zmax"]) == (0, 1)
    assert chart.layout["xaxis"]["range"] == chart.layout["yaxis"]["range"][::-1]
    assert chart.layout["xaxis"]["range"] == [-0.5, len(sizes) - 0.5]


def check_rings(trace, rows, name, label, everyone):
    """The observed rates among `rows`, in each tenth of everyone's values of a number."""
    edges = [-np.inf, *quantile(everyone[name], np.arange(1, 10) / 10), np.inf]
    tenth = pd.cut(everyone[name], edges)
    assert_allclose(trace["x"], everyone[name].groupby(tenth).mean())
    assert_allclose(trace["y"], (rows.y == label).groupby(tenth).mean())
