"""Held-out figures that mean what they say, where rows repeat or a class is rare."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import lrcore
from lrcore.analysis.repeats import Copies
from lrcore.analysis.verdict import verdict
from lrcore.charts.evaluation import calibration
from lrcore.features.target import Target
from tests.support import customers, found


def noise(rows=120, levels=None):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 25))).add_prefix("x")
    if levels:
        frame = pd.DataFrame(random.choice(list("abcdef")[:levels], (rows, 25))).add_prefix("x")
    return frame.assign(y=random.integers(0, 2, rows))


@pytest.mark.parametrize("levels", [None, 3])
@pytest.mark.parametrize("copied", ["all", "one class"])
def test_copies_stay_in_one_fold(levels, copied):
    frame = noise(levels=levels)
    again = frame if copied == "all" else frame[frame.y == 1]
    stacked = pd.concat([frame, again, again, again]).sample(frac=1, random_state=0)
    result = lrcore.evaluate(stacked, "y", penalty="ridge", strength=1)
    assert result.folds.groupby(level=0).nunique().max() == 1
    assert result.metrics["ci_low"]["auc"] < 0.5 < result.metrics["ci_high"]["auc"]
    assert found(result, "repeated-rows")[0].message.startswith(f"{3 * len(again)} rows repeat")
    assert result.method.endswith("keeping the copies of a row together")


def natural(kind):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 4, (900, 4))).add_prefix("x")
    if kind == "a rule":  # that the model can't learn
        return frame.assign(y=frame.sum(axis=1) % 2)
    frame = frame.add(random.integers(0, 2, 900) * 6, axis=0)  # columns that go together
    strength = 5 if kind == "nearly certain" else 0.2
    return frame.assign(y=(random.random(900) < expit(strength * (frame.x0 - 4.5))) * 1)


@pytest.mark.parametrize("kind", ["a rule", "nearly certain", "by chance"])
def test_equal_rows_that_are_natural_are_dealt_as_any_others(kind):
    frame = natural(kind)
    result = lrcore.evaluate(frame, "y")
    distinct = lrcore.evaluate(frame.assign(x0=np.arange(900) / 7), "y")
    assert not found(result, "repeated-rows")
    assert result.folds.equals(distinct.folds)


@pytest.mark.parametrize(
    ("name", "values", "is_offered"),
    [
        ("subject", np.arange(600) % 100, True),
        ("PatientID", np.arange(600) % 150, True),
        ("who", [f"P{row // 5}" for row in range(600)], True),
        ("id", np.arange(600), False),
        ("town", [f"t{row % 40}" for row in range(600)], False),
        ("site id", np.arange(600) % 4, False),
    ],
)
def test_a_repeated_subjects_id_is_offered_as_the_group(name, values, is_offered):
    result = lrcore.evaluate(customers().assign(**{name: values}), "y", features=["age"])
    offers = [each.remedies[0].changes for each in found(result, "repeated-subjects")]
    assert offers == ([{"group": name}] if is_offered else [])


def fraud(rows=40_000):
    random = np.random.default_rng(0)
    x = random.normal(size=rows)
    return pd.DataFrame({"x": x, "y": (random.random(rows) < expit(-7.5 + 1.5 * x)) * 1})


def test_a_rare_class_gets_its_verdict_its_threshold_and_a_chart_that_it_fills():
    frame = fraud()
    result = lrcore.evaluate(frame, "y", folds=np.int64(5))
    loss = result.metrics.loc["log_loss"]
    assert loss["ci_high"] > loss["baseline"]  # which misleads: the two rise and fall together
    assert "the model beats guessing" in verdict(result)

    shares, is_fraud = result.probabilities["1"].to_numpy(), frame.y.to_numpy() == 1

    def cost(threshold):
        return np.sum(shares[~is_fraud] >= threshold) + 20_000 * np.sum(
            shares[is_fraud] < threshold
        )

    best = result.curves.best_threshold(1, 20_000)
    assert (cost(best), best < 0.001) == (min(map(cost, shares[is_fraud])), True)

    chart = calibration(result.curves, Target("y", ("0", "1"), 0))
    spread = np.array(chart.data[0].x) / chart.layout.xaxis.range[1]
    assert spread.max() > 0.5
    assert np.sum(spread > 0.05) >= 4


@pytest.mark.parametrize(
    ("options", "is_there"),
    [
        ({"tolerance": 0, "iterations": 12}, True),
        ({"solver": "gd", "iterations": 400, "tolerance": 1e-14}, True),
        ({"solver": "gd", "tolerance": 0.05}, False),
    ],
)
def test_fit_and_evaluate_agree_on_whether_the_optimum_is_reached(options, is_there):
    for result in (
        lrcore.fit(customers(), "y", **options),
        lrcore.evaluate(customers(), "y", **options),
    ):
        assert (not found(result, "not-converged")) == is_there


@pytest.mark.parametrize(
    ("rows", "pairs", "mixed", "are_copies"),
    [
        (1000, 20, 0, True),  # they are 2% of the rows
        (1000, 19, 0, False),
        (100, 11, 0, True),  # by chance half the pairs would disagree: over five times one more
        (100, 10, 0, False),
        (100, 31, 2, True),
        (100, 30, 2, False),
    ],
)
def test_copies_must_be_many_and_agree_too_well(rows, pairs, mixed, are_copies):
    x, y = np.arange(rows) / 7, np.arange(rows) % 2
    x[rows - pairs :] = x[(rows - pairs) % 2 :][:pairs]
    y[-2:] = y[-2:] ^ bool(mixed)
    frame = pd.DataFrame({"x": x, "z": np.sin(x), "y": y})
    copies = Copies.among(lrcore.fit(frame, "y", penalty="none").selection.cases)
    assert (copies and copies.extra) == (pairs if are_copies else None)


@pytest.mark.parametrize(("pairs", "are_copies"), [(30, True), (40, False)])
def test_copies_are_twice_as_common_as_independent_columns_would_make_them(pairs, are_copies):
    """With two columns of ten levels, these are 59/25 and 79/49 times as common."""
    n = np.arange(pairs).repeat(2)
    frame = pd.DataFrame({"a": n % 10 / 7, "b": (n + n // 10) % 10 / 7, "y": n // 5 % 2})
    cases = lrcore.fit(frame, "y", penalty="ridge", strength=1).selection.cases
    assert bool(Copies.among(cases)) == are_copies
