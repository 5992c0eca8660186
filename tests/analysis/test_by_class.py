"""Held-out figures for each class, and under each study design, against independent code."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import lrcore
from lrcore.analysis import by_class, readable
from lrcore.analysis.metrics import Predictions
from lrcore.observations import Observations
from tests.fitting.test_study import BOTH, MAINS, PUPILS, seeds, surveyed
from tests.support import customers, found

FEATURES = ["age", "spend", "plan", "region"]


def figures(result, label):
    table = pd.concat([result.decisions, result.discrimination, result.calibration])
    return table[table["class"] == label].drop(columns="class").set_index("metric")


def expected_values(actual, p, flagged, w):
    alarms, recalls, _ = metrics.roc_curve(actual, p, sample_weight=w)
    auc, log_odds = metrics.roc_auc_score(actual, p, sample_weight=w), special.logit(p)
    options = {"family": sm.families.Binomial(), "var_weights": w}
    return {
        "sensitivity": metrics.recall_score(actual, flagged, sample_weight=w),
        "specificity": metrics.recall_score(~actual, ~flagged, sample_weight=w),
        "precision": metrics.precision_score(
            actual, flagged, sample_weight=w, zero_division=np.nan
        ),
        "npv": metrics.precision_score(~actual, ~flagged, sample_weight=w, zero_division=np.nan),
        "f1": metrics.f1_score(actual, flagged, sample_weight=w),
        "auc": auc,
        "gini": 2 * auc - 1,
        "ks": np.abs(recalls - alarms).max(),
        "average_precision": metrics.average_precision_score(actual, p, sample_weight=w),
        "slope": sm.GLM(actual, sm.add_constant(log_odds), **options).fit().params[1],
        "intercept": sm.GLM(actual, np.ones(len(p)), offset=log_odds, **options).fit().params[0],
    }


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (2, {}),
        (2, {"features": ["plan"]}),
        (3, {}),
        (3, {"case_weights": "w", "cluster": "home"}),
        (2, {"case_weights": "w", "prevalence": 0.3}),
    ],
)
def test_values_are_scikit_learns_and_statsmodels(classes, options):
    frame = surveyed(classes=classes)
    result = lrcore.evaluate(frame, "y", **{"features": FEATURES} | options).with_threshold(0.45)
    shares = result.probabilities.loc[frame.index]
    w = frame.w if "case_weights" in options else pd.Series(1.0, frame.index)
    if "prevalence" in options:
        w = w / w.groupby(frame.y).transform("sum") * frame.y.map({"yes": 0.3, "no": 0.7})
    predicted = shares.idxmax(axis=1) if classes > 2 else np.where(shares.yes >= 0.45, "yes", "no")
    for label in result.target.scored:
        columns = map(np.array, (frame.y == label, shares[label], predicted == label, w))
        expected = expected_values(*columns)
        assert dict(figures(result, label)["value"]) == pytest.approx(expected, nan_ok=True)
    overall = result.metrics["value"]
    assert overall["log_loss"] == pytest.approx(metrics.log_loss(frame.y, shares, sample_weight=w))
    assert overall["accuracy"] == pytest.approx(np.average(predicted == frame.y, weights=w))


def test_intervals_of_independent_rows():
    frame = customers()
    result = lrcore.evaluate(frame, "y")
    limits = figures(result, "yes")[["ci_low", "ci_high"]]
    actual, p = (frame.y == "yes").to_numpy(), result.probabilities["yes"].to_numpy()
    for name, right in {"sensitivity": p[actual] >= 0.5, "precision": actual[p >= 0.5]}.items():
        wilson = proportion_confint(right.sum(), len(right), method="wilson")
        assert_allclose(limits.loc[name], wilson, atol=1e-4)
    line = sm.Logit(actual, sm.add_constant(special.logit(p))).fit(disp=0, cov_type="HC0")
    assert_allclose(limits.loc["slope"], line.conf_int()[1], atol=1e-3)
    assert_allclose(limits.loc["gini"], 2 * result.metrics.loc["auc", limits.columns] - 1)
    ks = stats.ks_2samp(p[actual], p[~actual]).statistic
    assert figures(result, "yes").loc["ks", "value"] == pytest.approx(ks)


def test_each_interval_is_as_wide_as_its_figure_varies_under_a_design():
    """Weighted clusters, drawn by class and measured at another prevalence."""
    random, found = np.random.default_rng(0), []
    labels, clusters = np.repeat([0, 1], 400), np.arange(800) // 4
    for _ in range(150):
        scores = labels + (random.normal(size=200)[clusters] + random.normal(size=800)) / 2**0.5
        p = special.expit(scores - 0.5 + special.logit(0.2))
        seen = Observations(labels, 2, None, clusters, random.uniform(0.2, 2, 800))
        held_out = Predictions(np.array([1 - p, p]), seen.at_prevalence(0.2))
        each = by_class.decisions(held_out, 1, 0.25) | by_class.discrimination(held_out, 1)
        found.append([*each.values(), *by_class.calibration(held_out, 1).values()])
    values, lows, highs = np.transpose(found)
    ratios = (highs - lows).mean(axis=1) / (2 * 1.96 * values.std(axis=1))
    assert np.isnan(ratios).sum() == 1
    assert_allclose(ratios[~np.isnan(ratios)], 1, atol=0.17)


def test_a_perfect_model_has_the_intervals_of_its_cases():
    frame = pd.DataFrame({"x": [0] * 30 + [1] * 70, "y": [0] * 30 + [1] * 70})
    result = lrcore.evaluate(frame, "y", penalty="ridge", strength=1)
    table = figures(result, "1")
    for name, cases in {"sensitivity": 70, "npv": 30, "auc": 30, "average_precision": 30}.items():
        assert_allclose(table.loc[name], [1, *proportion_confint(cases, cases, method="wilson")])
    assert np.isnan(table.loc["slope", "value"])
    assert list(readable.lift(result, "1").iloc[0])[:3] == ["1", "10", "10"]


def test_lift_by_tenths():
    frame = customers()
    result = lrcore.evaluate(frame, "y")
    rows = pd.DataFrame({"p": result.probabilities["yes"], "hit": frame.y == "yes"})
    tenths = rows.sort_values("p", ascending=False).groupby(np.arange(600) // 60)
    events, rate = tenths.hit.sum(), rows.hit.mean()
    expected = {
        "tenth": range(1, 11),
        "cases": 60,
        "events": events,
        "predicted": tenths.p.mean(),
        "observed": events / 60,
        "lift": events / 60 / rate,
        "captured": events.cumsum() / events.sum(),
        "cumulative_lift": (events / 60).expanding().mean() / rate,
    }
    assert_allclose(result.lift.drop(columns="class"), pd.DataFrame(expected))


def test_a_model_that_says_the_same_of_every_row():
    frame = customers()
    result = lrcore.evaluate(frame, "y", features=[], test=frame).with_threshold(0.9)
    assert_allclose(result.lift["lift"], 1)
    values = figures(result, "yes")["value"]
    assert list(values.index[values.isna()]) == ["precision", "slope"]
    assert values["intercept"] == pytest.approx(0, abs=1e-9)
    shown = readable.decisions(result).set_index("Figure")
    assert list(shown.loc["Precision"])[:2] == ["n/a", ""]
    assert shown.loc["Specificity", "Value"] == "100.0%"


def test_a_cluster_stays_in_one_fold_however_rows_are_held_out():
    number = PUPILS.school.str[1:].astype(int)
    frame = PUPILS.assign(town=number // 4, day=number + np.arange(len(PUPILS)) % 9)
    for scheme in ({}, {"group": "town"}, {"order": "day"}):
        result = lrcore.evaluate(frame, "y", features=MAINS, cluster="school", **scheme)
        held = frame.assign(fold=result.folds).groupby("school").fold.nunique(dropna=False)
        assert (held.max(), result.folds.nunique()) == (1, 5)
        assert f"keeping each “{scheme.get('group', 'school')}” whole" in result.method
    with pytest.raises(lrcore.InputError, match="some “school” is in more than one “day”"):
        lrcore.evaluate(frame, "y", features=MAINS, cluster="school", group="day")


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_a_penalty_can_be_tuned_on_the_one_cluster_that_a_fold_leaves(penalty):
    frame = customers(200).assign(site=np.arange(200) % 2)
    result = lrcore.evaluate(frame, "y", cluster="site", penalty=penalty)
    assert result.method.startswith("2-fold")
    assert result.metrics.loc["auc", "value"] > 0.55


def test_each_fold_is_the_fit_of_the_other_rows():
    options = {"features": MAINS, "prevalence": 0.1, "penalty": "ridge", "strength": 20, **BOTH}
    result = lrcore.evaluate(PUPILS, "y", **options)
    held = PUPILS[result.folds == 0]
    expected = lrcore.fit(PUPILS.drop(held.index), "y", **options).model.predict_proba(held)
    assert_allclose(result.probabilities.loc[held.index], expected)
    assert result.method.endswith("with rows weighted by “w”, at a prevalence of 10%")
    assert result.metrics.loc["accuracy", "baseline"] == pytest.approx(0.9)
    assert result.metrics.loc["log_loss", "baseline"] == pytest.approx(stats.entropy([0.1, 0.9]))
    assert result.curves.costs(1, 5, np.array([0.0, 1.0])) == pytest.approx([0.9, 0.5])


def test_a_second_file_has_its_own_trials_and_weights():
    frame, each = seeds()
    options = {"features": ["dose"], "case_weights": "w", "cluster": "tray"}
    result = lrcore.evaluate(frame, "grew", trials="sown", test=frame, **options)
    expected = lrcore.evaluate(each, "grew", test=each, **options)
    pd.testing.assert_frame_equal(result.metrics, expected.metrics)
    bare = lrcore.evaluate(frame, "grew", trials="sown", test=frame.drop(columns="w"), **options)
    assert "no “w”, so its rows count alike" in str(found(bare, "study")[0])
    assert bare.method == "a second file"
    with pytest.raises(lrcore.InputError, match="needs the target, “sown”"):
        lrcore.evaluate(frame, "grew", trials="sown", test=frame.drop(columns="sown"), **options)
