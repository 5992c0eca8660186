"""Held-out metrics with their intervals, and the schemes that hold rows out, at every size."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss
from statsmodels.stats.proportion import proportion_confint

import lrcore
from tests.oracle import held_out, metrics_table
from tests.support import customers, found

FEATURES = ["age", "spend", "plan", "region"]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("group", [None, "shop"])
@pytest.mark.parametrize("is_tied", [False, True])
def test_values_intervals_and_baselines(classes, group, is_tied):
    frame = customers(classes=classes)
    frame["shop"] = "s" + (frame.spend // 90).astype(str)
    result = lrcore.evaluate(frame, "y", features=["plan"] if is_tied else FEATURES, group=group)
    guesses = held_out(frame, result.folds, [])[1]
    expected = metrics_table(frame.y, result.probabilities, guesses, group and frame.shop)
    pd.testing.assert_frame_equal(result.metrics, expected, rtol=1e-9)


def test_counted_rows_in_groups_equal_repeated_rows():
    frame = customers(200).assign(n=np.arange(200) % 4 + 1, shop=np.arange(200) ** 2 % 23)
    repeated = frame.loc[frame.index.repeat(frame.n)]
    for scheme in ({"group": "shop"}, {"order": "shop"}, {"test": frame}):
        counted = lrcore.evaluate(frame, "y", features=FEATURES, counts="n", **scheme)
        scheme = {"test": repeated} if "test" in scheme else scheme
        plain = lrcore.evaluate(repeated, "y", features=FEATURES, **scheme)
        pd.testing.assert_frame_equal(counted.metrics, plain.metrics)
        pd.testing.assert_frame_equal(counted.history, plain.history)


def test_a_perfect_model_still_has_intervals():
    frame = pd.DataFrame({"x": [0] * 70 + [1] * 30, "y": [0] * 70 + [1] * 30})
    limits = lrcore.evaluate(frame, "y", penalty="ridge", strength=1).metrics[["ci_low", "ci_high"]]
    assert_allclose(limits.loc["accuracy"], proportion_confint(100, 100, method="wilson"))
    assert_allclose(limits.loc["auc"], proportion_confint(30, 30, method="wilson"))


def test_a_loss_never_has_a_negative_limit():
    frame = pd.DataFrame({"x": [0] * 20 + [1] * 20, "y": [0] * 21 + [1] * 19})
    result = lrcore.evaluate(frame, "y", penalty="ridge", strength=0.01)
    assert result.metrics["ci_low"][["log_loss", "brier"]].tolist() == [0, 0]


def test_a_class_that_a_fold_never_saw_counts_as_half_a_row():
    frame = customers(101)
    frame.loc[100, "y"] = "maybe"
    options = {"penalty": "ridge", "strength": 1}
    result = lrcore.evaluate(frame, "y", **options)
    training = frame[result.folds != result.folds[100]]
    others = lrcore.fit(training, "y", **options).model.predict_proba(frame[100:]).loc[100]
    expected = pd.concat([pd.Series({"maybe": 0.5}), len(training) * others.sort_index()])
    assert_allclose(result.probabilities.loc[100], expected / expected.sum(), atol=1e-7)


def test_the_training_loss_leaves_the_penalty_out():
    frame, options = customers(), {"penalty": "ridge", "strength": 50}
    shares = lrcore.fit(frame, "y", **options).model.predict_proba(frame)
    last = lrcore.evaluate(frame, "y", test=frame, **options).history.iloc[-1]
    assert_allclose(last[["training", "held_out"]], log_loss(frame.y, shares))


def test_groups_are_dealt_evenly_and_rows_with_no_group_are_free():
    sizes = [100, 60, 40, 50, 50]
    frame = customers(400).assign(shop=np.repeat([*"abcde", None], [*sizes, 100]))
    folds = lrcore.evaluate(frame, "y", features=["age"], group="shop", folds=4).folds
    assert folds.value_counts().tolist() == [100] * 4
    assert folds.groupby(frame.shop).nunique().tolist() == [1] * 5
    two = lrcore.evaluate(frame[:160], "y", features=["age"], group="shop")
    assert two.method == "2-fold cross-validation, keeping each “shop” whole"


def test_the_seed_decides_the_folds():
    folds = [
        lrcore.evaluate(customers(), "y", **seed).folds for seed in ({}, {"seed": 0}, {"seed": 1})
    ]
    assert folds[0].equals(folds[1])
    assert not folds[0].equals(folds[2])


def test_fits_that_did_not_converge_are_counted():
    (finding,) = found(lrcore.evaluate(customers(), "y", folds=2, iterations=1), "not-converged")
    assert finding.message == "2 of the 2 fits measured here did not reach the optimum."
    assert lrcore.evaluate(customers(), "y").findings == []


def test_of_equally_cheap_thresholds_the_one_from_theory_is_best():
    frame = pd.DataFrame({"x": [0, 1] * 100, "y": [0, 1] * 100})
    curves = lrcore.evaluate(frame, "y", penalty="ridge", strength=0.1).curves
    assert [curves.best_threshold(), curves.best_threshold(1, 3)] == [0.5, 0.25]


@pytest.mark.parametrize("rows", [20, 60, 110, 400])
def test_calibration_has_a_point_for_each_three_units_of_variance(rows):
    result = lrcore.evaluate(customers(rows), "y", penalty="ridge", strength=1)
    variance = result.probabilities.prod(axis=1).sum()
    assert len(result.curves.calibration[1]) == np.clip(variance // 3, 2, 10)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"folds": 1}, "2 or more"),
        ({"folds": 2.5}, "a whole number"),
        ({"folds": 41}, "has 40 rows, and needs at least 41"),
        ({"seed": -1}, "0 or more"),
        ({"group": "plan", "order": "age"}, "only one of"),
        ({"group": "same"}, "only one group"),
        ({"group": "y"}, "only one class is left"),
        ({"order": "same"}, "has 1 value, too few"),
        ({"order": "gap"}, "needs a date or a number in each"),
        ({"test": customers(5).assign(y=None)}, "No row of the test file"),
    ],
)
def test_a_scheme_that_cannot_work_is_refused(options, cause):
    frame = customers(40).assign(same=1, gap=[None, *range(39)])
    with pytest.raises(lrcore.InputError, match=cause):
        lrcore.evaluate(frame, "y", features=["age"], **options)


def test_the_smallest_table_that_can_be_evaluated():
    frame = pd.DataFrame({"x": range(10), "y": [0, 0, 1, 0, 0, 0, 0, 1, 0, 0]})
    assert len(lrcore.evaluate(frame, "y").folds) == 10
    for smaller in (frame[:9], frame.assign(y=frame.x == 2)):
        with pytest.raises(lrcore.InputError, match="too small"):
            lrcore.evaluate(smaller, "y")


def test_a_second_file_says_which_of_its_rows_were_left_out():
    frame = customers(100)
    test = frame[:12].assign(y=[None, None, *frame.y[2:12] + "."], age=[0, 1, 1, 0, 0, *[1] * 7])
    result = lrcore.evaluate(frame, "y", features=["spend"], where={"age": (1, None)}, test=test)
    assert [(each.message, each.severity) for each in result.findings] == [
        ("3 test rows left out, with a value that is not kept: rows 1, 4 and 5.", "note"),
        ("Test rows with no target were left out: row 2.", "warning"),
    ]
    assert result.probabilities.index.tolist() == [2, *range(5, 12)]
