import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import lrcore
from tests.support import CASES, customers


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("features", [None, ["plan"]], ids=["distinct", "tied"])
def test_metrics_agree_with_scikit_learn(classes, features):
    frame = customers(classes=classes)
    result = lrcore.evaluate(frame, "y", features=features)
    shares, actual = result.probabilities, frame.y[result.probabilities.index]
    ranked = shares["yes"] if classes == 2 else shares
    assert result.metrics["value"].to_dict() == pytest.approx(
        {
            "log_loss": metrics.log_loss(actual, shares),
            "auc": metrics.roc_auc_score(actual, ranked, multi_class="ovr"),
            "accuracy": metrics.accuracy_score(actual, shares.idxmax(axis=1)),
            "brier": metrics.brier_score_loss(
                actual, ranked, pos_label="yes" if classes == 2 else None
            ),
        }
    )
    np.testing.assert_array_equal(
        result.curves.confusion(), metrics.confusion_matrix(actual, shares.idxmax(axis=1))
    )
    sizes = frame.y.value_counts(normalize=True)
    assert result.metrics["baseline"]["log_loss"] == pytest.approx(-sizes @ np.log(sizes), abs=1e-3)


def test_curves_and_costs_agree_with_direct_counts():
    frame = customers()
    result = lrcore.evaluate(frame, "y")
    shares, actual = result.probabilities["yes"], frame.y == "yes"
    for point in result.curves.operating_points[1][1:].itertuples():
        flagged = shares >= point.threshold
        direct = (
            flagged[actual].mean(),
            flagged[~actual].mean(),
            actual[flagged].mean(),
            flagged.mean(),
        )
        assert (
            point.recall,
            point.false_alarm_rate,
            point.precision,
            point.flagged,
        ) == pytest.approx(direct)
    bins = result.curves.calibration[1]
    assert bins.cases @ bins[["predicted", "observed"]].to_numpy() == pytest.approx(
        [shares.sum(), actual.sum()]
    )

    def cost(threshold):
        return ((shares >= threshold) & ~actual).sum() + 4 * ((shares < threshold) & actual).sum()

    assert cost(result.curves.best_threshold(1, 4)) == min(map(cost, shares))


def test_each_fold_is_a_fit_to_the_other_rows_alone():
    frame = customers().sort_values("y")
    frame.loc[frame.index[::9], "age"] = np.nan
    options = {"binned": ["spend"], "crosses": [("plan", "region")], "penalty": "ridge"}
    result = lrcore.evaluate(frame, "y", folds=3, **options)
    assert sorted(result.folds.index) == sorted(frame.index)
    assert np.ptp(pd.crosstab(result.folds, frame.y), axis=0).max() <= 1
    held = result.folds.index[result.folds == 1]
    by_hand = lrcore.fit(frame.drop(held), "y", **options).model.predict_proba(frame.loc[held])
    np.testing.assert_allclose(result.probabilities.loc[held], by_hand, atol=1e-9)


def test_shuffled_labels_and_a_thousand_levels_give_chance():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"shop": pd.Categorical(random.integers(0, 1000, 6000)), "y": random.integers(0, 2, 6000)}
    )
    assert lrcore.evaluate(frame, "y").metrics["value"]["auc"] == pytest.approx(0.5, abs=0.025)


def test_intervals_cover_the_long_run_value():
    training = customers(400)
    truth = lrcore.evaluate(training, "y", test=customers(150_000, seed=1)).metrics["value"]
    table = lrcore.read_table(training)
    results = [
        lrcore.evaluate(table, "y", test=customers(300, seed=seed)).metrics
        for seed in range(2, 302)
    ]
    covered = pd.DataFrame([truth.between(each["ci_low"], each["ci_high"]) for each in results])
    assert 0.93 <= covered.mean(axis=None) <= 0.97


def test_counts_equal_repeated_rows():
    frame = customers(150).assign(n=np.arange(150) % 4 + 1)
    repeated = frame.loc[frame.index.repeat(frame.n)].drop(columns="n")
    pd.testing.assert_frame_equal(
        lrcore.evaluate(frame, "y", counts="n").metrics, lrcore.evaluate(repeated, "y").metrics
    )


def test_groups_stay_whole():
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(60), 10)
    frame = pd.DataFrame({"person": pd.Categorical(person), "y": random.integers(0, 2, 60)[person]})
    grouped = lrcore.evaluate(frame, "y", group="person")
    assert grouped.folds.groupby(person).nunique().max() == 1
    assert (
        grouped.metrics["value"]["auc"]
        < 0.6
        < 0.95
        < lrcore.evaluate(frame, "y").metrics["value"]["auc"]
    )


def test_later_rows_are_predicted_from_earlier_ones():
    frame = customers().assign(
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(600) * 7 % 100, "D")
    )
    result = lrcore.evaluate(frame, "y", order="day")
    last = frame.loc[result.folds.index[result.folds == result.folds.max()]]
    by_hand = lrcore.fit(frame[frame.day < last.day.min()], "y").model.predict_proba(last)
    np.testing.assert_allclose(result.probabilities.loc[last.index], by_hand, atol=1e-9)
    assert last.day.max() == frame.day.max()


def test_a_second_file():
    training, test = customers(), customers(seed=1)
    result = lrcore.evaluate(training, "y", test=test)
    pd.testing.assert_frame_equal(
        result.probabilities, lrcore.fit(training, "y").model.predict_proba(test)
    )
    assert result.history["held_out"].iloc[[0, -1]].tolist() == pytest.approx(
        [np.log(2), result.metrics["value"]["log_loss"]]
    )
    with pytest.raises(lrcore.InputError, match="has the class “maybe”"):
        lrcore.evaluate(training, "y", test=test.replace("no", "maybe"))


def test_a_class_of_one_row_gives_finite_metrics():
    result = lrcore.evaluate(CASES / "14_rare_class.csv", "outcome")
    assert result.probabilities.shape == (61, 3)
    assert np.isfinite(result.metrics).all(axis=None)


def test_a_tiny_table_says_that_it_is_too_small():
    with pytest.raises(lrcore.InputError, match="too small to hold rows out"):
        lrcore.evaluate(customers(7), "y")
