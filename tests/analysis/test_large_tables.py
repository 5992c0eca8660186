"""What evaluation and the search do differently on many rows, against what they do on few."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import lrcore
from tests.oracle import metrics_table
from tests.support import customers

FEATURES = ["age", "plan"]


@pytest.fixture(scope="module")
def frame():
    return customers(200_000).assign(turn=range(200_000), shop=np.arange(200_000) % 50)


def check_first_fold(result, frame):
    rows = frame.loc[result.folds.index[result.folds == result.folds.min()]]
    model = lrcore.fit(frame.drop(rows.index), "y", features=FEATURES).model
    assert_allclose(result.probabilities.loc[rows.index], model.predict_proba(rows), atol=1e-7)


@pytest.mark.parametrize(
    ("scheme", "method"),
    [
        ({}, "a held-out fifth of the rows"),
        ({"group": "shop"}, "a held-out fifth of the rows, keeping each “shop” whole"),
        ({"order": "turn"}, "1 later period of “turn”, predicted from earlier rows"),
    ],
)
def test_from_200_000_rows_one_fifth_is_held_out(frame, scheme, method):
    result = lrcore.evaluate(frame, "y", features=FEATURES, **scheme)
    assert (result.method, len(result.folds)) == (method, 40_000)
    check_first_fold(result, frame)
    rows = frame.loc[result.folds.index]
    guesses = pd.DataFrame(dict(frame.y.drop(rows.index).value_counts(normalize=True)), rows.index)
    groups = rows.shop if "group" in scheme else None
    expected = metrics_table(rows.y, result.probabilities, guesses, groups)
    pd.testing.assert_frame_equal(result.metrics, expected)
    # The curve is drawn from a sample of the held-out rows.
    assert result.history["held_out"].iloc[-1] == pytest.approx(
        expected["value"]["log_loss"], abs=0.005
    )


@pytest.mark.parametrize(("rows", "folds"), [(15_000, None), (199_999, None), (200_000, 2)])
def test_fewer_rows_or_given_folds_are_all_held_out(frame, rows, folds):
    result = lrcore.evaluate(frame[:rows], "y", features=FEATURES, folds=folds)
    assert (result.folds.nunique(), len(result.folds)) == (folds or 5, rows)
    check_first_fold(result, frame[:rows])


def test_millions_of_counted_cases_score_as_fewer_in_the_same_shares():
    cells = customers(2000).groupby(["plan", "region", "y"]).size().reset_index(name="n")
    few, many = (
        lrcore.evaluate(cells.assign(n=cells.n * k), "y", counts="n") for k in (100, 10_000)
    )
    assert many.curves.confusion().sum() == 20_000_000
    assert_allclose(many.metrics["value"], few.metrics["value"], atol=3e-3)
    widths = [each.metrics["ci_high"] - each.metrics["ci_low"] for each in (few, many)]
    assert_allclose(widths[0], 10 * widths[1], rtol=0.02)


@pytest.mark.parametrize("features", [["plan", "region"], ["plan", "region", "age"]])
def test_a_search_of_many_rows_gains_what_the_true_model_does(frame, features):
    """Categories alone are collapsed into counts, and with a number the rows are sampled."""
    share = np.where((frame.plan == "basic") ^ (frame.region == "south"), 0.8, 0.2)
    frame = frame.assign(y=np.random.default_rng(1).random(len(frame)) < share)
    suggested = lrcore.suggest(frame, "y", features=features)
    before, after = (
        -lrcore.fit(frame, "y", features=features, crosses=crosses).log_likelihood / len(frame)
        for crosses in ([], [("plan", "region")])
    )
    (item,) = suggested.items
    assert item.columns == ("plan", "region")
    assert_allclose([suggested.loss_before, suggested.loss_after], [before, after], atol=0.01)
    searched = 100_000 if "age" in features else 200_000
    assert item.gain == pytest.approx(before - after, abs=2 * item.std_error)
    spread = np.sqrt(0.8 * 0.2) * np.log(0.8 / 0.2)  # of a row's loss under the true model
    assert item.std_error == pytest.approx(spread / np.sqrt(searched), rel=0.1)


def test_a_search_needs_enough_rows_and_few_enough_columns():
    assert lrcore.suggest(customers(40), "y").items == ()
    with pytest.raises(lrcore.InputError, match="at least 40 rows, and there are 39"):
        lrcore.suggest(customers(39), "y")
    clustered = customers(90).assign(site=np.arange(90) % 10)
    lrcore.suggest(clustered, "y", cluster="site")
    with pytest.raises(lrcore.InputError, match="at least 10 clusters, and there are 9"):
        lrcore.suggest(clustered.query("site > 0"), "y", cluster="site")
    wide = pd.DataFrame(np.random.default_rng(0).random((50, 301))).assign(y=[0, 1] * 25)
    with pytest.raises(lrcore.InputError, match="at most 300 columns, and there are 301"):
        lrcore.suggest(wide, "y")
